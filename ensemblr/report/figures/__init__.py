"""Figures fit for a journal, drawn from plain tables and arrays."""
