"""The fastest matrix product that this build of torch offers for a given weight.

The packed CPU products sit in parts of torch that are being retired, so each is tried on a small
case first, and the plain product is always there.
"""

import warnings
from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from seqgpt.errors import LoadError

Linear = Callable[[Tensor], Tensor]
Packer = Callable[[Tensor, Tensor], Linear]


def choose_packer(sample: Tensor, device: torch.device, *, int8: bool) -> tuple[str, Packer]:
    """A name for the precision, and a packer for weights that are stored as `sample` is."""
    if device.type == "cuda":
        if int8:
            raise LoadError("--precision int8 is for the CPU. On a GPU leave it out.")
        return "fp16", lambda w, b: pack_plain(w.to(device, torch.half), b.to(device, torch.half))
    if int8:
        if not _works(pack_int8, tolerance=0.1):
            raise LoadError("This build of torch has no int8 product. Leave out --precision int8.")
        return "int8", pack_int8
    if sample.dtype == torch.half and _works(pack_fp16, tolerance=1e-5):
        return "fp16 weights, fp32 arithmetic", pack_fp16
    if _works(pack_onednn, tolerance=1e-5):
        return "fp32", pack_onednn
    return "fp32", lambda weight, bias: pack_plain(_own_fp32(weight), _own_fp32(bias))


def pack_plain(weight: Tensor, bias: Tensor) -> Linear:
    return lambda x: functional.linear(x, weight, bias)


def pack_fp16(weight: Tensor, bias: Tensor) -> Linear:
    """Exact for weights stored as fp16, with half the memory traffic of fp32."""
    packed = torch.ops.quantized.linear_prepack_fp16(weight.float(), _own_fp32(bias))
    product = torch.ops.quantized.linear_dynamic_fp16.default
    return lambda x: product(x, packed)


def pack_onednn(weight: Tensor, bias: Tensor) -> Linear:
    packed, bias = torch.ops.mkldnn._reorder_linear_weight(weight.float(), 48), _own_fp32(bias)
    return lambda x: torch.ops.mkldnn._linear_pointwise(x, packed, bias, "none", [], "")


def pack_int8(weight: Tensor, bias: Tensor) -> Linear:
    """Weights are scaled by output row and inputs by token, so no text affects its neighbours."""
    weight, bias = weight.float(), _own_fp32(bias)
    scales = weight.abs().amax(dim=1).clamp(min=1e-8).double() / 127
    zeros = torch.zeros(len(scales), dtype=torch.long)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        quantized = torch.quantize_per_channel(weight, scales, zeros, 0, torch.qint8)
    packed = torch.ops.quantized.linear_prepack(quantized, None)
    product = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32.default
    row_sums = quantized.dequantize().sum(dim=1)

    def linear(x: Tensor) -> Tensor:
        # Inputs get 7 bits, because AVX2 sums pairs of products in 16 bits.
        low = x.amin(dim=1, keepdim=True)
        raised = x - low
        span = raised.amax(dim=1, keepdim=True).clamp_(min=1e-8)
        y: Tensor = product(raised.div_(span), 1 / 127, 0, packed)
        return torch.addcmul(bias, y, span, out=y).addcmul_(low, row_sums)

    return linear


def _own_fp32(tensor: Tensor) -> Tensor:
    """A copy that does not keep the checkpoint's file mapped."""
    return tensor.to(torch.float, copy=True)


@cache
def _works(packer: Packer, tolerance: float) -> bool:
    generator = torch.Generator().manual_seed(0)
    weight = (torch.randn(48, 64, generator=generator) / 8).half()
    bias, x = torch.randn(48, generator=generator), torch.randn(5, 64, generator=generator)
    try:
        actual = packer(weight, bias)(x)
    except (RuntimeError, AttributeError, NotImplementedError):
        return False
    return torch.allclose(actual, functional.linear(x, weight.float(), bias), atol=tolerance)
