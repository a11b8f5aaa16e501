"""Which encoding a text file has."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

import chardet

from seqgpt.errors import InvalidInputError
from seqgpt_webui.files import messages

# What spreadsheets save: Unicode, and the code pages of Windows. Those for Baltic languages and
# Vietnamese, and an old Mac's, are left out, since chardet takes short Western texts for them.
_SAVED_AS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5", "cp932", "cp949", "cp874"),
    *(f"cp{page}" for page in range(1250, 1257)),
)
_READ_AS = {"ascii": "utf-8", "big5hkscs": "cp950"}  # Big5 as Windows saves it
_BLOCK_BYTES = 2**20
# Below this chardet has only found something that decodes, as for one £ in a few words, or UTF-8
# with a damaged line. The commonest code page needs less to be believed.
_LEAST_CONFIDENCE, _LEAST_FOR_CP1252 = 0.035, 0.01


def encoding_of(path: Path, chosen: str | None) -> str:
    """The user's choice or else chardet's, once all of the file has been found to be in it."""
    name, line = chosen or _guess(path), 1
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise InvalidInputError(messages.NO_SUCH_ENCODING(name=repr(name[:40]))) from None
    try:
        for text in codecs.iterdecode(_blocks(path), name):
            line += text.encode().count(b"\n")  # UTF-7 can spell half a surrogate pair
    except UnicodeError as error:
        line += error.object[: error.start].count(b"\n") if type(error) is UnicodeDecodeError else 0
        raise InvalidInputError(messages.BAD_BYTES(line=line, encoding=name)) from None
    return name


def likeliest_encoding(data: bytes, among: tuple[str, ...] = _SAVED_AS) -> tuple[str, float]:
    """With chardet's confidence. The name is empty for bytes that are no text."""
    found = chardet.detect(data, include_encodings=among, compat_names=False)
    name = found["encoding"] or ""
    return _READ_AS.get(name, name), found["confidence"]


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES) + file.readline(_BLOCK_BYTES):
            yield block


def _guess(path: Path) -> str:
    data = path.read_bytes()
    if b"\0" not in data:  # DOS ends a file with Ctrl-Z, which chardet takes for binary data
        data = data.rstrip(b"\x1a")
    # chardet weighs only 16 KB, so it begins at the kilobyte in which plain ASCII ends.
    beyond_ascii = re.search(rb"[\x80-\xff]", data)
    start = beyond_ascii.start() // 1024 * 1024 if beyond_ascii else 0
    name, confidence = likeliest_encoding(data[start:])
    if not name:
        raise InvalidInputError(messages.NOT_A_TABLE())
    if confidence < (_LEAST_FOR_CP1252 if name == "cp1252" else _LEAST_CONFIDENCE):
        raise InvalidInputError(messages.UNKNOWN_ENCODING())
    return name
