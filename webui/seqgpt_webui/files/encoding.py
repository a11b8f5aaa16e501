"""Which encoding a text file has."""

import codecs
import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import chardet

from seqgpt.errors import InvalidInputError
from seqgpt_webui.files import messages

# What spreadsheets save: Unicode, and the code pages of Windows. Those for Baltic languages and
# Vietnamese, and an old Mac's, are left out, since chardet takes short Western texts for them.
_SAVED_AS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5", "cp932", "cp949", "cp874"),
    *(f"cp{page}" for page in range(1250, 1257)),
)
_BLOCK_BYTES = 2**20
_SAMPLE_LINES, _PLAIN_LINES = 2_000, 20
# Below this chardet has only found something that decodes, such as for UTF-8 with a damaged line.
_LEAST_CONFIDENCE = 0.01
# Below this, as with one £ in a few words, its choice among Western code pages is chance.
_TELLS_PAGES_APART = 0.035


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
    # Big5 as Windows saves it.
    return (found["encoding"] or "").replace("big5hkscs", "cp950"), found["confidence"]


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES) + file.readline(_BLOCK_BYTES):
            yield block


def _guess(path: Path) -> str:
    # chardet reads only the start of what it is given, and plain ASCII can go on for megabytes.
    def tells(data: bytes) -> bool:
        return not data.isascii() or 4 * data.count(0) > len(data)  # many zero bytes are UTF-16

    blocks = (io.BytesIO(block) for block in _blocks(path) if tells(block))
    lines = (line for block in blocks for line in block if tells(line))
    sample = b"".join(islice(lines, _SAMPLE_LINES))
    # A few plain lines show the language, which one odd sign does not.
    opening = islice(io.BytesIO(next(_blocks(path), b"")), _PLAIN_LINES)
    plain = b"".join(line for line in opening if sample and not tells(line))
    name, confidence = likeliest_encoding(sample + plain)
    if not name:
        raise InvalidInputError(messages.NOT_A_TABLE())
    if confidence < _LEAST_CONFIDENCE:
        raise InvalidInputError(messages.UNKNOWN_ENCODING())
    return "cp1252" if name.startswith("cp125") and confidence < _TELLS_PAGES_APART else name
