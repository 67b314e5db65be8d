"""The one-layer network."""
