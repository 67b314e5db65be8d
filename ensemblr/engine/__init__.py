"""Runs fits. It knows training rows and rows to predict, and nothing of what they mean."""

# True for the command line and our workers. Inside somebody else's program it would not be safe
# to fork, or to move stdout.
owns_the_process = False
