import pytest

from ensemblr.report import writing


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing is nearly all of a report's time, and has tests of its own."""
    monkeypatch.setattr(writing, "draw_plates", lambda kind, result: {})
