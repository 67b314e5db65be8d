"""Prediction intervals: the error to expect of each row, scaled to cover at a given rate."""
