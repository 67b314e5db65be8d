"""Runs fits. It knows training rows and rows to predict, and nothing of what they mean."""
