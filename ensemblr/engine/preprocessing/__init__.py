"""What happens to a training set before any learner sees it."""
