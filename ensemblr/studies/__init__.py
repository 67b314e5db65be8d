"""Questions past the comparison: which features, how many samples and members, which search."""
