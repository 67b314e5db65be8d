"""report.html: one file, with no script and nothing to fetch."""

import base64
from collections.abc import Mapping
from typing import Any

import jinja2
from markupsafe import Markup

from ensemblr.display.document import printable
from ensemblr.display.markup import html_block
from ensemblr.report.figures.common import CaptionedFigure
from ensemblr.report.methods import methods_paragraphs
from ensemblr.report.report import Report


def page(
    report: Report[Any],
    figures: Mapping[str, CaptionedFigure],
    svgs: Mapping[str, bytes],
    record: Mapping[str, Any],
) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("ensemblr.report", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    return templates.get_template("report.html.jinja").render(
        title=report.analysis.title,
        simulated=dict.fromkeys(e.samples.name for e in report.by_label.values() if e.simulated),
        sections={
            name: Markup("\n".join(map(html_block, blocks)))
            for name, blocks in report.sections.items()
        },
        figures={
            name: {
                "caption": each.caption,
                "inches": round(each.figure.get_figwidth(), 2),
                # As images, the figures cannot clash over the ids inside them.
                "svg": base64.b64encode(svgs[name]).decode(),
            }
            for name, each in figures.items()
        },
        findings=report.analysis.of_each(lambda each: [f.message for f in each.audit.findings]),
        methods=methods_paragraphs(report),
        record=record,
    )
