import pytest

from ensemblr.report import writing
from ensemblr.report.report import Report


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing and importance are nearly all of a report's time, and have tests of their own."""
    monkeypatch.setattr(writing, "draw_figures", lambda report: {})
    monkeypatch.setattr(writing, "report_on", lambda analysis, runner: Report(analysis))
