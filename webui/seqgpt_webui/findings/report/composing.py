"""What a report says, and in what order. Functions are for a child process."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from itertools import combinations, islice
from typing import NamedTuple

from seqgpt.codebook.questions import Choice, Records, Values
from seqgpt.errors import InvalidInputError
from seqgpt.wording.phrase import joined, listed
from seqgpt_webui import units
from seqgpt_webui.errors import ConflictError
from seqgpt_webui.files.xlsx_cells import Cell
from seqgpt_webui.findings.charts import counts_chart, crossed_chart, means_chart
from seqgpt_webui.findings.counted import MAX_VALUES, Counted, largest, was_asked
from seqgpt_webui.findings.differences import title_of
from seqgpt_webui.findings.messages import ROWS
from seqgpt_webui.findings.report import messages, sentences
from seqgpt_webui.findings.report.blocks import (
    Block,
    Bullets,
    Figure,
    Heading,
    Paragraph,
    Quotes,
    Report,
)
from seqgpt_webui.findings.report.choosing import columns_to_split_by
from seqgpt_webui.findings.report.method import method_of
from seqgpt_webui.findings.report.quotes import typical_quotes
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.findings.splits import make_splits
from seqgpt_webui.findings.tables import Focus, Table, counts_table, crossed_table, means_table
from seqgpt_webui.findings.trends import Trends, trends_in
from seqgpt_webui.findings.wording import OF_QUESTION
from seqgpt_webui.store.groups import Series, Split

_WIDTH = 680
_MAX_BARS, _MAX_QUOTED_LABELS = 15, 15
_MAX_PAIRS, _MAX_CHARTED_GROUPS = 3, 16
_FILES = Split()


class _Crossing(NamedTuple):
    split: Split
    found: Trends

    @property
    def by(self) -> str:
        return self.split.name or messages.FILE()

    @property
    def heading(self) -> str:
        if self.found.means:
            return messages.AND_NUMBER(by=self.by)
        periods = {None: messages.BY, "week": messages.BY_WEEK, "month": messages.BY_MONTH}
        return periods[self.split.period](by=self.by)

    @property
    def findings(self) -> list[str]:
        if self.found.means:
            return sentences.on_means(self.found.means, self.by)
        return [self.found.change] if self.found.change else []


def compose(scope: Scope, language: str, wanted: Sequence[Split] = ()) -> Report:
    """The rows are split as `wanted`, besides what the file suggests."""
    if not any(job.progress.rows_done for job in scope.jobs):
        raise ConflictError(messages.NOTHING_YET())
    counted, codebook = Counted.of(scope), scope.codebook()
    crossings, left_out = _crossings(counted, wanted)
    method = method_of(counted)
    writer = _Writer(counted, language, trends_in(counted, Split()), crossings)
    main, sections = list[str](), list[Block]()
    for question in codebook.questions:
        if isinstance(question, Choice):
            said, blocks = writer.on_choice(question)
        elif isinstance(question, Values | Records):
            said, blocks = writer.on_fields(question)
        else:
            continue
        main, sections = main + said, sections + blocks
    main += (sentence for crossing in crossings for sentence in crossing.findings)
    # Files that were asked otherwise are not compared, which does not make them alike.
    is_uneven = any(job.index.rows.is_outdated for job in counted.jobs)
    compared = [crossing for crossing in crossings if not (is_uneven and crossing.split == _FILES)]
    if level := [crossing.by for crossing in compared if not crossing.findings]:
        main.append(messages.NO_DIFFERENCE(by=listed(level)))
    return Report(
        messages.TITLE(name=scope.name),
        messages.SUBTITLE(rows=units.number(method.rows), day=date.today().isoformat()),
        language,
        [
            Heading(messages.MAIN_FINDINGS(), 1),
            Bullets([*main, *method.warnings]),
            *sections,
            Heading(messages.METHOD(), 1),
            Bullets([*method.sentences, *left_out]),
        ],
    )


def as_sheet(report: Report) -> list[Sequence[Cell]]:
    """Its sentences and tables, for a workbook."""
    rows: list[Sequence[Cell]] = []
    for block, following in zip(report.blocks, [*report.blocks[1:], None], strict=True):
        if isinstance(block, Heading) and not isinstance(following, Quotes):
            rows += [[], [block.text]]
        elif isinstance(block, Bullets):
            rows += ([item] for item in block.items)
        elif isinstance(block, Table):
            rows += [*block.plain, [block.note]]
    return rows


def _crossings(counted: Counted, wanted: Sequence[Split]) -> tuple[list[_Crossing], list[str]]:
    """With why any is left out."""
    scope, choices = counted.scope, counted.categories
    if not choices:
        return [], []
    columns = columns_to_split_by(list(scope.jobs)[-1])
    columns = [split for split in columns if split.column not in {s.column for s in wanted}]
    answers = (Split(question=second.name) for _, second in combinations(choices, 2))
    splits = [*([_FILES] if len(scope.jobs) > 1 else []), *wanted, *columns]
    splits = list(dict.fromkeys([*splits, *islice(dict.fromkeys(answers), _MAX_PAIRS)]))
    for job in scope.jobs:  # so that its file is read once for them all
        with suppress(InvalidInputError):
            make_splits(job, [split for split in splits if job in scope.having(split.column)])
    crossings, left_out = [], list[str]()
    for split in splits:
        try:
            found = trends_in(counted, split, by_job=split == _FILES, tables=len(splits))
        except InvalidInputError:
            left_out.append(messages.DATES_UNCLEAR(by=split.name))
            continue
        if sum(bool(group.name) for group in found.groups) > 1:
            crossings.append(_Crossing(split, found))
    return crossings, left_out


@dataclass(frozen=True)
class _Writer:
    """Each method gives a question's main findings and its section."""

    counted: Counted
    language: str
    overall: Trends
    crossings: list[_Crossing]

    def on_choice(self, question: Choice) -> tuple[list[str], list[Block]]:
        name, focus = question.name, Focus(question.name)
        title = question.ask or (messages.LABELS() if name == Choice.name else name)
        shares = self.overall.groups[0].shares[name]
        if not shares[0].base:  # it was added after the last file
            return [], []
        today = self.counted.jobs[0].index.rows.state.settings.codebook.of_kind(Choice)
        none = next((choice.none for choice in today if choice.name == name), "")
        said = [sentences.on_counts(self.overall, name, none), *sentences.on_sentiments(shares)]
        chart = counts_chart(self.overall, focus, self.language, _WIDTH, _MAX_BARS)
        blocks: list[Block] = [Heading(title, 1), Figure(chart.spec, said[0])]
        if question.sentiment and name in self.overall.label_groups:  # a group has none itself
            flat = replace(focus, is_flat=True)
            chart = counts_chart(self.overall, flat, self.language, _WIDTH, _MAX_BARS)
            blocks.append(Figure(chart.spec, joined(said)))
        blocks.append(counts_table(self.overall, name))
        for crossing in self.crossings:
            blocks += self._crossed(question, crossing)
        if quotes := list(self._quotes(question)):
            blocks += [Heading(messages.QUOTES(), 2), *quotes]
        if question.ask:
            said = [joined([question.ask, *said])]
        elif len(self.overall.groups[0].shares) > 1:
            said = [OF_QUESTION(question=name, label=joined(said))]
        return said, blocks

    def on_fields(self, question: Values | Records) -> tuple[list[str], list[Block]]:
        said, blocks = list[str](), list[Block]()
        for field in question.fields if isinstance(question, Values) else ("",):
            counts, base = Counter[str](), 0
            for job in self.counted.jobs:
                if was_asked(job.index, question.name, field):
                    counts.update(job.answered.by_value(question.name, field).rows_by_name())
                    base += len(job.answered.numbers)
            if not base:
                continue
            sizes = {"rows": units.number(base - counts.pop("", 0)), "base": units.number(base)}
            if not field:
                said.append(
                    OF_QUESTION(question=question.name, label=messages.HAS_RECORDS(**sizes))
                )
                continue
            said.append(messages.HAS_VALUES(field=field, **sizes))
            commonest = [(value, counts[value]) for value in largest(counts, MAX_VALUES)]
            header: list[str] = [messages.VALUE(), ROWS()]
            shown = [[value, units.number(rows)] for value, rows in commonest]
            plain: list[list[Cell]] = [[value, rows] for value, rows in commonest]
            table = Table([header, *shown], [[*header], *plain], said[-1])
            blocks += [Heading(messages.VALUES(field=field), 1), table] if commonest else []
        return said, blocks

    def _crossed(self, question: Choice, crossing: _Crossing) -> Iterator[Block]:
        (split, found), focus = crossing, Focus(question.name)
        if split.question == question.name:
            return
        if found.means:
            means = found.means.get(question.name, [])
            if means:
                yield Heading(crossing.heading, 2)
                if focus.means(found):  # a group that every row has is set against nothing
                    chart = means_chart(found, focus, crossing.by, self.language, _WIDTH, _MAX_BARS)
                    yield Figure(chart.spec, crossing.heading)
                yield means_table(means, question.name, crossing.by)
            return
        yield Heading(crossing.heading, 2)
        groups = found.groups
        is_in_order = split.period or split == _FILES
        charted = groups[-_MAX_CHARTED_GROUPS:] if is_in_order else groups[:_MAX_CHARTED_GROUPS]
        chart = crossed_chart(replace(found, groups=charted), focus, self.language, _WIDTH)
        yield Figure(chart.spec, crossing.heading)
        yield crossed_table(found, focus, crossing.by)
        if question.sentiment:
            negative = replace(focus, sentiment="negative")
            yield Heading(messages.COMPLAINTS(heading=crossing.heading), 2)
            yield crossed_table(found, negative, crossing.by)
        if found.unreadable and split.period:
            yield Paragraph(messages.NO_DATE(count=units.number(found.unreadable)))

    def _quotes(self, question: Choice) -> Iterator[Quotes]:
        indexes = [(job.index, job.answered.repeats) for job in self.counted.jobs]
        files = self.counted.scope.job_titles() if len(indexes) > 1 else {}
        shares = (s for s in self.overall.groups[0].shares[question.name] if s.label and s.rows)
        for share in sorted(shares, key=lambda share: -share.rows)[:_MAX_QUOTED_LABELS]:
            whole = Series(question.name, share.label)
            felt = [
                whole._replace(sentiment=polarity)
                for polarity, part in share.sentiments.items()
                if part.rows and polarity != "neutral"
            ]
            for series in felt or [whole]:
                if quotes := typical_quotes(indexes, series, 2 if felt else 3, files):
                    yield Quotes(title_of(series), quotes)
