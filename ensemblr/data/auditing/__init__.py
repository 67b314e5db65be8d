"""What looks wrong with a table."""
