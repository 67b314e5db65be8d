"""The forest and the boosters, on one tree builder."""
