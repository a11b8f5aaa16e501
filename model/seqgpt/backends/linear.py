"""The fastest matrix product that this build of torch offers for a given weight.

The packed CPU products sit in parts of torch that are being retired, so each is tried on a small
case first, and the plain product is always there.
"""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from seqgpt.backends.device import gpu_dtype
from seqgpt.backends.int8 import pack_int8
from seqgpt.errors import LoadError
from seqgpt.wording import messages

Linear = Callable[[Tensor], Tensor]
Packer = Callable[[Tensor, Tensor | None], Linear]
# A weight and its bias.
Parameters = tuple[Tensor, Tensor]

_FP16_TOP_EXPONENT = 16


class Products(NamedTuple):
    # Of the activations.
    dtype: torch.dtype
    precision: str
    pack: Packer
    # For two products with GELU's tanh form between them, where that can be done as one.
    pack_mlp: Callable[[Parameters, Parameters], Linear] | None = None


def choose_packer(stored: torch.dtype, device: torch.device, precision: str = "full") -> Products:
    """How to multiply with weights of the `stored` type."""
    if device.type == "cuda":
        if precision != "full":
            raise LoadError(f"--precision {precision} is for the CPU. On a GPU use full.")
        dtype = gpu_dtype(stored, device)
        name = {torch.half: "fp16", torch.bfloat16: "bf16", torch.float: "fp32"}[dtype]
        return Products(dtype, name, partial(pack_plain, device=device, dtype=dtype))
    if precision == "bf16":
        if not _works(pack_in_bf16, tolerance=0.1):
            raise LoadError("This build of torch has no bf16 product. Use --precision full.")
        pack_mlp = _pack_mlp_in_bf16 if _mlp_works_in_bf16() else None
        return Products(torch.float, "bf16 products", pack_in_bf16, pack_mlp)
    if precision == "int8":
        if not _works(pack_int8, tolerance=0.1):
            raise LoadError("This build of torch has no int8 product. Use --precision full.")
        return Products(torch.float, "int8", pack_int8)
    if stored == torch.half and _works(pack_fp16, tolerance=1e-5):
        return Products(torch.float, messages.HALF_WEIGHTS(stored="fp16"), pack_fp16)
    if stored == torch.bfloat16 and _works(pack_fp16, tolerance=1e-5):
        return Products(torch.float, messages.HALF_WEIGHTS(stored="bf16"), pack_bf16)
    return Products(torch.float, "fp32", pack_fp32)


def pack_layers(network: torch.nn.Module, pack: Packer) -> None:
    """Give each linear layer of a transformers network our product in place of its weights."""
    for layer in network.modules():
        # A subclass, such as a router among experts, has a forward pass of its own.
        if type(layer) is torch.nn.Linear and layer.weight.numel():
            _replace(layer, pack(layer.weight, layer.bias))


def pack_together(layers: list[torch.nn.Linear], pack: Packer) -> None:
    """One product for layers that are always called on one input, in this order."""
    sizes = [layer.out_features for layer in layers]
    bias = None if layers[0].bias is None else torch.cat([layer.bias for layer in layers])
    product = pack(torch.cat([layer.weight for layer in layers]), bias)
    waiting: list[Tensor] = []

    def first(x: Tensor) -> Tensor:
        waiting[:] = product(x).split(sizes, dim=-1)
        return waiting.pop(0)

    for layer in layers:
        _replace(layer, first if layer is layers[0] else lambda _: waiting.pop(0))


def _replace(layer: torch.nn.Linear, product: Linear) -> None:
    layer.forward = product  # type: ignore[method-assign, assignment]
    # Some models ask a layer's weight for its type, so an empty one stays.
    layer.weight = layer.bias = torch.nn.Parameter(torch.empty(0))


def pack_plain(
    weight: Tensor,
    bias: Tensor | None,
    device: torch.device | None = None,
    dtype: torch.dtype = torch.float,
) -> Linear:
    weight = weight.to(device, dtype, copy=True)
    bias = None if bias is None else bias.to(device, dtype, copy=True)
    return lambda x: functional.linear(x, weight, bias)


def pack_fp16(weight: Tensor, bias: Tensor | None) -> Linear:
    """Exact for weights stored as fp16, with half the memory traffic of fp32."""
    packed = torch.ops.quantized.linear_prepack_fp16(weight.float(), _own_fp32(bias))
    product = torch.ops.quantized.linear_dynamic_fp16.default
    return lambda x: product(x, packed)


def pack_bf16(weight: Tensor, bias: Tensor | None) -> Linear:
    """Exact too: fp16 has the digits of bf16, and a power of two moves them into its range."""
    scale = 2.0 ** (_FP16_TOP_EXPONENT - math.frexp(weight.abs().max().item())[1])
    scaled = weight.float() * scale
    if not torch.equal(scaled.half().float(), scaled):  # they span more than that range
        return pack_fp32(weight, bias)
    product, inverse = pack_fp16(scaled, bias), torch.tensor(1 / scale)
    return lambda x: product(x * inverse)


def pack_fp32(weight: Tensor, bias: Tensor | None) -> Linear:
    return (pack_onednn if _works(pack_onednn, tolerance=1e-5) else pack_plain)(weight, bias)


def pack_onednn(weight: Tensor, bias: Tensor | None) -> Linear:
    packed, bias = torch.ops.mkldnn._reorder_linear_weight(weight.float(), 48), _own_fp32(bias)
    return lambda x: torch.ops.mkldnn._linear_pointwise(x, packed, bias, "none", [], "")


def pack_in_bf16(weight: Tensor, bias: Tensor | None) -> Linear:
    """Weights and inputs are rounded to bf16. Sums, norms and attention stay in fp32."""
    product = _bf16_product(weight, bias)
    return lambda x: product(x.bfloat16()).float()


def _pack_mlp_in_bf16(first: Parameters, second: Parameters) -> Linear:
    """Two products, with GELU's tanh form done inside the first and nothing converted between."""
    widen, narrow = _bf16_product(*first, then=("gelu", "tanh")), _bf16_product(*second)
    return lambda x: narrow(widen(x.bfloat16())).float()


def _bf16_product(
    weight: Tensor, bias: Tensor | None, then: tuple[str, str] = ("none", "")
) -> Linear:
    packed = torch.ops.mkldnn._reorder_linear_weight(weight.bfloat16(), 48)
    shift = None if bias is None else bias.to(torch.bfloat16, copy=True)
    product = torch.ops.mkldnn._linear_pointwise.default
    return lambda x: product(x, packed, shift, then[0], [], then[1])


def _own_fp32(tensor: Tensor | None) -> Tensor | None:
    """A copy that does not keep the checkpoint's file mapped."""
    return None if tensor is None else tensor.to(torch.float, copy=True)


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


@cache
def _mlp_works_in_bf16() -> bool:
    identity, x = (torch.eye(64), torch.zeros(64)), torch.linspace(-3, 3, 64).unsqueeze(0)
    try:
        actual = _pack_mlp_in_bf16(identity, identity)(x)
    except (RuntimeError, AttributeError, NotImplementedError):
        return False
    return torch.allclose(actual, functional.gelu(x, approximate="tanh"), atol=0.03)
