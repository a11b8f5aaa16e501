"""Which encoding a text file has."""

import codecs
from itertools import islice
from pathlib import Path

import chardet

from seqgpt.errors import InvalidInputError
from seqgpt_webui.files import messages

# What spreadsheets save: Unicode, and the code pages of Windows and of an old Mac.
_SAVED_AS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5", "cp932", "cp949", "cp874", "mac-roman"),
    *(f"cp{page}" for page in range(1250, 1259)),
)
_SAMPLE_LINES = 2_000
# Below this chardet has only found something that decodes, such as for UTF-8 with a damaged line.
_LEAST_CONFIDENCE = 0.01


def encoding_of(path: Path, chosen: str | None) -> str:
    """The user's choice or else chardet's, once all of the file has been found to be in it."""
    name, line = chosen or _guess(path), 1
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise InvalidInputError(messages.NO_SUCH_ENCODING(name=repr(name[:40]))) from None
    try:
        with path.open("rb") as file:
            for text in codecs.iterdecode(file, name):
                line += text.encode().count(b"\n")  # UTF-7 can spell half a surrogate pair
    except UnicodeError:
        raise InvalidInputError(messages.BAD_BYTES(line=line, encoding=name)) from None
    return name


def _guess(path: Path) -> str:
    # chardet reads only the start of what it is given, and plain ASCII can go on for megabytes.
    with path.open("rb") as file:
        telling = (line for line in file if b"\0" in line or not line.isascii())
        sample = b"".join(islice(telling, _SAMPLE_LINES))
    found = chardet.detect(sample, include_encodings=_SAVED_AS, compat_names=False)
    if not found["encoding"]:
        raise InvalidInputError(messages.NOT_A_TABLE())
    if found["confidence"] < _LEAST_CONFIDENCE:
        raise InvalidInputError(messages.UNKNOWN_ENCODING())
    return found["encoding"].replace("big5hkscs", "cp950")  # Big5 as Windows saves it
