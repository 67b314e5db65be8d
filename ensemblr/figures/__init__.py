"""Figures fit for a journal. Only this package imports matplotlib."""
