"""A report as a file that stands by itself. Functions are for a child process."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from seqgpt_webui.files.layout import fold
from seqgpt_webui.findings.drawing import as_svg
from seqgpt_webui.findings.report.blocks import Report
from seqgpt_webui.findings.report.composing import compose
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.languages import in_words
from seqgpt_webui.store.database import writing
from seqgpt_webui.store.groups import Split

ReportFormat = Literal["html", "docx"]


def write_report(
    scope: Scope, kind: ReportFormat, language: str, by: Sequence[str], target: Path
) -> None:
    """`by` names further columns, questions or fields to split the rows by."""
    report = compose(scope, language, [_split_by(scope, name) for name in by])
    with writing():
        if kind == "docx":
            from seqgpt_webui.findings.report.word import write_docx

            write_docx(report, target)
        else:
            target.write_text(_as_html(report), "utf-8", errors="replace")


def _split_by(scope: Scope, name: str) -> Split:
    name = next((column for column in scope.columns if fold(column) == fold(name)), name)
    return scope.with_usual_period(scope.split_by(name))


def _as_html(report: Report) -> str:
    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("report.html").render(
        report=report,
        kind_of=lambda block: type(block).__name__,
        words=partial(in_words, language=report.language),
        # Vega escapes the users' words in it. Its bars' names are for the page's clicks.
        svg=lambda spec: Markup(re.sub(r'<path aria-label="[^"]*"', "<path", as_svg(spec))),
    )
