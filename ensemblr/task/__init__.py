"""From predictions to scores, intervals and tests."""
