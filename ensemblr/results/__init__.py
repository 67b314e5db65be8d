"""An evaluation as users read it: scores, verdict and wording."""
