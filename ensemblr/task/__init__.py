"""What is predicted, and how it is scored. Numbers and classes differ here, not in the loop."""
