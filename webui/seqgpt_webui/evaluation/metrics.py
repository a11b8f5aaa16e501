"""Accuracy against known answers. Pure functions of plain data."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from seqgpt_webui.evaluation.intervals import (
    Estimate,
    Floats,
    Indexes,
    bootstrap,
    proportion,
    resample,
)

# Field, start, end.
Place = tuple[str, int, int]

_BINS = 5


@dataclass(frozen=True)
class Bin:
    """The rows whose confidence lay in one range."""

    rows: int
    confidence: float
    accuracy: float


@dataclass(frozen=True)
class LabelReport:
    rows: int
    accuracy: Estimate
    macro_f1: Estimate
    # The mean gap between confidence and accuracy, in the rows that have a confidence.
    calibration_error: Estimate | None
    calibration: list[Bin]
    # For each known label, how often each label was given. "" is no label.
    confusion: dict[str, dict[str, int]]

    @property
    def commonest_mistakes(self) -> list[tuple[str, str, int]]:
        cells = (
            (known, given, n) for known, row in self.confusion.items() for given, n in row.items()
        )
        return sorted((cell for cell in cells if cell[0] != cell[1]), key=lambda cell: -cell[2])[
            :10
        ]

    @property
    def given_labels(self) -> list[str]:
        return list(
            dict.fromkeys([*self.confusion, *(g for row in self.confusion.values() for g in row)])
        )


@dataclass(frozen=True)
class SpanReport:
    rows: int
    precision: Estimate
    recall: Estimate
    f1: Estimate


def label_report(
    known: Sequence[str], given: Sequence[str], confidences: Sequence[float | None]
) -> LabelReport:
    """A row that got no label counts as wrong. Macro F1 is over the known labels."""
    names = sorted({*known, *given})
    numbers = {name: number for number, name in enumerate(names)}
    truth, guess = (np.array([numbers[name] for name in side]) for side in (known, given))
    right, confidence = truth == guess, np.array(confidences, float)
    is_scored = ~np.isnan(confidence)
    error, bins = _calibration(confidence[is_scored], right[is_scored])

    def macro_f1(rows: Indexes) -> float:
        hits = np.bincount(truth[rows], right[rows], len(names))
        due, said = (np.bincount(side[rows], minlength=len(names)) for side in (truth, guess))
        return float(np.mean(2 * hits[due > 0] / (due + said)[due > 0]))

    confusion: dict[str, dict[str, int]] = {}
    for (due, said), count in sorted(Counter(zip(known, given, strict=True)).items()):
        confusion.setdefault(due, {})[said] = count
    return LabelReport(
        rows=len(known),
        accuracy=proportion(int(right.sum()), len(known)),
        macro_f1=bootstrap(len(known), macro_f1),
        calibration_error=error,
        calibration=bins,
        confusion=confusion,
    )


def _calibration(confidence: Floats, right: Floats) -> tuple[Estimate | None, list[Bin]]:
    if not (count := len(confidence)):
        return None, []
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)

    def gaps(rows: Indexes) -> Floats:
        return np.bincount(bins[rows], confidence[rows] - right[rows], _BINS) / len(rows)

    # Noise only ever adds to a sum of absolute gaps, so its interval comes from the noise's size.
    found = gaps(np.arange(count))
    noise = float(np.quantile(resample(count, lambda rows: np.abs(gaps(rows) - found).sum()), 0.95))
    error = float(np.abs(found).sum())
    return Estimate(error, max(0.0, error - noise), min(1.0, error + noise)), [
        Bin(int(inside.sum()), float(confidence[inside].mean()), float(right[inside].mean()))
        for inside in (bins == number for number in range(_BINS))
        if inside.any()
    ]


def span_report(known: Sequence[frozenset[Place]], given: Sequence[frozenset[Place]]) -> SpanReport:
    """A span is right only when its field, start and end all are."""
    counts = _span_counts(known, given)
    return SpanReport(
        rows=len(known),
        precision=bootstrap(len(known), lambda rows: _ratio(counts[rows, 0], counts[rows, 2])),
        recall=bootstrap(len(known), lambda rows: _ratio(counts[rows, 0], counts[rows, 1])),
        f1=bootstrap(len(known), lambda rows: _f1(counts[rows])),
    )


def accuracy_gain(known: Sequence[str], first: Sequence[str], second: Sequence[str]) -> Estimate:
    """Of the second over the first. The rows are paired, which makes the interval narrow."""
    gains = np.array(
        [(b == due) - (a == due) for due, a, b in zip(known, first, second, strict=True)]
    )
    return bootstrap(len(known), lambda rows: float(gains[rows].mean()), least=-1)


def f1_gain(
    known: Sequence[frozenset[Place]],
    first: Sequence[frozenset[Place]],
    second: Sequence[frozenset[Place]],
) -> Estimate:
    before, after = _span_counts(known, first), _span_counts(known, second)
    return bootstrap(len(known), lambda rows: _f1(after[rows]) - _f1(before[rows]), least=-1)


def _span_counts(known: Sequence[frozenset[Place]], given: Sequence[frozenset[Place]]) -> Floats:
    """[rows, 3]: right, known, given."""
    return np.array(
        [(len(a & b), len(a), len(b)) for a, b in zip(known, given, strict=True)], float
    )


def _f1(counts: Floats) -> float:
    return _ratio(2 * counts[:, 0], counts[:, 1:])


def _ratio(part: Floats, whole: Floats) -> float:
    return float(part.sum() / whole.sum()) if whole.any() else 0.0
