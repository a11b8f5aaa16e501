"""Finding the runs that are raised marks, and the runs that they follow."""

from bisect import bisect_left
from collections.abc import Iterator

from seqgpt_webui.files.pdf.runs import Run
from seqgpt_webui.files.raised import as_attached, as_reference

_LONGEST_MARK = 12
# This keeps the work linear when a line has thousands of cells.
_MOST_NEIGHBOURS = 200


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
            run.text, run.left = f"{as_reference(mark.text)} {run.text}", mark.left
            return True
    return False


def _touch(gap: float, mark: Run, run: Run) -> bool:
    if mark.size < 0.9 * run.size:
        return -0.3 < gap / run.size < 0.4
    # In the same size it may as well be a cell that is set higher, or stand beside a lowered sign.
    return -0.3 < gap / run.size < 0.12 and any(map(str.isalnum, run.text))


def _written_after(text: str, mark: str) -> str:
    return as_attached(mark, text) or f" {as_reference(mark)}"
