"""A context as a tree of tokens, in which every shared prefix is computed once.

One mechanism covers the label trie, drafts, field groups over one text, and a long prompt fed in
several passes: each ask is a path from the root, and a token attends to its ancestors.
"""

import heapq
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seqgpt.backends.base import common_length
from seqgpt.decoding.steps import Ask, Scores
from seqgpt.decoding.vocabulary import Tokens


class Slots:
    """Hands out rows of the KV cache, lowest first, so that the memory touched stays small."""

    def __init__(self) -> None:
        self.high_water = 0
        self._free: list[int] = []
        # How every prompt begins. Its slots are shared by all trees, and never released.
        self.opening: Tokens = ()
        self.opening_slots: list[int] = []

    @property
    def in_use(self) -> int:
        return self.high_water - len(self._free) - len(self.opening_slots)

    def take(self) -> int:
        if self._free:
            return heapq.heappop(self._free)
        self.high_water += 1
        return self.high_water - 1

    def release(self, slots: set[int]) -> None:
        for slot in slots.difference(self.opening_slots):
            heapq.heappush(self._free, slot)


@dataclass(frozen=True)
class Chunk:
    """The tokens of one tree that go into one pass."""

    tokens: list[int]
    positions: list[int]
    new_slots: list[int]
    # The keys that these tokens may attend to, their own among them.
    key_slots: list[int]
    # [tokens, keys]: how far back each key is, or -1 where it is no ancestor.
    distances: NDArray[np.int32]
    # Row in this chunk, number of the ask, its candidates.
    asks: list[tuple[int, int, Tokens | None]]


class TokenTree:
    """Nodes are numbered in preorder, so the descendants of node `n` are `n` up to `ends[n]`."""

    def __init__(self, slots: Slots) -> None:
        self._pool = slots
        self._paths: list[Tokens] = []
        self._path_slots: list[list[int]] = []
        self._slots: list[int] = []
        self._todo: list[int] = []
        self.scores: list[Scores] = []

    @property
    def pending_tokens(self) -> int:
        return len(self._todo)

    @property
    def held_tokens(self) -> int:
        return len(self._slots)

    def ask(self, asks: list[Ask]) -> None:
        by_path = defaultdict(list)
        for number, ask in enumerate(asks):
            by_path[ask.prompt + ask.answer].append((number, ask.candidates))
        paths = sorted(by_path)

        self._tokens: list[int] = []
        self._asks: dict[int, list[tuple[int, Tokens | None]]] = {}
        depths: list[int] = []
        slots: list[int] = []  # -1 until a node has one
        ends = np.zeros(sum(map(len, paths)), np.int32)
        path_nodes: list[list[int]] = []
        nodes: list[int] = []
        for previous, path in zip([(), *paths], paths, strict=False):
            shared, first = common_length(previous, path), len(slots)
            ends[nodes[shared:]] = first
            nodes = nodes[:shared] + list(range(first, first + len(path) - shared))
            kept = self._cached_slots(path)[shared:]
            slots += kept + [-1] * (len(path) - shared - len(kept))
            depths += range(shared, len(path))
            self._tokens += path[shared:]
            self._asks[nodes[-1]] = by_path[path]
            path_nodes.append(nodes)
        ends[nodes] = len(slots)

        self._pool.release(set(self._slots).difference(slots))
        # Hidden states are not kept, so a cached token that is asked about runs again.
        self._todo = [n for n, slot in enumerate(slots) if slot < 0 or n in self._asks]
        for node in self._todo:
            if slots[node] < 0:
                slots[node] = self._pool.take()
        self._slots, self._paths = slots, paths
        self._path_slots = [[slots[node] for node in nodes] for nodes in path_nodes]
        self._depths, self._ends = np.array(depths, np.int32), ends
        self.scores = [{} for _ in asks]

    def peek(self, max_tokens: int) -> Chunk:
        """The next tokens to compute. They stay pending until `advance`, so a pass can fail."""
        nodes = self._todo[:max_tokens]
        key_count = nodes[-1] + 1
        rows = np.array(nodes)[:, None]
        is_ancestor = (np.arange(key_count) <= rows) & (rows < self._ends[:key_count])
        return Chunk(
            tokens=[self._tokens[node] for node in nodes],
            positions=self._depths[nodes].tolist(),
            new_slots=[self._slots[node] for node in nodes],
            key_slots=self._slots[:key_count],
            distances=np.where(is_ancestor, self._depths[rows] - self._depths[:key_count], -1),
            asks=[
                (row, *ask) for row, node in enumerate(nodes) for ask in self._asks.get(node, ())
            ],
        )

    def advance(self, tokens: int) -> None:
        del self._todo[:tokens]

    def close(self) -> None:
        self._pool.release(set(self._slots))
        self._slots, self._paths, self._path_slots, self._todo = [], [], [], []

    def _cached_slots(self, path: Tokens) -> list[int]:
        """The slots of the longest known beginning of `path`, which a sorted neighbour has."""
        at = bisect_left(self._paths, path)
        neighbours = range(max(0, at - 1), min(at + 1, len(self._paths)))
        found = (self._path_slots[n][: common_length(self._paths[n], path)] for n in neighbours)
        opening = self._pool.opening_slots[: common_length(self._pool.opening, path)]
        return max([opening, *found], key=len)
