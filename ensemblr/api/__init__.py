"""The public functions. The command line only parses, calls these and prints."""
