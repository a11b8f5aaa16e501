"""Read a checkpoint a few tensors at a time, so that loading needs little more than the model."""

from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor

from seqgpt.sources import weight_files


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
