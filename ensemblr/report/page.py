"""report.html: one file, with no script and nothing to fetch."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

import jinja2
from markupsafe import Markup

from ensemblr.display.document import Block, Heading, Paragraph, printable
from ensemblr.display.markup import html_block
from ensemblr.evaluation.result import Result
from ensemblr.report.methods import methods_text
from ensemblr.report.plates import Plate
from ensemblr.studies.study import Study

_PIXELS_PER_INCH = 125


def page(
    result: Result | Study,
    plates: Mapping[str, Plate],
    svgs: Mapping[str, bytes],
    record: Mapping[str, Any],
) -> str:
    outcomes = [result.outcome] if isinstance(result, Result) else result.outcomes
    document, methods = result.document(), methods_text(result)
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("ensemblr.report", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    return templates.get_template("report.html.jinja").render(
        title=document.title,
        verdict=result.verdict.text,
        simulated=[outcome.samples.name for outcome in outcomes if outcome.simulated],
        blocks=[Markup(html_block(block)) for block in _tables(document.blocks, methods)],
        figures=[
            {
                "name": name,
                "caption": plate.caption,
                "width": round(plate.figure.get_figwidth() * _PIXELS_PER_INCH),
                # As images, the figures cannot clash over the ids inside them.
                "svg": base64.b64encode(svgs[name]).decode(),
            }
            for name, plate in plates.items()
        ],
        audits=[(outcome.label, outcome.audit.findings) for outcome in outcomes],
        methods=methods,
        record=record,
    )


def _tables(blocks: Sequence[Block], methods: str) -> list[Block]:
    """Without the verdict and the protocol, which have sections of their own."""
    before = blocks[: list(blocks).index(Heading("Verdict"))]
    return [b for b in before if not (isinstance(b, Paragraph) and b.text in methods)]
