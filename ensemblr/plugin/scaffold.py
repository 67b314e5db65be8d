"""Writes a new plugin package."""

import importlib.resources
import importlib.util
import re
import string
from pathlib import Path

from ensemblr.errors import InputError
from ensemblr.files import write_atomically
from ensemblr.plugin.registry import Registry

_FILES = {
    "pyproject.toml": "pyproject.toml.in",
    "README.md": "README.md.in",
    "src/$module/__init__.py": "learner.py.in",
    "tests/test_learner.py": "test_learner.py.in",
}


def plugin_new(name: str, out: str | Path | None = None) -> Path:
    """Write an installable package whose learner is `name`, and return its folder."""
    if not re.fullmatch(r"(?!ens\d+$)[A-Za-z]([\w-]*[A-Za-z0-9])?", name, re.ASCII):
        raise InputError(
            "A plugin's name starts with a letter and holds letters, digits, '-' and '_', such as "
            f"huber; got '{name}'."
        )
    words = {"name": name, "module": "ensemblr_" + name.lower().replace("-", "_")}
    if name in [each.name for each in Registry().all_learners] or importlib.util.find_spec(
        words["module"]
    ):
        raise InputError(f"The name '{name}' is taken by something installed. Choose another.")
    folder = Path(out or f"ensemblr-{name}")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already. Name a new folder with --out.")
    templates = importlib.resources.files("ensemblr.plugin") / "template"
    for path, template in _FILES.items():
        text = string.Template((templates / template).read_text("utf-8")).substitute(words)
        write_atomically(folder / string.Template(path).substitute(words), text.encode())
    return folder
