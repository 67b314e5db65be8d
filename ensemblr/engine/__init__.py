"""Runs fits. It knows training rows and rows to predict, and nothing of what they mean."""

# The command line sets this. Forking is safe there, but not inside somebody else's program.
owns_the_process = False
