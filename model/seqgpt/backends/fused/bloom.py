"""BLOOM on a CPU: all layers of a pass are one list of steps, run without returning to Python."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import torch
from torch import Tensor
from torch.nn import functional

from seqgpt.backends.bloom_weights import BloomWeights, Parameters, StoredLayer
from seqgpt.backends.device import CPU, index_tensor, return_freed_memory
from seqgpt.backends.fused.arithmetic import Arithmetic
from seqgpt.backends.fused.attention import Attention
from seqgpt.backends.fused.inputs import Inputs, Norm
from seqgpt.backends.fused.product import Product, Then, padded
from seqgpt.backends.fused.steps import LINE_WORDS, Step, floats, run
from seqgpt.backends.network import Network
from seqgpt.backends.token_tree import Chunk


@dataclass(frozen=True)
class _Layer:
    attention_norm: Norm
    query: Product
    key_value: Product
    attention_out: Product
    mlp_norm: Norm
    widen: Product
    narrow: Product


class FusedBloom(Network):
    device = CPU
    dtype = torch.float

    def __init__(self, weights: BloomWeights, arithmetic: Arithmetic, precision: str) -> None:
        self.precision, self.depth = precision, weights.depth
        self._arithmetic, self._slopes = arithmetic, weights.slopes.to(CPU)
        self._width, self._epsilon = weights.width, weights.epsilon
        outer = weights.read_outer(CPU, torch.float)
        self._embeddings, self._first_norm, self._last_norm, self.head = outer
        self._layers = [self._pack(stored) for stored in weights.read_layers()]
        # Slots that lie a power of two apart would fall in the same few sets of the CPU's cache.
        self.cache_width = self._layers[0].key_value.outputs + LINE_WORDS
        return_freed_memory()

    def forward(self, chunks: list[Chunk], cache: Tensor) -> Tensor:
        tokens = index_tensor([token for chunk in chunks for token in chunk.tokens], CPU)
        embedded = self._norm(self._embeddings[tokens].float(), self._first_norm)
        work = _Pass(chunks, embedded, self._layers[0], self._arithmetic, self._slopes)
        every_row = work.select([range(len(chunk.tokens)) for chunk in chunks])
        asked = [[ask[0] for ask in chunk.asks] for chunk in chunks]
        # Nothing reads the last layer's output for the other rows.
        scored = work.select([sorted(set(rows)) for rows in asked]) if any(asked) else None

        steps: list[Step] = []
        for layer, layer_cache in zip(self._layers, cache, strict=True):
            rows = scored if layer is self._layers[-1] else every_row
            steps += work.layer_steps(layer, layer_cache, every_row, rows)
        run(steps)
        return self._norm(work.x[work.numbers(asked), : self._width], self._last_norm)

    def _norm(self, x: Tensor, norm: Parameters) -> Tensor:
        return functional.layer_norm(x, (self._width,), *norm, self._epsilon)

    def _pack(self, stored: StoredLayer) -> _Layer:
        def norm(parameters: Parameters) -> Norm:
            weight, bias = (padded(part.float()).clone() for part in parameters)
            return Norm(weight, bias, self._width, floats(1).fill_(self._epsilon))

        weights, biases = (part.chunk(3) for part in stored.query_key_value)
        key_value = (torch.cat([padded(key), padded(value)]) for _, key, value in (weights, biases))
        return _Layer(
            attention_norm=norm(stored.attention_norm),
            query=Product(self._arithmetic, weights[0], biases[0]),
            key_value=Product(self._arithmetic, *key_value),
            attention_out=Product(self._arithmetic, *stored.attention_out),
            mlp_norm=norm(stored.mlp_norm),
            widen=Product(self._arithmetic, *stored.widen),
            narrow=Product(self._arithmetic, *stored.narrow),
        )


@dataclass(frozen=True)
class _Rows:
    numbers: Tensor
    attention: Attention


class _Pass:
    """The memory of one pass, which every layer uses again. Rows are padded with zeros."""

    def __init__(
        self, chunks: list[Chunk], x: Tensor, layer: _Layer, arithmetic: Arithmetic, slopes: Tensor
    ) -> None:
        self._chunks, self._slopes, self._lanes = chunks, slopes, arithmetic.target.lanes
        self._head_width = x.shape[1] // len(slopes)
        self._slots = index_tensor([slot for chunk in chunks for slot in chunk.new_slots], CPU)
        self.x = functional.pad(x, (0, layer.query.inputs - x.shape[1])).contiguous()
        self._queries, self._mixed = torch.empty_like(self.x), torch.zeros_like(self.x)
        self._wide = floats(len(x), layer.widen.outputs)
        self._inputs = Inputs(arithmetic, len(x), layer.widen.outputs)

    def numbers(self, of_chunks: Sequence[Sequence[int]]) -> Tensor:
        """The rows of each chunk, as rows of the pass."""
        starts = accumulate((len(chunk.tokens) for chunk in self._chunks), initial=0)
        pairs = zip(starts, of_chunks, strict=False)
        return index_tensor([at + row for at, rows in pairs for row in rows], CPU)

    def select(self, of_chunks: Sequence[Sequence[int]]) -> _Rows:
        attention = Attention(self._chunks, of_chunks, self._lanes, self._head_width)
        return _Rows(self.numbers(of_chunks), attention)

    def layer_steps(
        self, layer: _Layer, cache: Tensor, every_row: _Rows, wanted: _Rows | None
    ) -> Iterator[Step]:
        x, inputs = self.x, self._inputs
        yield inputs.take(x, every_row.numbers, layer.attention_norm)
        yield layer.key_value.into(cache, self._slots, inputs)
        if not wanted:
            return
        rows = wanted.numbers
        if wanted is not every_row:
            yield inputs.take(x, rows, layer.attention_norm)
        yield layer.query.into(self._queries, rows, inputs)
        yield wanted.attention.into(self._mixed, self._queries, cache, self._slopes)
        yield inputs.take(self._mixed, rows)
        yield layer.attention_out.into(x, rows, inputs, Then.ADD)
        yield inputs.take(x, rows, layer.mlp_norm)
        yield layer.widen.into(self._wide, rows, inputs, Then.STORE_GELU)
        yield inputs.take(self._wide, rows)
        yield layer.narrow.into(x, rows, inputs, Then.ADD)
