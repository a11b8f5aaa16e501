"""Sentences in English and Chinese.

Messages travel and are stored as plain English strings, so the API, the log and the job store
need no notion of language. `translate` recognises one when a page has to show it.
"""

import re
from functools import cached_property
from string import Formatter
from typing import Literal

Language = Literal["en", "zh"]

_MAX_MESSAGE_CHARS = 2_000


class Phrase:
    """A pair of `str.format` templates with the same placeholders."""

    def __init__(self, en: str, zh: str) -> None:
        self.en = en
        self.zh = zh

    def __call__(self, language: Language = "en", /, **values: object) -> str:
        return (self.zh if language == "zh" else self.en).format(**values)


class Message(Phrase):
    """A phrase that `translate` can recognise from its finished English text."""

    def __init__(self, en: str, zh: str) -> None:
        super().__init__(en, zh)
        _MESSAGES.append(self)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        # Atomic groups keep the match linear: each value ends where the next literal first occurs.
        parts = list(Formatter().parse(self.en))
        source = re.escape(parts[0][0])
        for index, (_, name, _, _) in enumerate(parts):
            if name:
                following = parts[index + 1][0] if index + 1 < len(parts) else ""
                is_last = not any(later for _, later, _, _ in parts[index + 1 :])
                end = r"\Z" if is_last else ""
                source += f"(?>(?P<{name}>.*?){re.escape(following)}{end})"
        return re.compile(source, re.DOTALL)


_MESSAGES: list[Message] = []


def translate(text: str, language: Language) -> str:
    """`text` in the given language when it is one of our messages, and otherwise unchanged."""
    if language == "en" or len(text) > _MAX_MESSAGE_CHARS:
        return text
    for message in _MESSAGES:
        if match := message.pattern.fullmatch(text):
            values = {name: translate(value, language) for name, value in match.groupdict().items()}
            return message(language, **values)
    return text
