"""A fitted model: predicting with intervals, saving and loading."""
