"""Counts and means as tables, the same in the page, the report and a workbook."""

from collections import Counter
from dataclasses import astuple, dataclass
from math import ceil, floor, log10
from typing import NamedTuple

from seqgpt.codebook.answers import POLARITIES
from seqgpt.wording.phrase import joined
from seqgpt_webui import units
from seqgpt_webui.evaluation.intervals import Estimate
from seqgpt_webui.evaluation.means import LEAST_TESTED
from seqgpt_webui.files.xlsx_cells import Cell
from seqgpt_webui.findings import messages
from seqgpt_webui.findings.counted import Broader
from seqgpt_webui.findings.differences import title_of
from seqgpt_webui.findings.means import Mean
from seqgpt_webui.findings.trends import SMALL_BASE, Group, Share, Trends
from seqgpt_webui.store.groups import Series

SIGNS = {"more": "▲", "less": "▼", None: ""}
_MAX_COLUMNS = 8
_MAX_DIGITS = 10


@dataclass(frozen=True)
class Table:
    """For reading, and with the same figures as plain numbers for a sheet. A header comes first."""

    shown: list[list[str]]
    plain: list[list[Cell]]
    # What its signs mean.
    note: str = ""


class Item(NamedTuple):
    """A label, or a group of labels, in one group of rows."""

    share: Share
    is_broad: bool = False

    @property
    def title(self) -> str:
        return self.share.label or messages.NO_LABEL()


@dataclass(frozen=True)
class Focus:
    """Which of a choice's shares are looked at."""

    question: str
    # A group of its labels that has been opened. Otherwise labels are added up by group.
    within: str = ""
    # Only the rows in which a label has this one. Labels then stand by themselves.
    sentiment: str = ""
    # Whether they stand by themselves anyway.
    is_flat: bool = False

    def items(self, found: Trends, group: Group) -> list[Item]:
        group_of, shares = found.label_groups.get(self.question, {}), group.shares[self.question]
        if self.within:
            shares = [share for share in shares if group_of.get(share.label) == self.within]
        if self.sentiment:
            parts = (share.sentiments[self.sentiment] for share in shares if share.sentiments)
            return [Item(Share(**vars(part))) for part in parts]
        if self.within or self.is_flat:
            return list(map(Item, shares))
        broad = [Item(share, True) for share in group.broad_shares.get(self.question, ())]
        return broad + [Item(share) for share in shares if share.label not in group_of]

    @property
    def is_narrowed(self) -> bool:
        return bool(self.within or self.sentiment)

    def lets_through(self, series: Series, label_groups: Broader) -> bool:
        """Whether the open group and the sentiment leave it in. With neither, all are."""
        if not self.is_narrowed:
            return True
        is_within = self.within in ("", label_groups.get(self.question, {}).get(series.label))
        return is_within and series == Series(self.question, series.label, self.sentiment)

    def means(self, found: Trends) -> list[Mean]:
        group_of = found.label_groups.get(self.question, {})

        def is_shown(mean: Mean) -> bool:
            if self.is_narrowed:
                return self.lets_through(mean.series(self.question), found.label_groups)
            return mean.is_broad or mean.label not in group_of or bool(mean.differs)

        return list(filter(is_shown, found.means.get(self.question, ())))


def commonest(found: Trends, focus: Focus, count: int) -> list[int]:
    """Their places among the items, in the codebook's order. "No label" is never one."""
    rows = Counter[int]()
    for group in found.groups:
        for at, item in enumerate(focus.items(found, group)):
            rows[at] += item.share.rows if item.share.label else 0
    return sorted(at for at, total in rows.most_common(count) if total)


def counts_table(found: Trends, question: str) -> Table:
    """Of all the rows. A group of labels stands above its labels."""
    (group,) = found.groups
    items: list[tuple[str, Share]] = []
    for item in _by_size(Focus(question).items(found, group)):
        items.append((item.title, item.share))
        parts = Focus(question, item.title).items(found, group) if item.is_broad else []
        items += ((f"{item.title} › {part.title}", part.share) for part in _by_size(parts))
    polarities = POLARITIES if any(share.sentiments for _, share in items) else ()
    is_corrected = any(share.corrected for _, share in items)
    header: list[str] = [messages.LABEL(), messages.ROWS(), messages.SHARE()]
    header += (messages.FELT[polarity]() for polarity in polarities)
    shown = [[*header, messages.CORRECTED()] if is_corrected else header]
    plain: list[list[Cell]] = [[*header, *_corrected_headings(is_corrected)]]
    for title, share in items:
        felt = [share.sentiments[p].rows if share.sentiments else None for p in polarities]
        cells = [title, units.number(share.rows), units.percent(share.share, 1)]
        cells += ("" if rows is None else units.number(rows) for rows in felt)
        shown.append([*cells, share_between(share.corrected)] if is_corrected else cells)
        plain.append([title, share.rows, round(share.share, 4), *felt, *_figures(share.corrected)])
    base = items[0][1].base
    has_several = sum(share.rows for share in group.shares[question]) > base
    notes = [messages.OF_ROWS(rows=units.number(base)), messages.SEVERAL() if has_several else ""]
    return Table(shown, plain, joined(notes))


def crossed_table(found: Trends, focus: Focus, by: str) -> Table:
    """A line for each group of rows. It shows the commonest labels, and a sheet has them all."""
    places = commonest(found, focus, _MAX_COLUMNS)
    lines = [(group, focus.items(found, group)) for group in found.groups]
    every = [item.share for _, items in lines for item in items]
    shown = [[by, messages.BASE(), *(lines[0][1][at].title for at in places)]]
    plain: list[list[Cell]] = [
        [by, messages.LABEL(), messages.ROWS(), messages.SHARE(), messages.BASE()]
    ]
    plain[0] += [messages.SIGN(), *_corrected_headings(any(share.corrected for share in every))]
    for group, items in lines:
        base = items[0].share.base if items else 0
        shown.append([group.title, base_of(base), *(_cell(items[at].share) for at in places)])
        for share, title in ((item.share, item.title) for item in items):
            figures: list[Cell] = [share.rows, round(share.share, 4), base, _signs(share)]
            plain.append([group.title, title, *figures, *_figures(share.corrected)])
    labels = len(commonest(found, focus, len(every)))
    notes = [
        messages.SIGNS_MEAN() if any(share.differs for share in every) else "",
        messages.SMALL_MEANS(rows=SMALL_BASE) if any(s.base < SMALL_BASE for s in every) else "",
        messages.COMMONEST_ONLY(count=_MAX_COLUMNS) if labels > len(places) else "",
    ]
    return Table(shown, plain, joined(notes))


def means_table(means: list[Mean], question: str, column: str) -> Table:
    having, lacking = messages.MEAN_WITH(column=column), messages.MEAN_WITHOUT()
    shown: list[list[str]] = [
        [messages.LABEL(), messages.ROWS(), having, messages.OTHER_ROWS(), lacking]
    ]
    ends = [messages.LOW(), messages.HIGH()]
    plain: list[list[Cell]] = [[*shown[0][:3], *ends, *shown[0][3:], *ends, messages.SIGN()]]
    for mean in means:
        title, sign = title_of(mean.series(question)), SIGNS[mean.differs]
        digits = digits_of(mean)
        with_it = f"{_mean_between(mean.with_it, digits)} {sign}".strip()
        without_it = [base_of(mean.other_rows), _mean_between(mean.without_it, digits)]
        shown.append([title, base_of(mean.rows), with_it, *without_it])
        first, second = (_figures(side, max(4, digits)) for side in (mean.with_it, mean.without_it))
        plain.append([title, mean.rows, *first, mean.other_rows, *second, sign])
    is_small = any(min(mean.rows, mean.other_rows) < SMALL_BASE for mean in means)
    notes = [
        messages.MEANS_MEAN(rows=LEAST_TESTED),
        messages.SIGNS_MEAN() if any(mean.differs for mean in means) else "",
        messages.SMALL_MEANS(rows=SMALL_BASE) if is_small else "",
    ]
    return Table(shown, plain, joined(notes))


def base_of(rows: int) -> str:
    return f"{units.number(rows)} †" if rows < SMALL_BASE else units.number(rows)


def digits_of(mean: Mean) -> int:
    """After the point. A gap that is beyond chance gets two figures, so that it shows."""
    usual = 2 if min(abs(mean.with_it.value), abs(mean.without_it.value)) < 100 else 0
    if not (mean.differs and mean.gap):
        return usual
    return max(usual, min(_MAX_DIGITS, 1 - floor(log10(abs(mean.gap)))))


def share_between(estimate: Estimate | None) -> str:
    """Its ends are rounded outwards."""
    if not estimate:
        return ""
    low, high = floor(100 * estimate.low), ceil(100 * estimate.high)
    return f"{units.percent(estimate.value)} ({low}–{high}%)"


def _mean_between(estimate: Estimate, digits: int) -> str:
    value, low, high = (units.number(figure, digits) for figure in astuple(estimate))
    return f"{value} ({low} – {high})"


def _by_size(items: list[Item]) -> list[Item]:
    return sorted(items, key=lambda item: (not item.share.label, -item.share.rows))


def _cell(share: Share) -> str:
    if not share.base:  # none of these rows was asked
        return units.MISSING
    cell = f"{units.percent(share.share)} ({units.number(share.rows)}) {SIGNS[share.differs]}"
    if share.corrected:
        return messages.CORRECTED_TO(share=cell.strip(), corrected=share_between(share.corrected))
    return cell.strip()


def _signs(share: Share) -> str:
    return SIGNS[share.differs] + ("†" if share.base < SMALL_BASE else "")


def _figures(estimate: Estimate | None, digits: int = 4) -> list[Cell]:
    return [round(figure, digits) for figure in astuple(estimate)] if estimate else []


def _corrected_headings(is_corrected: bool) -> list[str]:
    return [messages.CORRECTED(), messages.LOW(), messages.HIGH()] if is_corrected else []
