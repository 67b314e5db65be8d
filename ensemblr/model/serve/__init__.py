"""A model behind a web form and a JSON interface. Needs the `serve` extra."""
