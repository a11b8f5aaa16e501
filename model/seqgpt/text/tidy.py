"""A text as a model should see it to find values, and the way back to the text as sent."""

import re
import unicodedata
from dataclasses import replace

from seqgpt.codebook.answers import Span

_ODD_SPACE = re.compile(r"\s{2,}|[^\S ]")
_LINE_BREAK = re.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")
_GROUPING_SPACES = ("\u00a0", "\u2007", "\u2009", "\u202f")
_CLOSES_A_LINE = ".!?:;。！？：；"
# A list's item, or a form's `Name:`.
_OPENS_A_LINE = re.compile(r"[-*•#|]|\(?\w{1,2}[.)、]\s|[^\W\d][\w-]*(?: \w+)?(?::\s|：)")
_GOES_ON = re.compile("[a-z万萬亿億]")
# Lines are measured in bytes, so that a column of Chinese prose does not count as short.
_FORM_LINES, _FORM_LINE_BYTES, _FORM_SHARE_WITH_DIGITS = 5, 32, 0.3


class Tidy:
    """Letters are composed, and white space is one space, or one break where a line really ends."""

    def __init__(self, sent: str) -> None:
        self._sent = sent
        # For each character of `text` and for its end, the offset in `sent`.
        self._offsets: list[int] = []
        parts, done, in_form = [], 0, is_form(sent)
        for odd in (*_ODD_SPACE.finditer(sent), None):
            parts.append(self._composed(done, odd.start() if odd else len(sent)))
            if odd:
                parts.append("\n" if _ends_a_line(sent, odd, in_form=in_form) else " ")
                self._offsets.append(odd.start())
                done = odd.end()
        self._offsets.append(len(sent))
        self.text = "".join(parts)

    def restored(self, span: Span) -> Span:
        start, end = self._offsets[span.start], self._offsets[span.end]
        return replace(span, text=self._sent[start:end], start=start, end=end)

    def _composed(self, start: int, end: int) -> str:
        if unicodedata.is_normalized("NFC", stretch := self._sent[start:end]):
            self._offsets += range(start, end)
            return stretch
        letters: list[tuple[int, str]] = []
        for at, char in enumerate(stretch, start):
            first, last = letters[-1] if letters else (at, "")
            if last and (unicodedata.combining(char) or len(_nfc(last + char)) <= len(last)):
                letters[-1] = (first, _nfc(last + char))
            else:
                letters.append((at, _nfc(char)))
        self._offsets += (at for at, letter in letters for _ in letter)
        return "".join(letter for _, letter in letters)


def is_form(text: str) -> bool:
    """Short lines, many with figures: a receipt, a bill, a ticket. Each field stands once there."""
    lines = [line for line in text.splitlines() if line.strip()]
    with_digits = sum(any(map(str.isdigit, line)) for line in lines)
    return (
        len(lines) >= _FORM_LINES
        and len("".join(lines).encode(errors="replace")) <= _FORM_LINE_BYTES * len(lines)
        and with_digits >= _FORM_SHARE_WITH_DIGITS * len(lines)
    )


def _nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _ends_a_line(text: str, space: re.Match[str], *, in_form: bool) -> bool:
    breaks, before = len(_LINE_BREAK.findall(space[0])), text[space.start() - 1 : space.start()]
    if before.isdigit() and text[space.end() : space.end() + 1].isdigit():
        return space[0] not in _GROUPING_SPACES  # two cells are never one number
    goes_on = before in (",", "，") or _GOES_ON.match(text, space.end())
    if breaks and in_form and not goes_on:
        return True
    is_told = before in _CLOSES_A_LINE or _OPENS_A_LINE.match(text, space.end(), space.end() + 40)
    return breaks > 1 or bool(breaks and is_told)
