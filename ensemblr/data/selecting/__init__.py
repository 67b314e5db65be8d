"""From a table to the samples of one analysis."""
