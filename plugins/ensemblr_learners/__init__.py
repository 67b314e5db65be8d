"""The built-in learners and search strategies. Each regressor also works on its own."""
