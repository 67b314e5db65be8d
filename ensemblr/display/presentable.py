"""What every result can do: print itself in five formats, and show itself in a notebook."""

from abc import ABC, abstractmethod
from typing import Any

import pandas as pd

from ensemblr.display import FORMATS
from ensemblr.display.data_formats import as_csv, as_json
from ensemblr.display.document import Document
from ensemblr.display.latex import as_latex
from ensemblr.display.markup import as_html, as_markdown
from ensemblr.errors import unknown


class Presentable(ABC):
    @abstractmethod
    def document(self) -> Document:
        """For people: the table, Markdown and LaTeX formats."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The JSON format."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The CSV format: the main table, with the dataset named in every row."""

    def notices(self) -> list[str]:
        """What a reader must know, and the CSV format has no room for."""
        return []

    def render(self, format: str = "table", colour: bool = False) -> str:
        """The text that the command line prints for `--format`."""
        from ensemblr.display.terminal import as_terminal_text  # rich is slow to import

        match format:
            case "table":
                return as_terminal_text(self.document(), colour)
            case "json":
                return as_json(self.to_dict())
            case "csv":
                return as_csv(self.to_frame())
            case "markdown":
                return as_markdown(self.document())
            case "latex":
                return as_latex(self.document())
        raise unknown("format", format, FORMATS)

    def __repr__(self) -> str:
        return self.render()

    def _repr_html_(self) -> str:
        return as_html(self.document())
