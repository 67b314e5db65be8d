"""The comparison of learners and ensembles: from options to a result."""
