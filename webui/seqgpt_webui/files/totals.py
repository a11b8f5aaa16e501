"""Which of a table's last rows add up the others. It takes strong signs, or a text is lost."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from seqgpt_webui.files import layout
from seqgpt_webui.files.layout import Row

Numbered = tuple[int, Row]

# How many of a table's last rows can be totals and the notes below them.
TAIL_ROWS = 20

_TOTAL = (
    r"(?:(?:grand|sub|overall)[ -]?)?totals?|sum|averages?|avg|mean|count"
    r"|(?:gesamt|zwischen|end)?summe|(?:ins)?gesamt(?:ergebnis)?|totale|totaux|(?:eind)?totaal"
    r"|totalt|som(?:me|ma|a)|summ?a|razem|celkem|(?:genel )?toplam|(?:общий )?итого?|всего"
    r"|[合总總小共累][计計]|[汇彙匯][总總]|[总總][和数數额額]|総計|平均[值分]?|합계|총계|소계|총합계"
)
_OF_WHAT = (
    r"g[eé]n[eé]rale?|geral|complessivo|result|all|amount|count|value|score|sales|revenue|quantity"
    r"|(?:number of )?(?:entries|(?:row|record|item|response|ticket|review|comment|order)s?)"
    r"|costs?|expenses?"
    r"|金[额額]|数量|數量|[条條笔筆行人][数數]?(?:记录|記錄|数据)?"
)
_FIGURE = r"[-+(]?(?:[$€£¥]|rmb|usd|eur)? ?-?\d[\d.,' ]*(?:[$€£%元)]|usd|eur)?"
# The whole cell, so that no text which only begins with such a word is one.
_LABEL = re.compile(
    rf"(?:{_TOTAL}|共(?=\d| \d))(?: ?(?:{_OF_WHAT}))?(?: ?\([^\d()]{{1,3}}\))?[ :=]*"
    rf"(?:(?P<figure>{_FIGURE}) ?(?:{_OF_WHAT})?\)?)?[.。]?"
)
_HAS_TOTAL = re.compile(r"\b(?:sub)?totals?\b|^sum of |[合总總小][计計]|[汇彙][总總]")
# Unlike "total" or "average", these are nobody's answer to a question.
_NO_ANSWER = re.compile(r"(?:grand|sub)[ -]?total|totals|total:|[合总總小][计計]")
# These are also what people answer, or are called.
_EVERYDAY = re.compile(r"average|mean|count|som(?:me|ma|a)|summ?a|平均(?![值分])")
_NOTE = re.compile(
    r"(?:notes?|sources?|remarks?|filters?|[备備]?[注註]|[说說]明|(?:数据|資料)?[来來]源) ?\d?:|\*"
    r"|(?:report )?(?:exported|generated|printed|prepared|downloaded)(?: (?:by|on|at|from)\b|:|$)"
    r"|(?:制表|製表|填表|审核|導出|导出|打印)(?:人|时间|時間|日期)?(?::|$)|©|copyright\b"
)
_COUNTED = re.compile(rf"{_FIGURE}(?: ?(?:{_OF_WHAT}))?")
_PLACEHOLDER = re.compile(r"[-–—/]*|n/a|#[a-z/0]+[!?]?|=[a-z]+\(.*")
# A figure that is no larger is too easily a rating that happens to match.
_BEST_RATING, _LEAST_TELLING = 5, 10
_MAX_LABEL_CHARS = 60


@dataclass(frozen=True)
class Ends:
    """A table's first and last rows of data, blank ones aside. In a short table they overlap."""

    first: Sequence[Numbered]
    last: Sequence[Numbered]
    text_column: int


def find_totals(
    ends: Ends, every_row: Callable[[], Iterable[Numbered]], declared: Collection[int] = ()
) -> int | None:
    """The number of the first row of totals below which there are only more totals, and notes.

    `declared` are the rows that a workbook itself calls totals. `every_row` is read only where
    figures must be added up.
    """
    found = None
    for at in reversed(range(len(ends.last))):
        number, row = ends.last[at]
        above = [cells for n, cells in dict([*ends.first, *ends.last]).items() if n < number]
        if not above:
            break
        last = _LastRow(number, list(map(_plain, row)), above, ends.text_column, every_row)
        if number in declared or last.is_totals():
            found = number
        elif not last.may_follow_totals():
            break
    return found


@dataclass
class _Column:
    """The figures of one column."""

    total: float = 0.0
    count: int = 0


@dataclass
class _Sums:
    columns: dict[int, _Column] = field(default_factory=lambda: defaultdict(_Column))
    rows: int = 0


@dataclass
class _LastRow:
    number: int
    cells: list[str]
    # Some of the rows above it.
    above: Sequence[Row]
    text_column: int
    every_row: Callable[[], Iterable[Numbered]]

    def is_totals(self) -> bool:
        words = [at for at in self._filled if at not in self._figures and at not in self._labels]
        if self.text_column in words:
            return self._is_described_sum()
        if not self._labels:
            return self._is_named_sum(words) if words else self._is_bare_sum()
        if self._has_only_everyday_labels and not any(map(self._is_explained, self._figures)):
            return False
        before = [at for at in self._filled if at < self._labels[0]]
        if words or any(map(self._goes_on, before)):  # as a row of data has them
            return self._has_telling_sum()
        if self._labels[0] != self.text_column:
            return True
        if len(self._gaps) > 1 or (self._gaps and _NO_ANSWER.match(self.cells[self.text_column])):
            return True
        # Somebody may have written "total" or "average", and given it three stars.
        checks = (self._is_sum, self._is_count, self._is_uneven_mean)
        return self._lacks_id() or any(check(at) for at in self._figures for check in checks)

    def may_follow_totals(self) -> bool:
        """Whether it is a note or a further figure, and unlike the rows of data."""
        if not self._filled or _NOTE.match(self.cells[self._filled[0]]):
            return True
        first, *others = self._filled
        if first in self._figures or self._goes_on(first):
            return False
        if first == self.text_column:
            # A note begins at the margin, and lacks what every row of data has.
            is_note = first == 0 and not others and bool(self._gaps)
            return is_note or (first in self._labels and set(others) <= self._figures.keys())
        if set(others) <= self._figures.keys():
            return True
        return self.text_column not in others and 2 * len(self._filled) <= len(self.cells)

    @cached_property
    def _filled(self) -> list[int]:
        return [at for at, cell in enumerate(self.cells) if not _PLACEHOLDER.fullmatch(cell)]

    @cached_property
    def _labels(self) -> list[int]:
        short = (at for at in self._filled if len(self.cells[at]) <= _MAX_LABEL_CHARS)
        return [at for at in short if _LABEL.fullmatch(self.cells[at])]

    @cached_property
    def _figures(self) -> dict[int, float]:
        """By column. One can stand in the label's cell, as in `Total: 25`."""
        figures = {}
        for at in self._filled:
            label = _LABEL.fullmatch(self.cells[at]) if at in self._labels else None
            value = _value((label["figure"] or "").lstrip("(") if label else self.cells[at])
            if value is not None:
                figures[at] = value
        return figures

    @cached_property
    def _has_only_everyday_labels(self) -> bool:
        return all(_EVERYDAY.match(self.cells[at]) for at in self._labels)

    def _is_described_sum(self) -> bool:
        """Such as `Total | All shops | 75`, or with the amount in words, as Chinese ledgers do."""
        begins_with_label = self._filled[0] in self._labels and not self._has_only_everyday_labels
        return begins_with_label and self._has_telling_sum()

    def _is_bare_sum(self) -> bool:
        """With no label every figure must be explained, for this can be a row with no text."""
        if self.text_column in self._figures or not self._adds_up():
            return False
        return all(map(self._is_explained, self._figures))

    def _is_named_sum(self, words: list[int]) -> bool:
        """Such as `Total for March`, or `North total`."""
        is_named = words == self._filled[:1] and _HAS_TOTAL.search(self.cells[words[0]])
        return bool(is_named) and self._adds_up()

    def _lacks_id(self) -> bool:
        columns = ([row[at] for row in self.above] for at in self._gaps if at < self.text_column)
        return any(len(cells) == len(set(cells)) > 1 for cells in columns)

    @cached_property
    def _gaps(self) -> list[int]:
        """The columns that are empty here and in no row above."""
        empty = set(range(len(self.cells))).difference(self._filled)
        return [at for at in empty if all(row[at].strip() for row in self.above)]

    def _goes_on(self, at: int) -> bool:
        """Whether the cell is an id or a date like those above it."""
        shape = layout.shape(self.cells[at])
        return "0" in shape and any(layout.shape(_plain(row[at])) == shape for row in self.above)

    def _adds_up(self) -> bool:
        return any(map(self._is_sum, self._figures))

    def _has_telling_sum(self) -> bool:
        return any(self._is_sum(at, _LEAST_TELLING) for at in self._figures)

    def _is_explained(self, at: int) -> bool:
        return self._is_count(at) or self._is_mean(at) or self._is_sum(at, least=0)

    def _is_sum(self, at: int, least: int = _BEST_RATING) -> bool:
        column, figure = self._sums.columns[at], self._figures[at]
        is_equal = math.isclose(figure, column.total, rel_tol=1e-9, abs_tol=0.011)
        return is_equal and column.count > 1 and abs(figure) > least

    def _is_mean(self, at: int) -> bool:
        column = self._sums.columns[at]
        return column.count > 1 and abs(self._figures[at] - column.total / column.count) <= 0.051

    def _is_uneven_mean(self, at: int) -> bool:
        """Of whole numbers, so that it cannot be one more of them."""
        are_whole = all(row[at].strip().isdecimal() for row in self.above if row[at].strip())
        return are_whole and not self._figures[at].is_integer() and self._is_mean(at)

    def _is_count(self, at: int) -> bool:
        figure = self._figures[at]
        is_telling = at in self._labels or figure > _LEAST_TELLING or not self._goes_on(at)
        return is_telling and figure == self._sums.rows

    @cached_property
    def _sums(self) -> _Sums:
        """Of all rows above, in the columns where this row has a figure. Subtotals do not count."""
        sums = _Sums()
        for number, row in self.every_row():
            if number >= self.number:
                break
            if layout.is_blank(row) or any(_is_label(row[at]) for at in self._labels):
                continue
            sums.rows += 1
            for at in self._figures:
                if (value := _value(_plain(row[at]))) is not None:
                    sums.columns[at].total += value
                    sums.columns[at].count += 1
        return sums


def _is_label(cell: str) -> bool:
    return len(cell) <= _MAX_LABEL_CHARS and bool(_LABEL.fullmatch(_plain(cell)))


def _plain(cell: str) -> str:
    """In lower case and usual widths. Chinese labels are often spaced out, as in 合 计."""
    text = " ".join(unicodedata.normalize("NFKC", cell[:200]).lower().split())
    return text if text.isascii() else re.sub(r"(?<=[一-鿿]) (?=[一-鿿])", "", text)


def _value(cell: str) -> float | None:
    """The last point or comma is the decimal mark, unless it parts thousands, as in 1,234."""
    if not _COUNTED.fullmatch(cell):
        return None
    *groups, last = re.split("[.,]", re.sub(r"[^\d.,]", "", cell))
    marks = re.findall("[.,]", cell)
    is_whole = not marks or (len(last) == 3 and (set(marks) == {","} or marks.count(".") > 1))
    value = float("".join([*groups, last]) if is_whole else f"{''.join(groups)}.{last}")
    return -value if "-" in cell or cell.startswith("(") else value
