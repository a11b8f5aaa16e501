"""A BLOOM checkpoint, read a few layers at a time."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from seqgpt.backends.checkpoint import read_tensors
from seqgpt.backends.device import CPU, in_huge_pages, return_freed_memory

# A weight and its bias.
Parameters = tuple[Tensor, Tensor]

_EMBEDDINGS = "word_embeddings.weight"
# Opening the file again takes time, and what has been read counts as our memory until it is closed.
_LAYERS_AT_ONCE = 6


class Outer(NamedTuple):
    """What comes before the layers and after them."""

    embeddings: Tensor
    first_norm: Parameters
    last_norm: Parameters
    head: Tensor


class StoredLayer(NamedTuple):
    """Views of the checkpoint's file, which stays mapped until they are dropped."""

    attention_norm: Parameters
    query_key_value: Parameters
    attention_out: Parameters
    mlp_norm: Parameters
    widen: Parameters
    narrow: Parameters


class BloomWeights:
    def __init__(self, folder: Path, config: dict[str, Any]) -> None:
        self._folder, self._is_tied = folder, config.get("tie_word_embeddings", True)
        # Older checkpoints name these differently.
        self.heads: int = config.get("n_head") or config["num_attention_heads"]
        self.depth: int = config.get("n_layer") or config["num_hidden_layers"]
        self.epsilon: float = config.get("layer_norm_epsilon", 1e-5)
        self.slopes = alibi_slopes(self.heads)
        embeddings = read_tensors(folder, _EMBEDDINGS)[_EMBEDDINGS]
        self.width, self.dtype = embeddings.shape[1], embeddings.dtype

    def read_outer(self, device: torch.device, dtype: torch.dtype) -> Outer:
        """On a CPU the two tables keep the type that they are stored in."""
        tensors = read_tensors(self._folder, "word_embeddings", "ln_f", "lm_head")

        def table(name: str) -> Tensor:
            stored = tensors[name]
            return in_huge_pages(stored) if device == CPU else stored.to(device, dtype)

        first_norm, last_norm = (
            copied((tensors[f"{name}.weight"], tensors[f"{name}.bias"]), device, dtype)
            for name in ("word_embeddings_layernorm", "ln_f")
        )
        embeddings = table(_EMBEDDINGS)
        head = embeddings if self._is_tied else table("lm_head.weight")
        return Outer(embeddings, first_norm, last_norm, head)

    def read_layers(self) -> Iterator[StoredLayer]:
        for first in range(0, self.depth, _LAYERS_AT_ONCE):
            return_freed_memory()
            numbers = range(self.depth)[first : first + _LAYERS_AT_ONCE]
            tensors = read_tensors(self._folder, *(f"h.{number}." for number in numbers))
            for number in numbers:
                yield self._layer(tensors, number)

    def _layer(self, tensors: dict[str, Tensor], number: int) -> StoredLayer:
        width = self.width

        def read(name: str, *shape: int) -> Parameters:
            """Kernels check no bounds, so a damaged file must be found here."""
            weight, bias = (tensors[f"h.{number}.{name}.{part}"] for part in ("weight", "bias"))
            if weight.shape != shape or bias.shape != shape[:1]:
                raise ValueError(f"its h.{number}.{name} has the wrong shape")
            return weight, bias

        weight, bias = (  # the checkpoint interleaves query, key and value by head
            part.unflatten(0, (self.heads, 3, -1)).transpose(0, 1).flatten(0, 2)
            for part in read("self_attention.query_key_value", 3 * width, width)
        )
        return StoredLayer(
            attention_norm=read("input_layernorm", width),
            query_key_value=(weight, bias),
            attention_out=read("self_attention.dense", width, width),
            mlp_norm=read("post_attention_layernorm", width),
            widen=read("mlp.dense_h_to_4h", 4 * width, width),
            narrow=read("mlp.dense_4h_to_h", width, 4 * width),
        )


def copied(parameters: Parameters, device: torch.device, dtype: torch.dtype) -> Parameters:
    weight, bias = (part.to(device, dtype, copy=True) for part in parameters)
    return weight, bias


def alibi_slopes(heads: int) -> Tensor:
    """[heads]: how fast each head's attention fades with distance."""
    whole = 2 ** math.floor(math.log2(heads))
    exponents = [(n + 1) / whole for n in range(whole)]
    exponents += [(n + 0.5) / whole for n in range(heads - whole)]
    return torch.tensor([2 ** (-8 * exponent) for exponent in exponents], dtype=torch.float)
