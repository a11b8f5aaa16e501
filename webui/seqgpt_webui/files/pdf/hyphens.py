"""Words that the end of a line has split. Their hyphen stays only if it is their own."""

import re
from functools import cache

from seqgpt_webui.files.content import CELL_BREAK

# The word before the hyphen is matched from its start only, which keeps the search linear.
_SPLIT = re.compile(r"(?<!\S)(\S*[^\W_])-\n(?=([^\W_]\S*)([^\n\f]*))")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_LETTERS = re.compile(r"[^\W\d_]*")
_ADDRESS = re.compile(r"[@_]|://|www\.|[a-z]\.[a-z]{2}")
_AMOUNT = re.compile(r"\d[.,]\d\d$")
# As in "pre- and post-war".
_CONJUNCTIONS = ("and", "or", "to", "und", "oder")
# Dictionaries list these as words, but after a hyphen they are endings.
_ENDINGS = ("ing", "ness", "able", "ally", "less", "ship", "ion", "ions", "ant", "ate", "ted")


def with_whole_words(text: str) -> str:
    if "-\n" not in text:
        return text
    used = set(_WORD.findall(text.lower()))

    def rejoined(split: re.Match[str]) -> str:
        before, after, rest_of_line = split.groups()
        # The next row of a table, or a number after a credit that is written "12.50-".
        if CELL_BREAK in rest_of_line or _AMOUNT.search(before):
            return split[0]
        return before + _joint(before, after, used)

    return _SPLIT.sub(rejoined, text)


def _joint(before: str, after: str, used: set[str]) -> str:
    """What stands between the two parts. `used` has the document's words, in small letters."""
    head, tail = _leading_letters(before[::-1])[::-1], _leading_letters(after)
    is_new_word = tail[:1].isupper() and not (head.isupper() and tail.isupper())
    if not (head and tail) or is_new_word or _ADDRESS.search(f"{before}-{after}"):
        return "-"
    head, tail = head.lower(), tail.lower()
    if f"{head}-{tail}" in used:
        return "-"
    if head + tail in used or head + tail in _english():
        return ""
    if tail in _CONJUNCTIONS and after.lower() == tail:
        return "- "
    # Typesetters break a compound at its own hyphens.
    if "-" in before or after[len(tail) :].startswith("-"):
        return "-"
    are_words = head in _english() and tail in _english() and tail not in _ENDINGS
    return "-" if (are_words and len(tail) > 2) or len(head) == 1 or head == "non" else ""


def _leading_letters(text: str) -> str:
    found = _LETTERS.match(text)
    return found[0] if found else ""


@cache
def _english() -> set[str]:
    from spellchecker import SpellChecker

    return set(SpellChecker(language="en"))
