"""Babel's locales. It is imported on first use, since the engine must start without it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from seqgpt.errors import InvalidInputError
from seqgpt.wording import messages

if TYPE_CHECKING:
    from babel import Locale

# Of the scripts that put spaces between words.
LETTER = "[A-Za-zÀ-žḀ-ỿА-яא-ת]"
# Their words for months and magnitudes are recognised whatever the question's locale.
_LANGUAGES = (
    "en zh zh_Hant de fr es pt it nl ru uk pl cs ro hu tr sv da nb fi id ms vi th ja ko hi ar he"
)


@lru_cache(maxsize=64)
def load_locale(name: str) -> "Locale":
    """Two capitals are a country: `UK` is Britain, and `uk` is Ukrainian."""
    from babel import Locale, UnknownLocaleError
    from babel.core import get_global

    country = "GB" if name == "UK" else name
    if likely := get_global("likely_subtags").get(f"und_{country}"):
        return Locale.parse(likely)
    if country in Locale("en").territories:
        with suppress(UnknownLocaleError):
            return Locale.parse(f"en_{country}")
    return Locale.parse(name.replace("-", "_"))


def check_locale(name: str) -> None:
    try:
        load_locale(name)
    except Exception:  # Babel has several kinds of error for one fault
        raise InvalidInputError(messages.NO_SUCH_LOCALE(name=name[:40])) from None


def common_locales() -> list["Locale"]:
    return [load_locale(name) for name in _LANGUAGES.split()]


def territory_of(locale: str) -> str | None:
    return load_locale(locale).territory if locale else None


def any_of(words: Iterable[str]) -> str:
    """A pattern that tries the longest first."""
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))})"
