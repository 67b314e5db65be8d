"""report.html: one file, with no script and nothing to fetch."""

import base64
from collections.abc import Mapping
from typing import Any

import jinja2
from markupsafe import Markup

from ensemblr.display.document import printable
from ensemblr.display.markup import html_block
from ensemblr.evaluation.describing.analysis import Analysis
from ensemblr.report.methods import methods_text
from ensemblr.report.plates import Plate

_PIXELS_PER_INCH = 125


def page(
    result: Analysis,
    plates: Mapping[str, Plate],
    svgs: Mapping[str, bytes],
    record: Mapping[str, Any],
) -> str:
    evaluations, methods = result.evaluations, methods_text(result)
    blocks = [b for name, own in result.sections().items() if name != "method" for b in own]
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("ensemblr.report", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    return templates.get_template("report.html.jinja").render(
        title=result.title,
        verdict=result.verdict.text,
        simulated=[evaluation.samples.name for evaluation in evaluations if evaluation.simulated],
        blocks=[Markup(html_block(block)) for block in blocks],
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
        audits=[(evaluation.label, evaluation.audit.findings) for evaluation in evaluations],
        methods=methods,
        record=record,
    )
