"""BLOOM's forward pass over tokens packed without padding."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from seqgpt.backends.checkpoint import read_tensors
from seqgpt.backends.device import return_freed_memory
from seqgpt.backends.linear import Linear, Parameters, choose_packer
from seqgpt.backends.network import Batch, Network, attend

Norm = tuple[Tensor, Tensor]

_GELU_LINEAR = torch.tensor(2 * math.sqrt(2 / math.pi))
_GELU_CUBIC = 2 * math.sqrt(2 / math.pi) * 0.044715


@dataclass(frozen=True)
class Layer:
    attention_norm: Norm
    query_key_value: Linear
    attention_out: Linear
    mlp_norm: Norm
    mlp: Linear


class Bloom(Network):
    def __init__(
        self, folder: Path, config: dict[str, Any], device: torch.device, precision: str = "full"
    ) -> None:
        self.device = device
        # Older checkpoints name these differently.
        self.heads: int = config.get("n_head") or config["num_attention_heads"]
        self.depth = config.get("n_layer") or config["num_hidden_layers"]
        self._epsilon: float = config.get("layer_norm_epsilon", 1e-5)
        self._slopes = alibi_slopes(self.heads).to(device)

        outer = read_tensors(folder, "word_embeddings", "ln_f", "lm_head")
        stored = outer["word_embeddings.weight"]
        self.width = stored.shape[1]
        self.cache_width = 2 * self.width
        self._products = choose_packer(stored.dtype, device, precision)
        self.dtype, self.precision = self._products.dtype, self._products.precision
        table_dtype = self.dtype if device.type == "cuda" else stored.dtype
        self._embeddings = self.head = stored.to(device, table_dtype, copy=True)
        if not config.get("tie_word_embeddings", True):
            self.head = outer["lm_head.weight"].to(device, table_dtype, copy=True)
        self._first_norm = self._read_norm(outer, "word_embeddings_layernorm")
        self._last_norm = self._read_norm(outer, "ln_f")
        del outer, stored
        self.layers = [self._read_layer(folder, f"h.{number}.") for number in range(self.depth)]
        return_freed_memory()

    def forward(self, batch: Batch, cache: Tensor) -> Tensor:
        x = self._norm(self._embeddings[batch.tokens].to(self.dtype), self._first_norm)
        attention = batch.attention
        for layer, layer_cache in zip(self.layers, cache, strict=True):
            mixed = layer.query_key_value(self._norm(x, layer.attention_norm))
            queries, keys_and_values = mixed.split([self.width, self.cache_width], dim=1)
            layer_cache.index_copy_(0, batch.slots, keys_and_values)
            if layer is self.layers[-1]:
                # Nothing reads the last layer's output for the other rows.
                x, queries, attention = x[batch.asked], queries[batch.asked], batch.asked_attention
                if not attention:
                    return x
            queries = queries.unflatten(1, (self.heads, -1))
            x += layer.attention_out(attend(queries, layer_cache, attention).flatten(1))
            x += layer.mlp(self._norm(x, layer.mlp_norm))
        return self._norm(x, self._last_norm)

    def bias(self, distances: Tensor) -> Tensor:
        """ALiBi. Distances, unlike positions, stay exact enough in fp16."""
        closeness = torch.where(distances < 0, -torch.inf, -distances)
        return (self._slopes[:, None, None] * closeness)[None].to(self.dtype)

    def _norm(self, x: Tensor, norm: Norm) -> Tensor:
        return functional.layer_norm(x, (self.width,), *norm, self._epsilon)

    def _read_norm(self, tensors: dict[str, Tensor], name: str) -> Norm:
        weight, bias = (
            tensors[f"{name}.{part}"].to(self.device, self.dtype, copy=True)
            for part in ("weight", "bias")
        )
        return weight, bias

    def _read_layer(self, folder: Path, prefix: str) -> Layer:
        return_freed_memory()
        tensors = read_tensors(folder, prefix)

        def read(name: str) -> tuple[Tensor, Tensor]:
            return tensors[f"{prefix}{name}.weight"], tensors[f"{prefix}{name}.bias"]

        weight, bias = (  # the checkpoint interleaves query, key and value by head
            own.unflatten(0, (self.heads, 3, -1)).transpose(0, 1).flatten(0, 2)
            for own in read("self_attention.query_key_value")
        )
        return Layer(
            attention_norm=self._read_norm(tensors, f"{prefix}input_layernorm"),
            query_key_value=self._products.pack(weight, bias),
            attention_out=self._products.pack(*read("self_attention.dense")),
            mlp_norm=self._read_norm(tensors, f"{prefix}post_attention_layernorm"),
            mlp=self._pack_mlp(read("mlp.dense_h_to_4h"), read("mlp.dense_4h_to_h")),
        )

    def _pack_mlp(self, first: Parameters, second: Parameters) -> Linear:
        if self._products.pack_mlp:
            return self._products.pack_mlp(first, second)
        widen, narrow = self._products.pack(*first), self._products.pack(*second)
        return lambda x: narrow(gelu(widen(x)))


def gelu(x: Tensor) -> Tensor:
    """BLOOM's tanh form. On a CPU the equal sigmoid form is faster."""
    if x.is_cuda:
        return functional.gelu(x, approximate="tanh")
    return torch.addcmul(_GELU_LINEAR, x, x, value=_GELU_CUBIC).mul_(x).sigmoid_().mul_(x)


def alibi_slopes(heads: int) -> Tensor:
    """[heads]: how fast each head's attention fades with distance."""
    whole = 2 ** math.floor(math.log2(heads))
    exponents = [(n + 1) / whole for n in range(whole)]
    exponents += [(n + 0.5) / whole for n in range(heads - whole)]
    return torch.tensor([2 ** (-8 * exponent) for exponent in exponents])
