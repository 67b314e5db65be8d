"""Three questions past the comparison: ensemble size, number of samples, and search strategy."""
