"""Documents of text and tables, and the formats that they print in."""

FORMATS = ("table", "json", "csv", "markdown", "latex")
