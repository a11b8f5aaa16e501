"""Products in 8-bit integers. Weights are scaled by output row and inputs by token, so that no
text affects its neighbours in a pass.
"""

import math
import warnings
from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor

from seqgpt.system import cpu

Product = Callable[[Tensor], Tensor]

_MIXED_CHANNELS = 64


def pack_int8(weight: Tensor, bias: Tensor | None) -> Product:
    mixer = _hadamard(math.gcd(weight.shape[1], _MIXED_CHANNELS))

    def mixed(x: Tensor) -> Tensor:
        """Spreads a few huge channels over many. Done to both sides, it leaves their product."""
        return (x.reshape(-1, len(mixer)) @ mixer).view(x.shape)

    weight = mixed(weight.float())
    shift = torch.zeros(len(weight)) if bias is None else bias.to(torch.float, copy=True)
    scales = weight.abs().amax(dim=1).clamp(min=1e-8) / 127
    product = (_onednn if cpu.has_int8_tiles() else _fbgemm)(weight, scales)

    def linear(x: Tensor) -> Tensor:
        x = mixed(x)
        span = x.abs().amax(-1, keepdim=True).clamp_(min=1e-8)
        y = product(x.div_(span))
        return torch.addcmul(shift, y, span, out=y)

    return linear


def _onednn(weight: Tensor, scales: Tensor) -> Product:
    """For inputs from -1 to 1. It is the one that uses AMX, and is far slower on AVX2."""
    whole = (weight / scales[:, None]).round_().to(torch.int8)
    packed = torch.ops.onednn.qlinear_prepack(whole, [48, weight.shape[1]])
    settings = (packed, scales, torch.zeros(len(scales), dtype=torch.long), None, 1.0, 0)
    product = torch.ops.onednn.qlinear_pointwise.default
    return lambda x: product(
        x.mul_(127).round_().to(torch.int8), 1 / 127, 0, *settings, torch.float, "none", [], ""
    )


def _fbgemm(weight: Tensor, scales: Tensor) -> Product:
    """For inputs from -1 to 1. Without VNNI they get 7 bits, as pairs are summed in 16."""
    zeros = torch.zeros(len(scales), dtype=torch.long)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        quantized = torch.quantize_per_channel(weight, scales.double(), zeros, 0, torch.qint8)
    packed = torch.ops.quantized.linear_prepack(quantized, None)
    product = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32.default
    top = 127 if cpu.sums_int8_in_32_bits() else 63
    return lambda x: product(x, 1 / top, top + 1, packed)


@cache
def _hadamard(size: int) -> Tensor:
    """An orthogonal matrix with entries of one magnitude. `size` is a power of two."""
    if size == 1:
        return torch.ones(1, 1)
    return torch.kron(torch.tensor([[1, 1], [1, -1]]) / math.sqrt(2), _hadamard(size // 2))
