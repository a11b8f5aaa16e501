"""Every way to mark values in some sequences of words, summed by the forward-backward algorithm.

A value's score is that of its beginning, of each of its words, and of its end. Values do not
overlap, and a word outside any scores zero.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from seqgpt_webui.evaluation.intervals import Floats

Whole = NDArray[np.int_]

BEGINS, INSIDE, ENDS = range(3)
_MOST_SCORE = 25
_MAX_WORDS = 60


def steps_of(lengths: Whole) -> list[Whole]:
    """For each position, the words that stand there in all sequences, the longest first."""
    order = np.argsort(-lengths, kind="stable")
    starts, sorted_lengths = (np.cumsum(lengths) - lengths)[order], lengths[order]
    counts = np.searchsorted(-sorted_lengths, -np.arange(lengths.max()))
    return [starts[:count] + position for position, count in enumerate(counts)]


class Lattice:
    def __init__(self, scores: Floats, steps: list[Whole]) -> None:
        """`scores` are [words, 3, fields], with one sequence after the other."""
        begins, inside, ends = np.exp(
            scores.clip(-_MOST_SCORE, _MOST_SCORE).swapaxes(0, 1), dtype=float
        )
        # Each word's sums are divided by `scale`, so that being outside a value counts as one.
        opened, closed, scale = np.empty_like(begins), np.empty_like(begins), np.empty(len(begins))
        state = np.zeros_like(begins[steps[0]])
        for words in steps:
            state = (state[: len(words)] + begins[words]) * inside[words]
            scale[words] = total = 1 + (state * ends[words]).sum(1)
            opened[words] = state = state / total[:, None]
        inside /= scale[:, None]

        outside, free = np.empty(len(begins)), np.ones(len(steps[0]))
        state = np.zeros_like(begins[steps[0]])
        for words in reversed(steps):
            count = len(words)
            outside[words] = free[:count]
            closed[words] = onward = state[:count] + ends[words] * free[:count, None]
            state[:count] = onward * inside[words]
            free[:count] = free[:count] / scale[words] + (state[:count] * begins[words]).sum(1)
        ends *= outside[:, None]

        self.log_total = float(np.log(scale).sum())
        # [words, 3, fields]: that a value begins at the word, has it, or ends there.
        self.probabilities = np.stack([begins * inside * closed, opened * closed, opened * ends], 1)
        self._begins, self._inside, self._ends = begins, inside, ends

    def values(self, least: float) -> Iterator[tuple[int, int, int, float]]:
        """Of one sequence: each one's field, first word, last word and probability."""
        firsts, fields = np.nonzero(self.probabilities[:, BEGINS] > least)
        reach, left = self._begins[firsts, fields], self.probabilities[firsts, BEGINS, fields]
        for length in range(_MAX_WORDS):
            goes_on = (left > least) & (firsts + length < len(self._begins))
            firsts, fields, reach, left = (part[goes_on] for part in (firsts, fields, reach, left))
            if not len(firsts):
                return
            reach = reach * self._inside[firsts + length, fields]
            chances = reach * self._ends[firsts + length, fields]
            left = left - chances
            for at in np.nonzero(chances > least)[0]:
                yield int(fields[at]), int(firsts[at]), int(firsts[at]) + length, float(chances[at])
