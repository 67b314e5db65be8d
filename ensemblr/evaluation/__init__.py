"""The comparison of learners and ensembles: select, resample, fit, score and describe."""
