"""The chart of a choice's labels: what it shows, and what a click on a bar opens."""

import asyncio
import json
import re
from typing import Annotated, Literal

from markupsafe import Markup
from pydantic import BaseModel, Field

from seqgpt.codebook.answers import Polarity
from seqgpt.codebook.questions import Choice
from seqgpt.errors import InvalidInputError
from seqgpt.values.dates import Order
from seqgpt_webui.findings.charted import Charted, Wanted, chart
from seqgpt_webui.findings.charts import Target
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.findings.tables import Focus
from seqgpt_webui.languages import in_words
from seqgpt_webui.messages import COUNTING
from seqgpt_webui.pages import file_words
from seqgpt_webui.pages.panel import Blank, Call
from seqgpt_webui.pages.steps.place import open_project
from seqgpt_webui.pages.steps.view import Bar, Scoped, is_growing, scope_of
from seqgpt_webui.store.groups import Split
from seqgpt_webui.subprocesses import run_in_subprocess

# No column's name begins with a tab, and no question's or field's has one.
_BY_JOB = "\t"
_NARROWEST, _WIDEST = 280, 1_100
# What the page's and the card's margins take of the window.
_MARGINS = 70
# The filters of the table of rows, which a click on a bar starts afresh.
_FILTERS = dict.fromkeys(("search", "source", "below", "from_row", "offset"), "")
_BAR = re.compile(
    r'<path aria-label="(?:target-(?P<number>\d+)|part)" role="[^"]*" aria-roledescription="[^"]*"'
)


class ChartSettings(Scoped):
    question: str = ""
    by: str = Field("", max_length=2_000)
    # Empty takes months for a column of dates, means for one of numbers, and otherwise its values.
    period: Literal["", "value", "month", "week"] = ""
    date_order: Annotated[Order | None, Blank] = None
    # The group of labels that is open.
    within: str = ""
    felt: Annotated[Polarity | None, Blank] = None


class _Window(BaseModel):
    width: int = _WIDEST


async def show_chart(call: Call) -> str:
    page, settings, opened = call.page, call.address(ChartSettings), await open_project(call)
    if settings.of == "examples":
        return ""
    will_grow = is_growing(call, opened)
    scope = await scope_of(call, opened)
    choices = (await asyncio.to_thread(scope.codebook)).of_kind(Choice)
    if not (choices and any(job.progress.rows_done for job in scope.jobs)):
        return page.render("waiting") if choices and will_grow else ""
    question = next((q for q in choices if q.name == settings.question), choices[0])
    splits = await asyncio.to_thread(_splits, scope, question)
    if settings.by not in splits:
        settings.by = ""
    today = opened.project.settings.codebook.of_kind(Choice)
    if not any(q.name == question.name and settings.within in q.groups for q in today):
        settings.within = ""
    focus = Focus(question.name, settings.within, (question.sentiment and settings.felt) or "")
    width = max(_NARROWEST, min(_WIDEST, call.address(_Window).width - _MARGINS))
    split, charted, problem = splits.get(settings.by, Split()), None, ""
    try:
        split = await call.while_wanted(_with_period(scope, split, settings))
        by_job, by = settings.by == _BY_JOB, split.name or page.say(file_words.FILE)
        as_means, language = not settings.period, page.language
        wanted = Wanted(split, by_job, settings.date_order, focus, as_means, by, language, width)
        charted = await call.while_wanted(run_in_subprocess(COUNTING(), chart, scope, wanted))
    except InvalidInputError as error:
        problem = error.message
    groups = charted.found.groups if charted else []
    return page.render(
        "chart",
        settings=settings,
        split=split,
        splits=[(key, one.name or page.say(file_words.FILE)) for key, one in splits.items()],
        is_growing=will_grow,
        choices=choices,
        question=question,
        charted=charted,
        svg=_with_clicks(charted, split, settings, page.language) if charted else "",
        is_corrected=any(s.corrected for group in groups for s in group.shares[question.name]),
        problem=problem,
    )


def _splits(scope: Scope, question: Choice) -> dict[str, Split]:
    """By their value in the address."""
    answers = (split for split in scope.answer_splits() if split.question != question.name)
    return {
        **({_BY_JOB: Split()} if scope.project else {}),
        **{f"\t{split.question}\t{split.field}": split for split in answers},
        **{column: Split(column) for column in scope.columns[:200]},
    }


async def _with_period(scope: Scope, split: Split, settings: ChartSettings) -> Split:
    if not split.column or settings.period == "value":
        return split
    if settings.period:
        return Split(split.column, settings.period)
    return await run_in_subprocess(COUNTING(), scope.with_usual_period, split)


def _with_clicks(charted: Charted, split: Split, settings: ChartSettings, language: str) -> Markup:
    """Vega has escaped the users' words in the drawing, so none of them can pass for a bar."""

    def as_button(found: re.Match[str]) -> str:
        if not found["number"]:
            return "<path"
        target = charted.targets[int(found["number"])]
        title = in_words(target.title, language)
        go = _opened_by(target, title, split, by_job=settings.by == _BY_JOB)
        button = '<path role="button" tabindex="0" aria-label="{}" data-go="{}"'
        if not target.series.is_broad:
            button += ' data-shows="rows"'
        return Markup(button).format(f"{title}, {target.figure}", json.dumps(go))

    return Markup(_BAR.sub(as_button, charted.svg))


def _opened_by(target: Target, title: str, split: Split, *, by_job: bool) -> dict[str, str]:
    """The keys of the address that it changes."""
    question, label, sentiment, is_broad = target.series
    if is_broad:
        return {"within": label}
    bar = Bar.model_validate({"title": title, "sentiment": sentiment or None})
    if target.group and by_job:
        bar.job = target.group.name or ""
    elif target.group:
        bar.by, bar.period, bar.group = split.column, split.period, target.group.name
        bar.by_question, bar.by_field = split.question, split.field
    narrowed = bar.model_dump_json(exclude_defaults=True) if target.group or sentiment else ""
    return _FILTERS | {"answer": json.dumps([question, label]), "bar": narrowed}
