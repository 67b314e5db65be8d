"""From a file, an upload or a DataFrame to a table."""
