"""The one chart that the page shows, with its table. Functions are for a child process."""

from functools import partial
from typing import NamedTuple

from seqgpt.values.dates import Order
from seqgpt_webui.findings import charts, drawing
from seqgpt_webui.findings.counted import Counted
from seqgpt_webui.findings.report.sentences import on_means
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.findings.tables import Focus, Table, counts_table, crossed_table, means_table
from seqgpt_webui.findings.trends import Trends, trends_in
from seqgpt_webui.store.groups import Split

_MAX_BARS = 120


class Wanted(NamedTuple):
    split: Split
    by_job: bool
    order: Order | None
    focus: Focus
    # Whether a column of numbers is shown as means, and not value by value.
    as_means: bool
    # What the table calls the groups of rows.
    by: str
    language: str
    width: int


class Charted(NamedTuple):
    found: Trends
    sentences: list[str]
    is_of_means: bool = False
    svg: str = ""
    targets: tuple[charts.Target, ...] = ()
    table: Table | None = None


def load() -> None:
    """A child process that has run this draws its first chart two seconds sooner."""
    drawing.as_svg({"mark": "bar"})


def chart(scope: Scope, wanted: Wanted) -> Charted:
    split, focus, size = wanted.split, wanted.focus, (wanted.language, wanted.width)
    counted = Counted.of(scope)
    is_shown = partial(focus.lets_through, label_groups=counted.broader)
    found = trends_in(counted, split, by_job=wanted.by_job, order=wanted.order, is_shown=is_shown)
    if not (found.groups and focus.items(found, found.groups[0])):
        return Charted(found, [])
    sentences = [found.change] if found.change else []
    means = focus.means(found) if wanted.as_means else []
    if means:
        drawn = charts.means_chart(found, focus, wanted.by, *size, _MAX_BARS)
        table = means_table(means, focus.question, wanted.by)
        named = {focus.question: means} if focus.is_narrowed else found.means
        sentences = on_means(named, wanted.by)
    elif split.name or wanted.by_job:
        drawn, table = (
            charts.crossed_chart(found, focus, *size),
            crossed_table(found, focus, wanted.by),
        )
    else:
        drawn = charts.counts_chart(found, focus, *size, _MAX_BARS)
        table = counts_table(found, focus.question)
    svg = drawing.as_svg(drawn.spec)
    return Charted(found, sentences, bool(means), svg, tuple(drawn.targets), table)
