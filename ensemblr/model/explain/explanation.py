"""What `explain` returns."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ensemblr.data.names import NameIndex
from ensemblr.display.data_formats import csv_bytes, plain
from ensemblr.display.document import Block, Document, Heading
from ensemblr.display.folder import check_folder, claimed, write_folder
from ensemblr.display.markup import as_markdown
from ensemblr.display.presentable import Presentable
from ensemblr.errors import unknown
from ensemblr.model.explain import text
from ensemblr.model.explain.explainer import Explainer
from ensemblr.model.explain.shapley import Shapley
from ensemblr.model.explain.tables import TABLES

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Explanation(Presentable):
    """An ensemble and its members side by side. A table with nothing to hold is empty.

    For classes, the tables of predictions have a column `class`. With several targets, all have a
    column `target`, and `explanation["yield"]` is the explanation of one.
    """

    def __init__(self, explainers: dict[str, Explainer], has_several: bool = False) -> None:
        self.explainers, self.has_several = explainers, has_several

    def __getitem__(self, target: str) -> "Explanation":
        if not (found := NameIndex(self.explainers).matches(str(target))):
            raise unknown("target", target, self.explainers)
        return Explanation({found[0]: self.explainers[found[0]]})

    def __iter__(self) -> Iterator[str]:
        return iter(self.explainers)

    @cached_property
    def importance(self) -> pd.DataFrame:
        """On held-out rows: feature, model, importance, sd, held_out_rmse (or held_out_brier)."""
        return self._table("importance")

    @cached_property
    def dependence(self) -> pd.DataFrame:
        """Partial dependence: feature, value, model, prediction."""
        return self._table("dependence")

    @cached_property
    def interactions(self) -> pd.DataFrame:
        """The ensemble's, the strongest first: feature, other_feature, strength, share."""
        return self._table("interactions")

    @cached_property
    def maps(self) -> pd.DataFrame:
        """Partial dependence on the strongest pairs: feature, value, other_feature, other_value,
        model, prediction, rows_nearby."""
        return self._table("maps")

    @cached_property
    def shap(self) -> pd.DataFrame:
        """SHAP values: row (position in the data), feature, value, model, shap, base."""
        return self._table("shap")

    @cached_property
    def breakdown(self) -> pd.DataFrame:
        """The SHAP values of `sample` or `row`: feature, value, model, shap, base, prediction."""
        return self._table("breakdown")

    @property
    def rules(self) -> dict[str, Any]:
        """By member, for those that can put themselves into words; first by target, if several."""
        by_target = {target: each.rules for target, each in self.explainers.items()}
        return by_target if self.has_several else self._first.rules

    def figures(self) -> dict[str, "Figure"]:
        """matplotlib figures by name: importance, dependence, maps, shap, shap-sizes, breakdown.
        With several targets, each name ends in the target's number and name: shap-1-yield."""
        from ensemblr.display.figure_style import styled  # matplotlib is slow to import
        from ensemblr.model.explain.drawing import FIGURES

        figures: dict[str, Figure | None] = {}
        for at, (target, explainer) in enumerate(self.explainers.items(), 1):
            ending = "-".join(["", str(at), *re.findall(r"\w+", target[:40])]) * self.has_several
            with styled():
                figures |= {name + ending: draw(explainer) for name, draw in FIGURES.items()}
        return {name: figure for name, figure in figures.items() if figure}

    def write(self, out: str | Path, overwrite: bool = False) -> list[Path]:
        """Tables as CSV, figures as SVG and PNG, and the whole as Markdown and JSON."""
        from ensemblr.display.figure_style import figure_files
        from ensemblr.model.explain.drawing import FIGURES

        with claimed(folder := Path(out).expanduser()):
            tables = {name: self._table(name, labelled=True) for name in TABLES}
            files = {f"{name}.csv": csv_bytes(each) for name, each in tables.items() if len(each)}
            files["explanation.md"] = as_markdown(self.document(whole=True)).encode()
            files["explanation.json"] = self.render("json").encode()
            identity = hashlib.sha256(files["explanation.json"]).hexdigest()
            check_folder(folder, identity, files, overwrite)  # before the slow drawing too
            for name, figure in self.figures().items():
                files |= {f"{name}.{kind}": each for kind, each in figure_files(figure).items()}
            check_folder(folder, identity, files, overwrite)
            known = [p.name for name in {*TABLES, *FIGURES} for p in folder.glob(f"{name}*")]
            command = f"explain, for {self._first.predictor.name} of {', '.join(self)}"
            write_folder(folder, {"identity": identity, "command": command}, files, known)
        return [folder / name for name in files]

    def document(self, whole: bool = False) -> Document:
        blocks: list[Block] = []
        for target, explainer in self.explainers.items():
            blocks += [Heading(f"Target: {target}")] * self.has_several + text.blocks(
                explainer, whole
            )
        predictor = self._first.predictor
        name = "the model" if self.has_several else predictor.name
        return Document(f"What drives {name}: {predictor.provenance.dataset}", blocks)

    def notices(self) -> list[str]:
        return [
            f"{target}: {notice}" if self.has_several else notice
            for target, each in self.explainers.items()
            for notice in (each.predictor.description, *each.notes)
        ]

    def to_frame(self) -> pd.DataFrame:
        return self._table("breakdown" if self._first.sample else "importance", labelled=True)

    def to_dict(self) -> dict[str, Any]:
        described = {target: plain(_described(each)) for target, each in self.explainers.items()}
        return {"targets": described} if self.has_several else dict(*described.values())

    @property
    def _first(self) -> Explainer:
        return next(iter(self.explainers.values()))

    def _table(self, name: str, labelled: bool = False) -> pd.DataFrame:
        """A file travels alone, so `labelled` has each row say what it rests on."""
        tables = []
        for target, explainer in self.explainers.items():
            table, facts = TABLES[name](explainer), explainer.predictor.provenance
            if self.has_several:
                table.insert(0, "target", target)
            if labelled:
                table = table.assign(
                    **{"over": explainer.source} if name not in ("importance", "rules") else {},
                    dataset=facts.dataset,
                    applies_to=facts.applies_to,
                    **{"caveats": " ".join(facts.caveats)}
                    if facts.caveats and name in ("importance", "breakdown")
                    else {},
                )
            tables.append(table)
        return pd.concat([each for each in tables if len(each)] or tables[:1], ignore_index=True)


def _described(explainer: Explainer) -> dict[str, Any]:
    predictor, importance, sample = explainer.predictor, explainer.importance, explainer.sample
    tables = {name: {"table": make(explainer)} for name, make in TABLES.items()}
    over = {"over": explainer.source}

    def method(shap: Shapley | None) -> dict[str, Any]:
        return over | {"background_rows": shap.background, "exact": shap.exact} if shap else {}

    return {
        "model": {"name": predictor.name, "target": predictor.target, "task": predictor.task.name}
        | ({"classes": explainer.classes} if explainer.classes else {})
        | asdict(predictor.provenance),
        "weights": predictor.ensemble.used,
        "importance": importance
        and {"held_out_rows": importance.rows, "folds": importance.folds}
        | {"shuffles": importance.shuffles, **tables["importance"]},
        **{name: over | tables[name] for name in ("dependence", "interactions", "maps")},
        "shap": explainer.shap and method(explainer.shap) | tables["shap"],
        "breakdown": sample
        and {"sample": sample.name, **sample.answer}
        | {**method(explainer.breakdown), **tables["breakdown"]},
        "rules": explainer.rules,
        "notes": explainer.notes,
    }
