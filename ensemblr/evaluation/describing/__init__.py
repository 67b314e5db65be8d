"""An evaluation as users read it: its scores, verdict, summary and tables."""
