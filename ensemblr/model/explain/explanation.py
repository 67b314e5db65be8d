"""What `explain` returns."""

import hashlib
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ensemblr.display.data_formats import as_csv, plain
from ensemblr.display.document import Document
from ensemblr.display.folder import check_folder, write_folder
from ensemblr.display.presentable import Presentable
from ensemblr.model.explain import tables, text
from ensemblr.model.explain.findings import Findings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FILES = [
    *(f"{name}.csv" for name in ("importance", "dependence", "shap", "rules")),
    *(
        f"{n}.{k}"
        for n in ("importance", "dependence", "shap", "shap-sizes")
        for k in ("svg", "png")
    ),
]


class Explanation(Presentable):
    """An ensemble and its members side by side. A table with nothing to hold is empty."""

    def __init__(self, findings: Findings) -> None:
        self.findings = findings

    @cached_property
    def importance(self) -> pd.DataFrame:
        """On held-out rows: feature, model, importance, sd, held_out_rmse."""
        return tables.importance_table(self.findings)

    @cached_property
    def dependence(self) -> pd.DataFrame:
        """Partial dependence: feature, value, model, prediction."""
        return tables.dependence_table(self.findings)

    @cached_property
    def shap(self) -> pd.DataFrame:
        """SHAP values: row (position in the data), feature, value, model, shap, base."""
        return tables.shap_table(self.findings)

    @property
    def rules(self) -> dict[str, list[str]]:
        """By member, for those that can put themselves into words."""
        return self.findings.rules

    def figures(self) -> dict[str, "Figure"]:
        """matplotlib figures by name: importance, dependence, shap and shap-sizes."""
        from ensemblr.model.explain.drawing import draw  # matplotlib is slow to import

        return draw(self.findings)

    def write(self, out: str | Path, overwrite: bool = False) -> list[Path]:
        """Tables as CSV, figures as SVG and PNG, and the whole as Markdown and JSON."""
        from ensemblr.display.figure_style import figure_files

        named = {
            "importance": self.importance,
            "dependence": self.dependence.assign(over=self.findings.source),
            "shap": self.shap.assign(over=self.findings.source),
            "rules": tables.rules_table(self.findings),
        }
        files = {
            f"{name}.csv": as_csv(self._labelled(table)).encode()
            for name, table in named.items()
            if len(table)
        }
        for name, figure in self.figures().items():
            files |= {f"{name}.{kind}": content for kind, content in figure_files(figure).items()}
        files["explanation.md"] = self.render("markdown").encode()
        files["explanation.json"] = self.render("json").encode()
        folder, identity = Path(out).expanduser(), hashlib.sha256(files["explanation.json"])
        check_folder(folder, identity.hexdigest(), files, overwrite)
        command = f"explain, for {self.findings.model.name} of {self.findings.model.target}"
        write_folder(folder, {"identity": identity.hexdigest(), "command": command}, files, _FILES)
        return [folder / name for name in files]

    def document(self) -> Document:
        return text.document(self.findings)

    def notices(self) -> list[str]:
        return [self.findings.model.description, *self.findings.notes]

    def to_frame(self) -> pd.DataFrame:
        return self._labelled(self.importance)

    def to_dict(self) -> dict[str, Any]:
        found, model = self.findings, self.findings.model
        importance, shap = found.importance, found.shap
        content = {
            "model": {"name": model.name, "target": model.target, **asdict(model.provenance)},
            "weights": model.ensemble.used,
            "importance": importance
            and {"held_out_rows": importance.rows, "folds": importance.folds}
            | {"shuffles": importance.shuffles, "table": self.importance},
            "dependence": {"over": found.source, "table": self.dependence},
            "shap": shap
            and {"over": found.source, "background_rows": shap.background}
            | {"exact": shap.exact, "table": self.shap},
            "rules": self.rules,
            "notes": found.notes,
        }
        return dict(plain(content))

    def _labelled(self, table: pd.DataFrame) -> pd.DataFrame:
        facts = self.findings.model.provenance
        return table.assign(dataset=facts.dataset, applies_to=facts.applies_to)
