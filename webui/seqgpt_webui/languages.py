"""Messages in the visitor's language. Each catalogue in `locales` makes one more language."""

from functools import cache
from pathlib import Path
from typing import Annotated

from babel import Locale
from babel.messages.pofile import read_po
from pydantic import AfterValidator, WithJsonSchema

from seqgpt.wording.phrase import Message

ENGLISH = "en"
_CATALOGUES = {path.stem: path for path in sorted(Path(__file__).with_name("locales").glob("*.po"))}
LANGUAGES = (ENGLISH, *_CATALOGUES)


def _known(language: str) -> str:
    if language not in LANGUAGES:
        raise ValueError(f"It should be one of: {', '.join(LANGUAGES)}")
    return language


# For what comes in at a door.
Language = Annotated[
    str, AfterValidator(_known), WithJsonSchema({"type": "string", "enum": list(LANGUAGES)})
]


def in_words(said: str, language: str) -> str:
    """Anything but a message, such as a user's text or a library's error, stays as it is."""
    if language not in _CATALOGUES or not isinstance(said, Message):
        return said
    phrase = said.phrase
    template = catalogue(language).get((phrase.context, phrase.english), phrase.english)
    return template.format_map({name: in_words(v, language) for name, v in said.arguments.items()})


@cache
def catalogue(language: str) -> dict[tuple[str, str], str]:
    """The translations that it has, by their phrase's context and English words."""
    with _CATALOGUES[language].open("rb") as file:
        entries = [
            entry for entry in read_po(file) if entry.id and entry.string and not entry.fuzzy
        ]
    return {(entry.context or "", str(entry.id)): str(entry.string) for entry in entries}


@cache
def native_name(language: str) -> str:
    return Locale.parse(language).get_display_name() or language
