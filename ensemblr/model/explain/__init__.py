"""What drives a model: the ensemble and its members side by side."""
