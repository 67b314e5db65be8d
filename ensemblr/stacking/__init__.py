"""Ranks learners and weights them into ensembles."""
