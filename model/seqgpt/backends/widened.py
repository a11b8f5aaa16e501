"""A network of transformers that computes in fp32, without the memory for all its weights in fp32.

They stay as they are stored, in the checkpoint's mapped file, and are widened a slice at a time
whenever they are used. The self-test trusts this, so it shares no product with the other backends.
"""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from seqgpt.backends.checkpoint import load_pretrained, read_tensors

# A slice of this many weights is still in the CPU's cache when it is multiplied.
_SLICE_WEIGHTS = 2**20


def load_widened(kind: Any, folder: Path) -> Any:
    network = load_pretrained(kind, folder, _lossless_dtype(folder))
    for layer in network.modules():
        # A subclass has a forward pass of its own, so it gets its weights in fp32 below.
        if type(layer) is nn.Linear:
            _convert(layer, _Linear)
        elif type(layer) is nn.Embedding:
            _convert(layer, _Embedding)
    return network.float()


def widened_bytes(folder: Path) -> int:
    """What the weights will take. Those that are tied count once."""
    sizes = {t.data_ptr(): t.numel() for t in read_tensors(folder, "").values()}
    return sum(sizes.values()) * _lossless_dtype(folder).itemsize


def _lossless_dtype(folder: Path) -> torch.dtype:
    """From the weights themselves, since a configuration may name a type that would round them."""
    stored = {t.dtype for t in read_tensors(folder, "").values() if t.is_floating_point()}
    return stored.pop() if len(stored) == 1 else torch.float


class _Widened(nn.Module):
    # No parameter, so that converting the network leaves it as it is.
    stored: Tensor

    @property
    def weight(self) -> Tensor:
        """Some models ask a layer's weight for its type, and a few compute with it themselves."""
        return self.stored.float()


class _Linear(_Widened, nn.Linear):  # type: ignore[override]
    def forward(self, x: Tensor) -> Tensor:
        slices = self.stored.split(max(1, _SLICE_WEIGHTS // self.stored.shape[1]))
        # One buffer for all. A new one for each would leave the heap with a gigabyte of holes.
        wide = x.new_empty(slices[0].shape)
        parts = [functional.linear(x, wide[: len(rows)].copy_(rows)) for rows in slices]
        product = torch.cat(parts, dim=-1)
        return product if self.bias is None else product + self.bias


class _Embedding(_Widened, nn.Embedding):  # type: ignore[override]
    def forward(self, tokens: Tensor) -> Tensor:
        return self.stored[tokens].float()


def _convert(layer: nn.Linear | nn.Embedding, kind: type[_Widened]) -> None:
    layer.stored = layer.weight.data
    # A network tells its type and its device by its parameters. This one takes no memory.
    layer.weight = nn.Parameter(torch.zeros(()).expand_as(layer.weight), requires_grad=False)
    layer.__class__ = kind  # type: ignore[assignment]
