"""Words and letters that multiply a number, as powers of ten."""

from functools import lru_cache
from typing import TYPE_CHECKING

from seqgpt.values.locales import LETTER, any_of, common_locales, load_locale

if TYPE_CHECKING:
    from babel import Locale

_WORDS = {
    **dict.fromkeys(("十", "拾"), 1),
    **dict.fromkeys(("hundred", "百", "佰"), 2),
    **dict.fromkeys(("thousand", "k", "千", "仟"), 3),
    **dict.fromkeys(("万", "萬"), 4),
    **dict.fromkeys(("lakh", "lakhs"), 5),
    **dict.fromkeys(("million", "millions", "mn", "mln"), 6),
    **dict.fromkeys(("crore", "crores"), 7),
    **dict.fromkeys(("亿", "億", "个亿", "個億"), 8),
    **dict.fromkeys(("billion", "bn", "bln"), 9),
    **dict.fromkeys(("trillion", "trn", "万亿", "萬億"), 12),
}
# Of anything but money, these may be metres, bytes or tons.
_OF_MONEY = {"m": 6, "mm": 6, "b": 9, "t": 12, "tn": 12}
# They multiply, but by how much is not known for sure.
_UNSURE = (
    r"[a-z]*illi(?:on|ard)[a-z]*|(?:hundred|thousand)s|dozens?|lacs?|(?:m|b|tr)ill?|tr|mio|mrd"
    r"|grand(?![ ]total)|(?-i:thou|ths|[kKMBT](?:EUR|USD|GBP|CHF|SEK|NOK|DKK))"
)


def powers(word: str, locale: str, *, is_money: bool, is_foreign: bool) -> set[int]:
    """None where the word is not understood, and two where languages differ on it.

    `is_foreign` says that its number is not written as in English, whose billion it may not be.
    """
    known = _WORDS | _OF_MONEY if is_money else _WORDS
    found = {known[word.lower()]} if word.lower() in known else set()
    if not locale:
        others = common_locales() if found and is_foreign and len(word) > 1 else []
        return found | {power for other in others if (power := _of_locale(other).get(word))}
    local = _of_locale(load_locale(locale)).get(word)
    if local and (found or not _is_letter(word)):
        found.add(local)
    return found


@lru_cache(maxsize=16)
def magnitude_pattern(locale: str) -> str:
    """Whatever may be one, understood or not. Of single letters, only the locale's own."""
    foreign = {word for other in common_locales() for word in _of_locale(other)}
    words = {word for word in foreign if not _is_letter(word)} - {"Mr"}
    words |= set(_of_locale(load_locale(locale)) if locale else ())
    return (
        rf"(?:(?-i:{any_of(words)})|{_UNSURE}|{any_of({*_WORDS, *_OF_MONEY} - {'t'})})"
        rf"(?!(?<={LETTER}){LETTER})"
    )


def _is_letter(word: str) -> bool:
    return len(word) == 1 and word.isascii()


@lru_cache(maxsize=64)
def _of_locale(locale: "Locale") -> dict[str, int]:
    """From Babel's compact formats, in which 10000000 has a pattern such as `00 Mio'.'`."""
    words = {}
    for by_plural in locale.compact_decimal_formats.values():
        for patterns in by_plural.values():
            for number, form in patterns.items():
                pattern = form.pattern.partition(";")[0].replace("'", "").replace("\u200f", "")
                word = " ".join(pattern.replace("0", "").split()).rstrip(".")
                if word and "0" in pattern:
                    words[word] = len(number) - pattern.count("0")
    return words
