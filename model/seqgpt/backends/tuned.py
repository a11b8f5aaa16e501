"""The tuned backend: packs the token trees of many requests into one pass of a network."""

from collections.abc import Iterator
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor

from seqgpt.backends.base import Backend, Capacity
from seqgpt.backends.device import gpu_bytes, index_tensor, inference, stage
from seqgpt.backends.network import Network
from seqgpt.backends.token_tree import Chunk, Slots, TokenTree
from seqgpt.decoding.steps import Ask, Scores
from seqgpt.decoding.vocabulary import Tokens

# On a CPU, slots that were never written take no memory. On a GPU the cache grows with the load.
_FIRST_SLOTS = {"cpu": 8192, "cuda": 2048}


class TunedBackend(Backend[TokenTree]):
    name = "tuned"
    stage = staticmethod(stage)
    gpu_bytes = staticmethod(gpu_bytes)

    def __init__(self, model: Network) -> None:
        self.precision = model.precision
        self.is_exact = model.dtype == torch.float and model.precision not in (
            "int8",
            "bf16 products",
        )
        self.slots = Slots()
        self._model = model
        if model.device.type == "cuda":
            self.capacity = Capacity(batch_tokens=4096, max_running=128, held_tokens=8192)
        else:
            batch_tokens = min(512, model.tokens_a_thread * torch.get_num_threads())
            self.capacity = Capacity(batch_tokens, max_running=16, held_tokens=768)
        self._cache = self._new_cache(_FIRST_SLOTS[model.device.type])

    def keep_opening(self, tokens: Tokens) -> None:
        if tokens:
            tree = self.open()
            tree.ask([Ask(tokens, (), (0,))])
            slots = tree.peek(len(tokens)).new_slots
            self.run([(tree, len(tokens))])
            self.slots.opening, self.slots.opening_slots = tokens, slots

    def open(self) -> TokenTree:
        return TokenTree(self.slots)

    def run(self, work: list[tuple[TokenTree, int]]) -> None:
        chunks = [tree.peek(max_tokens) for tree, max_tokens in work]
        candidates = [ask[2] for chunk in chunks for ask in chunk.asks]
        with inference():
            self._fit_cache(chunks)
            hidden = self._model.forward(chunks, self._cache)
            scores = self._score(hidden, candidates) if candidates else iter(())
        for (tree, _), chunk in zip(work, chunks, strict=True):
            for _, number, _ in chunk.asks:
                tree.scores[number] = next(scores)
            tree.advance(len(chunk.tokens))

    def _score(self, hidden: Tensor, candidates: list[Tokens | None]) -> Iterator[Scores]:
        free = [row for row, tokens in enumerate(candidates) if tokens is None]
        model, device = self._model, self._model.device
        best = iter(model.best_tokens(hidden[index_tensor(free, device)]).tolist() if free else ())
        wanted = [tokens if tokens is not None else next(best) for tokens in candidates]
        union, columns = np.unique(np.concatenate(wanted), return_inverse=True)
        # Constrained passes wait for the device here and nowhere else.
        logits = model.logits(hidden, index_tensor(union.tolist(), device)).cpu().numpy()
        starts = accumulate(map(len, wanted), initial=0)
        return (
            dict(zip(tokens, row[columns[start : start + len(tokens)]].tolist(), strict=True))
            for tokens, row, start in zip(wanted, logits, starts, strict=False)
        )

    def _fit_cache(self, chunks: list[Chunk]) -> None:
        """Grow for the slots that this pass writes, so that a refusal ends with its request."""
        size, needed = self._cache.shape[1], 1 + max(max(chunk.new_slots) for chunk in chunks)
        if needed > size:
            larger = self._new_cache(needed + size // 2)
            larger[:, :size] = self._cache
            self._cache = larger

    def _new_cache(self, slots: int) -> Tensor:
        model = self._model
        shape = (model.depth, slots, model.cache_width)
        return torch.empty(shape, dtype=model.dtype, device=model.device)
