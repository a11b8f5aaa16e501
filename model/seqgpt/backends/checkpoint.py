"""Read a checkpoint: whole through transformers, or a few tensors at a time to save memory."""

from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor

from seqgpt.backends.weights import weight_files


def load_pretrained(kind: Any, folder: Path, dtype: torch.dtype | str, **options: Any) -> Any:
    """transformers would fill in a missing tensor at random."""
    network, report = kind.from_pretrained(folder, dtype=dtype, output_loading_info=True, **options)
    if report["missing_keys"]:
        raise ValueError(f"its weights lack {min(report['missing_keys'])}")
    return network.eval().requires_grad_(False)


def read_tensors(folder: Path, *prefixes: str) -> dict[str, Tensor]:
    """The tensors whose names begin with a prefix, named without a leading `transformer.`.

    They are views of a mapped file. The mapping ends when the last of them is dropped, and its
    pages stop counting as this process's memory.
    """
    found: dict[str, Tensor] = {}
    for path in weight_files(folder):
        if path.suffix == ".safetensors":
            with safe_open(path, "pt") as file:
                names = [name for name in file.keys() if _short(name).startswith(prefixes)]  # noqa: SIM118
                found |= {_short(name): file.get_tensor(name) for name in names}
        else:
            stored = torch.load(path, map_location="cpu", mmap=True, weights_only=True)
            found |= {_short(n): t for n, t in stored.items() if _short(n).startswith(prefixes)}
    return found


def _short(name: str) -> str:
    return name.removeprefix("transformer.")
