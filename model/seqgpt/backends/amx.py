"""oneDNN's bf16 products. They use the matrix unit of recent Xeons, which `fused` does not."""

from collections.abc import Callable

import torch
from torch import Tensor

from seqgpt.backends.bloom_weights import Parameters


def pack(weight: Tensor, bias: Tensor | None) -> Callable[[Tensor], Tensor]:
    product = _product(weight, bias)
    return lambda x: product(x.bfloat16()).float()


def pack_mlp(first: Parameters, second: Parameters) -> Callable[[Tensor], Tensor]:
    """Two products, with GELU's tanh form done inside the first and nothing converted between."""
    widen, narrow = _product(*first, then=("gelu", "tanh")), _product(*second)
    return lambda x: narrow(widen(x.bfloat16())).float()


def _product(
    weight: Tensor, bias: Tensor | None, then: tuple[str, str] = ("none", "")
) -> Callable[[Tensor], Tensor]:
    packed = torch.ops.mkldnn._reorder_linear_weight(weight.bfloat16(), 48)
    shift = None if bias is None else bias.to(torch.bfloat16, copy=True)
    product = torch.ops.mkldnn._linear_pointwise.default
    return lambda x: product(x, packed, shift, then[0], [], then[1])
