"""Raised marks. Read as plain digits, a footnote's mark would change the number beside it."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from seqgpt_webui.files.pdf_runs import Run

_LONGEST_MARK = 12
# This keeps the work linear when a line has thousands of cells.
_MOST_NEIGHBOURS = 200
_SUPERSCRIPTS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_FIGURES = re.compile(r"[-−+]?\d+(?:[-,] ?\d+)*")
_TAKES_POWER = re.compile(r"(?:(?<![^\W\d])(?:[kcdmµμ]?m|ft|yd|[b-z])|米|(?<![\d.,$€£¥])10)$")
_WHOLE_PRICE = re.compile(r"[$€£¥] ?[\d,]+$")
_ORDINAL = re.compile("st|nd|rd|th|er|re|ère|e|ème|º|ª", re.IGNORECASE)


def with_marks_attached(runs: list[Run]) -> list[Run]:
    """Goes by place alone, since a mark may be drawn long after its line."""
    runs = sorted(runs, key=lambda run: run.baseline)
    baselines, kept = [run.baseline for run in runs], []
    for run in runs:
        if len(run.text) > _LONGEST_MARK or not _attach(run, list(_lower(run, runs, baselines))):
            kept.append(run)
    return kept


def _lower(mark: Run, runs: list[Run], baselines: list[float]) -> Iterator[Run]:
    """The runs on whose line this one would be a raised mark."""
    stop = bisect_left(baselines, mark.baseline - 0.15 * mark.size)
    start = bisect_left(baselines, mark.baseline - 1.5 * mark.size)
    for run in runs[max(start, stop - _MOST_NEIGHBOURS) : stop]:
        if 0.15 < (mark.baseline - run.baseline) / run.size < 0.7 and mark.size < 1.01 * run.size:
            yield run


def _attach(mark: Run, lower: list[Run]) -> bool:
    for run in lower:
        if _touch(mark.left - run.right, mark, run):
            run.text += _written_after(run.text, mark.text)
            run.right = mark.right
            return True
    for run in lower:
        if mark.text.isdigit() and _touch(run.left - mark.right, mark, run):
            run.text, run.left = f"{mark.text.translate(_SUPERSCRIPTS)} {run.text}", mark.left
            return True
    return False


def _touch(gap: float, mark: Run, run: Run) -> bool:
    if mark.size < 0.9 * run.size:
        return -0.3 < gap / run.size < 0.4
    # In the same size it may as well be a cell that is set higher, or stand beside a lowered sign.
    return -0.3 < gap / run.size < 0.12 and any(map(str.isalnum, run.text))


def _written_after(text: str, mark: str) -> str:
    ending = text[-20:]
    if _FIGURES.fullmatch(mark):
        # Two digits after a price may be its cents. Left attached, they keep it from being misread.
        may_be_cents = len(mark) == 2 and _WHOLE_PRICE.search(ending)
        raised = mark.translate(_SUPERSCRIPTS)
        return raised if may_be_cents or _TAKES_POWER.search(ending) else f" {raised}"
    if _ORDINAL.fullmatch(mark) or not any(map(str.isalnum, mark)):
        return mark
    # Bare, the mark in "5 m" would be a unit or a million.
    return "™" if mark == "TM" else f" [{mark.strip('[]()')}]"
