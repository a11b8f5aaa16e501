"""Attention with ALiBi over token trees, as one step.

Each lane of a vector is one row, so the softmax needs nothing across lanes, and keys and values
are read where they lie in the cache. A row's result is the same, to the bit, in any company.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from seqgpt.backends.fused.code import F32, I64, Array, Value, Variable
from seqgpt.backends.fused.functions import exp
from seqgpt.backends.fused.steps import LINE_WORDS, Kernel, Step
from seqgpt.backends.fused.target import Compiled
from seqgpt.backends.token_tree import Chunk

T = TypeVar("T")

# So many independent sums keep the multipliers busy.
_AT_ONCE = 8


class _Arguments(NamedTuple, Generic[T]):
    blocks: T
    rows: T
    key_starts: T
    slots: T
    distances: T
    slopes: T
    queries: T
    outputs: T
    width: T
    cache: T
    cache_width: T


class Attention:
    """Some rows of a pass in blocks of a vector each, with the keys that each block can see."""

    def __init__(
        self, chunks: list[Chunk], wanted: Sequence[Sequence[int]], lanes: int, head_width: int
    ) -> None:
        """`wanted` has the rows of each chunk."""
        self._kernel = _kernel(lanes, head_width)
        rows, slots, distances, first_row = [], [], [], 0
        for chunk, chunk_rows in zip(chunks, wanted, strict=True):
            key_slots = np.array(chunk.key_slots, np.int64)
            for start in range(0, len(chunk_rows), lanes):
                block = np.resize(chunk_rows[start : start + lanes], lanes)  # by repeating rows
                back = chunk.distances[block].T
                seen = np.flatnonzero(back.max(1) >= 0)
                keys = np.resize(seen, len(seen) + -len(seen) % _AT_ONCE)
                far = np.where(back[keys] < 0, np.inf, back[keys]).astype(np.float32)
                far[len(seen) :] = np.inf
                rows.append(block + first_row)
                slots.append(key_slots[keys])
                distances.append(far.ravel())
            first_row += len(chunk.tokens)

        key_starts = np.cumsum([0, *map(len, slots)], dtype=np.int64)
        self._arrays: list[NDArray[Any]] = [
            np.concatenate(rows, dtype=np.int64),
            key_starts,
            np.concatenate(slots),
            np.concatenate(distances),
        ]
        self._addresses = [array.ctypes.data for array in self._arrays]
        self._blocks = len(rows)
        self._scratch_floats = (head_width + max(map(len, slots))) * lanes

    def into(self, outputs: Tensor, queries: Tensor, cache: Tensor, slopes: Tensor) -> Step:
        """`cache` is one layer's. A slot has its keys, as wide as a query, and then its values."""
        of_rows = (queries.data_ptr(), outputs.data_ptr(), queries.shape[1])
        of_cache = (cache.data_ptr(), cache.shape[1])
        arguments = (self._blocks, *self._addresses, slopes.data_ptr(), *of_rows, *of_cache)
        return Step(self._kernel, self._blocks * slopes.shape[0], self._scratch_floats, arguments)


@cache
def _kernel(lanes: int, head_width: int) -> Compiled:
    return Compiled(write_kernel(lanes, head_width))


class _Head(NamedTuple):
    """One head's part of the keys that a block can see."""

    width: int
    key_count: Value
    slots: Array
    slot_width: Value
    keys: Array
    values: Array

    def place(self, key: Value) -> Value:
        return self.slots[key] * self.slot_width


def write_kernel(lanes: int, head_width: int) -> Kernel:
    """A tile is one head of one block."""
    code = Kernel("attention", len(_Arguments._fields))
    given = _Arguments(*code.arguments)
    number, block = code.tile // given.blocks, code.tile % given.blocks
    rows = code.array(given.rows, I64) + block * lanes
    first_key, end = (code.array(given.key_starts, I64)[block + after] for after in (0, 1))
    slots = code.array(given.slots, I64) + first_key
    keys = code.array(given.cache, F32) + number * head_width
    head = _Head(head_width, end - first_key, slots, given.cache_width, keys, keys + given.width)
    # [head width, lanes]: the queries, and later the outputs. Then [keys, lanes].
    channels, scores = code.scratch, code.scratch + head_width * lanes

    def of_row(address: Value, lane: Value) -> Array:
        return code.array(address, F32) + (rows[lane] * given.width + number * head_width)

    for lane in code.loop(lanes):
        query = of_row(given.queries, lane)
        for channel in range(head_width):
            channels[lane + channel * lanes] = query[channel]
    _score(head, channels, scores, lanes)
    distances = code.array(given.distances, F32) + first_key * lanes
    total = _weigh(head, scores, distances, code.array(given.slopes, F32)[number].spread(lanes))
    _mix(head, scores, total, channels)
    with code.writing():
        for lane in code.loop(lanes):
            output = of_row(given.outputs, lane)
            for channel in range(head_width):
                output[channel] = channels[lane + channel * lanes]
    return code


def _score(head: _Head, queries: Array, scores: Array, lanes: int) -> None:
    code = scores.code
    for first in code.loop(head.key_count, _AT_ONCE):
        places = [head.place(first + number) for number in range(_AT_ONCE)]
        for place in places:
            for channel in range(0, head.width, LINE_WORDS):
                head.values.prefetch(place + channel)
        sums = [Variable(code.constant(F32, [0.0] * lanes)) for _ in places]
        for at in code.loop(head.width):
            query = queries.vector(at * lanes, lanes)
            for total, place in zip(sums, places, strict=True):
                total.value = query.times_plus((head.keys + place)[at], total.value)
        for number, total in enumerate(sums):
            scores[(first + number) * lanes] = total.value * head.width**-0.5


def _weigh(head: _Head, scores: Array, distances: Array, slope: Value) -> Value:
    """Turns the scores into a softmax's numerators, and gives its denominator."""
    code, lanes = scores.code, slope.lanes
    best, total = Variable(slope.like(-math.inf)), Variable(slope.like(0.0))
    for at in code.loop(head.key_count * lanes, lanes):
        scores[at] = score = scores.vector(at, lanes) - distances.vector(at, lanes) * slope
        best.value = best.value.max(score)
    for at in code.loop(head.key_count * lanes, lanes):
        scores[at] = weight = exp(scores.vector(at, lanes) - best.value)
        total.value += weight
    return total.value


def _mix(head: _Head, weights: Array, total: Value, outputs: Array) -> None:
    code, lanes, at_once = weights.code, total.lanes, math.gcd(head.width, _AT_ONCE)
    for first in code.loop(head.width, at_once):
        sums = [Variable(total.like(0.0)) for _ in range(at_once)]
        for key in code.loop(head.key_count):
            weight, value = weights.vector(key * lanes, lanes), head.values + head.place(key)
            for number, mixed in enumerate(sums):
                mixed.value = weight.times_plus((value + first)[number], mixed.value)
        for number, mixed in enumerate(sums):
            outputs[(first + number) * lanes] = mixed.value / total
