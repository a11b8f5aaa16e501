"""The fastest matrix product for a device, a precision and a type of weights."""

import logging
from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from seqgpt.backends import amx
from seqgpt.backends.bloom_weights import Parameters
from seqgpt.backends.device import gpu_dtype
from seqgpt.errors import LoadError, first_line
from seqgpt.system import cpu
from seqgpt.wording import messages

if TYPE_CHECKING:
    from seqgpt.backends.fused.arithmetic import Arithmetic

logger = logging.getLogger(__name__)

Linear = Callable[[Tensor], Tensor]
Packer = Callable[[Tensor, Tensor | None], Linear]

_TYPE_NAMES = {torch.half: "fp16", torch.bfloat16: "bf16", torch.float: "fp32"}


class Products(NamedTuple):
    # Of the activations.
    dtype: torch.dtype
    precision: str
    pack: Packer
    # Where the products are our own kernels.
    arithmetic: "Arithmetic | None" = None
    # For two products with GELU's tanh form between them, where that can be done as one.
    pack_mlp: Callable[[Parameters, Parameters], Linear] | None = None


def choose_packer(stored: torch.dtype, device: torch.device, precision: str = "full") -> Products:
    """How to multiply with weights of the `stored` type."""
    if device.type == "cuda":
        if precision != "full":
            raise LoadError(f"--precision {precision} is for the CPU. On a GPU use full.")
        dtype = gpu_dtype(stored, device)
        return Products(dtype, _TYPE_NAMES[dtype], partial(pack_plain, device=device, dtype=dtype))
    try:
        return _cpu_products(stored, precision)
    except (ImportError, OSError, RuntimeError, AttributeError) as error:
        if precision != "full":
            cause = first_line(error)
            raise LoadError(
                f"--precision {precision} cannot run here: {cause}. Use full."
            ) from None
        logger.warning("Using torch's plain products, which are slower: %s", first_line(error))
        return Products(torch.float, "fp32", pack_plain)


@torch.no_grad()  # or each copy would keep the weights that it was made from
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


@cache
def _cpu_products(stored: torch.dtype, precision: str) -> Products:
    """Kernels are compiled here for this CPU, so each is tried on a small case first."""
    if precision == "bf16" and cpu.has_bf16_tiles():
        products = Products(torch.float, "bf16 products", amx.pack, pack_mlp=amx.pack_mlp)
    else:
        products = _fused_products(stored, precision)
    generator = torch.Generator().manual_seed(0)
    weight = (torch.randn(48, 128, generator=generator) / 12).to(stored)
    bias, x = torch.randn(48, generator=generator), torch.randn(17, 128, generator=generator)
    exact = functional.linear(x, weight.float(), bias)
    tolerance = 1e-5 if precision == "full" else 0.1
    if not torch.allclose(products.pack(weight, bias)(x), exact, atol=tolerance):
        raise RuntimeError("a trial product came out wrong")
    return products


def _fused_products(stored: torch.dtype, precision: str) -> Products:
    """Imported here, since a GPU has no need of LLVM."""
    from seqgpt.backends.fused.arithmetic import choose_arithmetic
    from seqgpt.backends.fused.product import Product
    from seqgpt.backends.fused.target import host

    arithmetic = choose_arithmetic(precision, stored, host())
    if precision != "full":
        name = "bf16 products" if precision == "bf16" else precision
    elif stored in (torch.half, torch.bfloat16):
        name = messages.HALF_WEIGHTS(stored=_TYPE_NAMES[stored])
    else:
        name = "fp32"
    return Products(torch.float, name, partial(Product, arithmetic), arithmetic)
