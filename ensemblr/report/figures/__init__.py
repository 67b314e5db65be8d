"""Figures fit for a journal. Each function draws one from a report, and writes its caption."""
