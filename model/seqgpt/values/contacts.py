"""Email addresses and phone numbers."""

import re
import unicodedata
from collections.abc import Iterator

from seqgpt.values import messages
from seqgpt.values.locales import territory_of
from seqgpt.values.reading import Place, Reading

# Of scripts with spaces, so that the Chinese around an address is no part of it.
_LETTER = r"[^\W\u2e80-\ud7ff\uf900-\uffff]"
_EMAIL = re.compile(
    rf"(?<!{_LETTER})(?<![%+*-])(?<!{_LETTER}\.){_LETTER}(?:\.?(?:{_LETTER}|[%+'’&*-])){{0,63}}"
    rf"@(?:(?:{_LETTER}|[*-]){{1,63}}\.)+{_LETTER}{{2,63}}(?!{_LETTER}|@)"
)
# Masked, or run into the next sentence.
_NO_ADDRESS = re.compile(r"\*|@.+\.[a-z]+\.[A-Z][a-z]*$")
_PHONE = re.compile(
    r"(?<![\dA-Za-z])(?P<code>[(（]?[+＋] ?\d{1,3}[)）]?[-. ]?)?"
    r"(?P<national>(?:[(（]\d{1,5}[)）][-. ]?|\d[-.‐‑–－/ ]?| ?- ?(?=\d)){5,17}\d)(?![.,:]?\d)"
    r"(?:,? ?(?:ext\.?|extension|x|转|轉|分机|分機) ?\d{1,6})?",
    re.IGNORECASE,
)
_DATE = re.compile(r"\d{1,4}([-./])\d\d?\1(?:\d{4}|\d\d?)(?: .*)?")
_FEWEST_DIGITS = 7


def find_emails(text: str) -> Iterator[Place]:
    return (Place(*found.span(), found.start()) for found in _EMAIL.finditer(text))


def read_email(written: str) -> Reading:
    """The domain is in lower case. The name before it may depend on its case."""
    if not _EMAIL.fullmatch(written) or _NO_ADDRESS.search(written):
        return Reading(note=messages.NO_EMAIL(value=written))
    name, _, domain = written.rpartition("@")
    return Reading(f"{name}@{domain.lower()}")


def find_phones(text: str, locale: str) -> Iterator[Place]:
    """Valid numbers, which the library tells from digits beside them, and what looks like one."""
    from phonenumbers import PhoneNumberMatcher

    valid = [range(m.start, m.end) for m in PhoneNumberMatcher(text, territory_of(locale))]
    yield from (Place(span.start, span.stop, span.start) for span in valid)
    for found in _PHONE.finditer(text):
        start = found.end() - len(found[0].lstrip(" -"))
        is_new = not any(span.start < found.end() and start < span.stop for span in valid)
        is_long = sum(map(str.isdigit, found[0])) >= _FEWEST_DIGITS
        if is_new and is_long and not _DATE.fullmatch(found[0]):
            yield Place(start, found.end(), max(start, found.start("national")))


def read_phone(written: str, locale: str) -> Reading:
    """In E.164, with any extension after it."""
    import phonenumbers

    territory = territory_of(locale)
    text = " ".join(unicodedata.normalize("NFKC", written).split())
    text = re.sub("转|轉|分机|分機", " ext. ", text)
    has_code = text.lstrip("(").startswith("+")
    if not (has_code or territory):
        return Reading(note=messages.WHICH_COUNTRY(value=written))
    try:
        number = phonenumbers.parse(text, territory)
    except phonenumbers.NumberParseException:
        return Reading(note=messages.NO_PHONE(value=written))
    # The locale is only a guess at the country, so there the number must be one that is in use.
    length = phonenumbers.is_possible_number_with_reason(number)
    is_complete = has_code and length == phonenumbers.ValidationResult.IS_POSSIBLE
    if not (is_complete or phonenumbers.is_valid_number(number)):
        return Reading(note=messages.NO_PHONE(value=written))
    plain = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    return Reading(f"{plain} ext. {number.extension}" if number.extension else plain)
