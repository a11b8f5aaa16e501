"""BLOOM in torch's own operations, for a GPU and for the CPUs that `fused` does not serve."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from seqgpt.backends.batch import attend, make_batch
from seqgpt.backends.bloom_weights import BloomWeights, Parameters, StoredLayer, copied
from seqgpt.backends.device import return_freed_memory
from seqgpt.backends.linear import Linear, Products, choose_packer
from seqgpt.backends.network import Network
from seqgpt.backends.token_tree import Chunk


def load_bloom(
    folder: Path, config: dict[str, Any], device: torch.device, precision: str = "full"
) -> Network:
    weights = BloomWeights(folder, config)
    products = choose_packer(weights.dtype, device, precision)
    if not products.arithmetic:
        return Bloom(weights, products, device)
    from seqgpt.backends.fused.bloom import FusedBloom

    return FusedBloom(weights, products.arithmetic, products.precision)


@dataclass(frozen=True)
class Layer:
    attention_norm: Parameters
    query_key_value: Linear
    attention_out: Linear
    mlp_norm: Parameters
    mlp: Linear


class Bloom(Network):
    def __init__(self, weights: BloomWeights, products: Products, device: torch.device) -> None:
        self.device, self.dtype, self.precision = device, products.dtype, products.precision
        self.depth, self.cache_width = weights.depth, 2 * weights.width
        self._width, self._epsilon = weights.width, weights.epsilon
        self._slopes, self._products = weights.slopes.to(device), products
        outer = weights.read_outer(device, self.dtype)
        self._embeddings, self._first_norm, self._last_norm, self.head = outer
        self._layers = [self._pack(stored) for stored in weights.read_layers()]
        return_freed_memory()

    def forward(self, chunks: list[Chunk], cache: Tensor) -> Tensor:
        batch = make_batch(chunks, self.device, self._bias)
        x = self._norm(self._embeddings[batch.tokens].to(self.dtype), self._first_norm)
        attention = batch.attention
        for layer, layer_cache in zip(self._layers, cache, strict=True):
            mixed = layer.query_key_value(self._norm(x, layer.attention_norm))
            queries, keys_and_values = mixed.split([self._width, self.cache_width], dim=1)
            layer_cache.index_copy_(0, batch.slots, keys_and_values)
            if layer is self._layers[-1]:
                # Nothing reads the last layer's output for the other rows.
                x, queries, attention = x[batch.asked], queries[batch.asked], batch.asked_attention
                if not attention:
                    return x
            queries = queries.unflatten(1, (len(self._slopes), -1))
            x += layer.attention_out(attend(queries, layer_cache, attention).flatten(1))
            x += layer.mlp(self._norm(x, layer.mlp_norm))
        return self._norm(x, self._last_norm)

    def _bias(self, distances: Tensor) -> Tensor:
        """ALiBi. Distances, unlike positions, stay exact enough in fp16."""
        closeness = torch.where(distances < 0, -torch.inf, -distances)
        return (self._slopes[:, None, None] * closeness)[None].to(self.dtype)

    def _norm(self, x: Tensor, norm: Parameters) -> Tensor:
        return functional.layer_norm(x, (self._width,), *norm, self._epsilon)

    def _pack(self, stored: StoredLayer) -> Layer:
        return Layer(
            attention_norm=copied(stored.attention_norm, self.device, self.dtype),
            query_key_value=self._products.pack(*stored.query_key_value),
            attention_out=self._products.pack(*stored.attention_out),
            mlp_norm=copied(stored.mlp_norm, self.device, self.dtype),
            mlp=self._pack_mlp(stored.widen, stored.narrow),
        )

    def _pack_mlp(self, first: Parameters, second: Parameters) -> Linear:
        if self._products.pack_mlp:
            return self._products.pack_mlp(first, second)
        widen, narrow = self._products.pack(*first), self._products.pack(*second)
        return lambda x: narrow(functional.gelu(widen(x), approximate="tanh"))
