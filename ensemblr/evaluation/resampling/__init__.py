"""Which rows train and which are predicted."""
