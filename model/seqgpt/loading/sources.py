"""Find a model's files: in a folder, in the cache, or on a hub."""

import fnmatch
import hashlib
import io
import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from seqgpt.backends.weights import WEIGHTS, weight_files
from seqgpt.errors import LoadError, first_line
from seqgpt.loading.options import DEFAULT_MODEL, Hub
from seqgpt.wording import messages

Progress = Callable[[str], None]

_HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)
_MODELSCOPE_IDS = {DEFAULT_MODEL: "iic/nlp_seqgpt-560m"}
_TOKENIZERS = ("tokenizer.json", "spiece.model", "tokenizer.model", "vocab.json", "vocab.txt")
_SMALL_FILES = [
    *("*config*.json", "modules.json", "*.index.json"),
    *("*token*.json", "*.model", "chat_template.*", "merges.txt", "vocab.*"),
]
_SAFETENSORS, _PICKLES = "model*.safetensors", "pytorch_model*.bin"
_HUB_TIMEOUT_S = 15
# ModelScope's client would ask Alibaba Cloud's metadata service which region this machine is in.
# The second is the former name of the first.
NO_CLOUD_LOOKUP = {"MODELSCOPE_DOWNLOAD_INTRA_CLOUD": "false", "INTRA_CLOUD_ACCELERATION": "false"}


class DownloadError(LoadError):
    """The hub did not give the model."""


def local_folder(model: str) -> Path | None:
    """The checked folder that `model` names, or None when it is a hub id."""
    path = Path(model).expanduser()
    if not path.exists() and _HUB_ID.fullmatch(model):
        return None
    if not path.is_dir():
        raise LoadError(messages.NO_SUCH_FOLDER(folder=path))
    if missing := _missing(path):
        raise LoadError(messages.NOT_A_MODEL(folder=path, missing=missing))
    return path.resolve()


def fetch(model: str, source: Hub, progress: Progress) -> Path:
    """A folder that holds the model. A model that is already cached needs no network."""
    if folder := local_folder(model):
        return folder
    progress(messages.LOOKING_FOR(model=model))
    try:
        if source == "modelscope":
            folder = _from_modelscope(model, progress)
        else:
            folder = cached(model) or _from_hugging_face(model, progress)
    except LoadError:
        raise
    except Exception as error:  # the hubs' clients raise many unrelated kinds
        cause = first_line(error).removesuffix(": None")
        other = "huggingface" if source == "modelscope" else "modelscope"
        raise DownloadError(
            messages.CANNOT_DOWNLOAD(model=model, cause=cause, other=other)
        ) from error
    if missing := _missing(folder):
        raise DownloadError(messages.NOT_A_MODEL(folder=folder, missing=missing))
    return folder


def cached(model: str) -> Path | None:
    """The model's folder in the Hugging Face cache, if all of it is there."""
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(model, "config.json")
    folder = Path(config).parent if isinstance(config, str) else None
    return folder if folder and not _missing(folder) else None


def fingerprint(folder: Path) -> str:
    """From slices all through the weights. Reading them whole would slow every start."""
    digest = hashlib.sha256()
    for path in weight_files(folder):
        size = path.stat().st_size
        with path.open("rb") as file:
            for offset in range(0, size, max(1, size // 64)):
                file.seek(offset)
                digest.update(file.read(4096))
    return digest.hexdigest()[:8]


def _missing(folder: Path) -> str | None:
    if not (folder / "config.json").is_file():
        return "config.json"
    if not any((folder / name).is_file() for name in _TOKENIZERS):
        return _TOKENIZERS[0]
    try:
        weights, steps = weight_files(folder), _encoder_steps(folder)
    except (ValueError, KeyError, TypeError):
        return "readable index of its weights"
    if absent := [step for step in steps if not (folder / step / "config.json").is_file()]:
        return f"{absent[0]}/config.json"
    if not weights:
        return " or ".join(WEIGHTS)
    return next((path.name for path in weights if not path.is_file()), None)


def _encoder_steps(folder: Path) -> list[str]:
    """The folders in which a sentence encoder says how it pools. One that only scales has none."""
    listing = folder / "modules.json"
    steps = json.loads(listing.read_bytes()) if listing.is_file() else []
    return [step["path"] for step in steps if step["path"] and "Normalize" not in step["type"]]


def _from_hugging_face(model: str, progress: Progress) -> Path:
    from huggingface_hub import constants, hf_hub_download, model_info
    from tqdm import tqdm

    if os.environ.get("HF_ENDPOINT"):  # Xet would pass the mirror by, for the hub's own servers
        constants.HF_HUB_DISABLE_XET = True

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*args, **options | {"file": io.StringIO(), "disable": False})

        def display(self, *_: Any, **__: Any) -> None:
            if self.unit == "B" and self.total and self.n:
                _report(progress, model, self.n, self.total)

    names = [file.rfilename for file in model_info(model, timeout=_HUB_TIMEOUT_S).siblings or []]
    weights = _SAFETENSORS if fnmatch.filter(names, _SAFETENSORS) else _PICKLES
    # Weights come last, so a folder that has them is whole even after an interrupted download.
    patterns = [*_SMALL_FILES, f"[0-9]_*/{weights}", weights]
    wanted = dict.fromkeys(name for own in patterns for name in fnmatch.filter(names, own))
    # The only folders that are wanted are a sentence encoder's, such as 1_Pooling.
    for name in (name for name in wanted if not fnmatch.fnmatch(name, "[!0-9]*/*")):
        # File by file, since a mirror's listing may name a commit that it does not hold.
        hf_hub_download(model, name, tqdm_class=Reporter)
    return Path(hf_hub_download(model, "config.json", local_files_only=True)).parent


def _from_modelscope(model: str, progress: Progress) -> Path:
    os.environ.update(NO_CLOUD_LOOKUP)  # before the import, which reads one of them
    try:
        from modelscope import snapshot_download
    except ImportError:
        raise LoadError(messages.NO_MODELSCOPE()) from None
    sizes: dict[str, tuple[int, int]] = {}

    class Reporter:
        """One is made for each file, and told of every piece that arrives."""

        def __init__(self, file: str, size: int) -> None:
            self._file, sizes[file] = file, (0, size or 0)

        def update(self, piece: int) -> None:
            done, size = sizes[self._file]
            sizes[self._file] = (done + piece, size)
            _report(progress, model, *map(sum, zip(*sizes.values(), strict=True)))

        def end(self) -> None:
            pass

    name = _MODELSCOPE_IDS.get(model, model)
    with suppress(Exception):  # not cached, which the client says with an error of its own
        if not _missing(folder := Path(snapshot_download(name, local_files_only=True))):
            return folder
    # Weights come last, as above, and in one format only.
    for patterns in (_SMALL_FILES, [_SAFETENSORS], [_PICKLES]):
        found = snapshot_download(name, allow_patterns=patterns, progress_callbacks=[Reporter])
        if not _missing(folder := Path(found)):
            break
    return folder


def _report(progress: Progress, model: str, done_bytes: float, total_bytes: float) -> None:
    if total := int(total_bytes // 10**6):
        progress(messages.DOWNLOADING(model=model, done=int(done_bytes // 10**6), total=total))
