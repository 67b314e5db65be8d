"""LaTeX, compiled by the pdflatex that is on PATH."""

import re
import shutil
import subprocess

import pytest


def latex_faults(fragment, folder):
    """The errors, and whatever is too wide or too tall for an article's page."""
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (folder / "paper.tex").write_text("\n".join([start, fragment, r"\end{document}"]), "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "paper.tex"]
    log = subprocess.run(command, cwd=folder, capture_output=True).stdout.decode(errors="replace")
    assert "Output written" in log, log[-800:]
    return re.findall(r"^(?:!|Overfull).*", log, re.MULTILINE)
