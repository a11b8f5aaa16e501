"""Which encoding a text file has.

General detectors often misjudge a short Chinese file. So each of the encodings that our users have
is tried, and judged by how many of the characters it gives are in everyday use.
"""

import codecs
import re
from functools import cache
from pathlib import Path

import charset_normalizer

from seqgpt.errors import InvalidInputError
from seqgpt_webui.tables import messages

_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_LEGACY = ("cp1252", "gb18030", "cp950")  # cp950 is Big5 as Windows writes it
_BLOCK_BYTES = 2**20
_SAMPLE_BYTES = 64 * 1024
_PLAUSIBLE = 0.7
_TELLING_SYLLABLES = 10
_WESTERN_MARKS = "\xa0€‚„…‘’“”•–—™¡¢£¥§©«®°±²³´µ·º»¼½¾¿×÷"
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")


def detect_encoding(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(_SAMPLE_BYTES)
    marked = next((name for mark, name in _MARKS.items() if head.startswith(mark)), None)
    if name := marked or _unmarked_utf16(head):
        return checked_encoding(path, name)
    if len(_CONTROL.findall(head)) > max(8, len(head) // 50):
        raise InvalidInputError(messages.NOT_A_TABLE())
    if _first_bad_line(path, "utf-8") is None:
        return "utf-8"

    sample = _lines_beyond_ascii(path)
    as_utf8 = re.sub("[\0-\x7f]", "", sample.decode(errors="replace"))
    if as_utf8.count("\ufffd") < len(as_utf8) * 0.25:  # UTF-8 with some damage
        return checked_encoding(path, "utf-8")
    scores = {name: _plausibility(sample.decode(name, "replace"), name) for name in _LEGACY}
    best = [name for name, score in scores.items() if score == max(scores.values()) >= _PLAUSIBLE]
    if len(best) > 1 and "cp1252" not in best:
        matches = list(charset_normalizer.from_bytes(sample, cp_isolation=best))
        best = [match.encoding for match in matches if not matches[0] < match]
        best = best if len(best) == 1 else []
    if not best or _is_another_language(sample, best[0]):
        raise InvalidInputError(messages.UNKNOWN_ENCODING())
    return checked_encoding(path, best[0])


def checked_encoding(path: Path, name: str) -> str:
    """`name`, once all of the file has been found to be in it."""
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise InvalidInputError(messages.NO_SUCH_ENCODING(name=repr(name[:40]))) from None
    if line := _first_bad_line(path, name):
        raise InvalidInputError(messages.BAD_BYTES(line=line, encoding=name))
    return name


def _first_bad_line(path: Path, encoding: str) -> int | None:
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    with path.open("rb") as file:
        try:
            while block := file.read(_BLOCK_BYTES):
                # Encoded again, because UTF-7 and its like can spell half a surrogate pair.
                line += decoder.decode(block).encode().count(b"\n")
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            return line + error.object[: error.start].count(b"\n")
        except UnicodeError:
            return line
    return None


def _unmarked_utf16(head: bytes) -> str | None:
    """Separators, digits and line ends put zero bytes at every second place."""
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) < max(2, len(head) // 100) or min(even, odd) * 3 > max(even, odd):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _lines_beyond_ascii(path: Path) -> bytes:
    """The telling lines may come after megabytes of plain ASCII."""
    sample = b""
    with path.open("rb") as file:
        while len(sample) < _SAMPLE_BYTES and (
            block := file.read(_BLOCK_BYTES) + file.readline(4096)
        ):
            sample += b"".join(line for line in block.splitlines(True) if not line.isascii())
    return sample[:_SAMPLE_BYTES]


def _is_another_language(sample: bytes, encoding: str) -> bool:
    """Korean would pass for everyday Chinese, and Polish for cp1252 with odd marks in its words."""
    if encoding == "cp1252":
        return bool(re.search("[A-Za-z][³¹¿][a-z]", sample.decode(encoding, "replace")))
    korean = set(re.sub("[\0-\x7f]", "", sample.decode("euc-kr", "replace")))
    return len(korean) >= _TELLING_SYLLABLES and all("가" <= char <= "힣" for char in korean)


def _plausibility(text: str, encoding: str) -> float:
    """From 0 to 1, over the characters beyond ASCII."""
    runs = re.findall("[^\0-\x7f]+", text)
    if encoding == "cp1252":  # accents come one or two at a time, and Chinese bytes in long runs
        weights = [
            {1: 1.0, 2: 0.75, 3: 0.5}.get(len(run), 0.0)
            * (char.isalpha() or char in _WESTERN_MARKS)
            for run in runs
            for char in run
        ]
    else:
        weights = [_chinese_weights().get(char, 0.0) for run in runs for char in run]
    return sum(weights) / len(weights) if weights else 0.0


@cache
def _chinese_weights() -> dict[str, float]:
    """GB 2312 and Big5 both put their everyday characters in a block of their own."""

    def block(encoding: str, first: int, last: int) -> str:
        return "".join(
            code.to_bytes(2).decode(encoding, "ignore") for code in range(first, last + 1)
        )

    marks = block("gb2312", 0xA1A1, 0xA1C0) + block("gb2312", 0xA3A1, 0xA3FE) + "—·℃"
    everyday = marks + block("gb2312", 0xB0A1, 0xD7F9) + block("big5", 0xA440, 0xC67E)
    return dict.fromkeys(block("gb2312", 0xD8A1, 0xF7FE), 0.5) | dict.fromkeys(everyday, 1.0)
