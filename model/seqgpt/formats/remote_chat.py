"""Plain English instructions and JSON answers, for a chat model on a server."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from seqgpt.codebook.answers import POLARITIES
from seqgpt.codebook.questions import Values
from seqgpt.decoding.calls import Call
from seqgpt.formats.loose_json import Entry, entries
from seqgpt.formats.remote import Choosing, RemoteFormat, as_sent, as_text, meant

_YES_NO = ("yes", "no")
_NO_LABEL = "none of these"
_FIELDS_A_PROMPT = 12
# For the braces, quotes and white space around an answer, and around each of its keys.
_FRAME_TOKENS, _KEY_TOKENS = 24, 10
_TYPES = {
    "number": "a number",
    "money": "an amount of money",
    "date": "a date",
    "email": "an email address",
    "phone": "a phone number",
}
# The ways to read a line as an option: as it is, and without what chat models put around one.
_READINGS = (
    re.compile(r"\s*(.*?)\s*"),
    re.compile(r"\s*[\"'`*“]*(.*?)[.。]?[\"'`*”]*[.。]?\s*"),
    re.compile(r"[\s*-]*(?i:(?:answer|label)\**:)?[\s\"'`*“]*(.*?)[\s\"'`*”.。!]*"),
)


@dataclass(frozen=True)
class ChatFormat(RemoteFormat):
    # Without structured output a bare option is asked for, which models get right more often.
    is_structured: bool
    window_tokens = 1024

    def classify(self, text: str, labels: Sequence[str], ask: str) -> Choosing:
        return self._choosing(text, ask or "Which label fits the text best?", _themselves(labels))

    def yes_or_no(self, text: str, ask: str) -> Choosing:
        return self._choosing(text, ask, _themselves(_YES_NO))

    def fits(self, text: str, labels: Sequence[str], ask: str) -> Choosing:
        offered = sorted(label for label in labels if label.casefold() != _NO_LABEL)
        ask = f'{ask or "Which label fits the text?"} If none does, say "{_NO_LABEL}".'
        return self._choosing(text, ask, _themselves(offered) | {_NO_LABEL: ""})

    def sentiment(self, text: str, label: str) -> Choosing:
        return self.classify(text, POLARITIES, f"What is the text's sentiment towards {label}?")

    def option_in(self, answer: str, options: Sequence[str]) -> Entry | None:
        """An option inside a sentence does not count, as in "not sports". Nor does a list."""
        if found := list(entries(answer)):
            option = meant(found[0].value, options)
            if option and len(found) == 1:
                return found[0]._replace(value=option)
        lines = (line for line in re.finditer(".+", answer) if line[0].strip())
        first, *others = [_option_of(line, options) for line in lines] or [None]
        is_list = first and any(other and other.value != first.value for other in others)
        return None if is_list else first

    def tick(self, text: str, labels: Sequence[str], ask: str) -> Call:
        """For several labels. A yes or a no for each gives each a probability, in one call."""
        ask = ask or "Which of these labels apply to the text? Several may, or none."
        how = 'Answer in JSON, with each label as a key, and "yes" or "no" as its value.'
        schema = _object(dict.fromkeys(labels, _one_of(_YES_NO)))
        prompt = _prompt(text, f"{ask}\n{_listed(labels)}\n\n{how}")
        return Call(prompt, self._tokens_for(labels), is_question=True, schema=schema)

    def group_fields(self, fields: Sequence[str]) -> list[tuple[str, ...]]:
        starts = range(0, len(fields), _FIELDS_A_PROMPT)
        return [tuple(fields[start : start + _FIELDS_A_PROMPT]) for start in starts]

    def extract(self, text: str, question: Values, fields: Sequence[str]) -> Call:
        # It shows no empty form to fill in, since small models copy that.
        prompt = _prompt(
            text,
            f"Find these in the text:\n{_listed([_described(question, f) for f in fields])}\n\n"
            "Copy each value exactly as the text has it. Answer in JSON, with each of these as a "
            "key, and the list of its values. The list is empty if the text has none.",
        )
        schema = _object({f: {"type": "array", "items": {"type": "string"}} for f in fields})
        # More than this is a model that repeats itself.
        most = self._tokens_for(fields) + 2 * self.count_tokens(text)
        return Call(prompt, most, is_question=True, schema=schema)

    def values_in(self, answer: str, fields: Sequence[str]) -> list[Entry] | None:
        if not re.search(r'\{\s*["}]', answer):
            return None
        return [
            entry._replace(key=_field_of(entry.key, fields), value=as_sent(entry.value))
            for entry in entries(answer)
        ]

    def _choosing(self, text: str, ask: str, options: Mapping[str, str]) -> Choosing:
        how = "Answer with one of these options, and nothing else."
        if self.is_structured:
            how = 'Answer with one of these options, in JSON: {"answer": "..."}'
        prompt = _prompt(text, f"{ask}\n{_listed(list(options))}\n\n{how}")
        most = _FRAME_TOKENS + max(map(self.count_tokens, options))
        schema = _object({"answer": _one_of(list(options))})
        return Choosing(Call(prompt, most, is_question=True, schema=schema), options)

    def _tokens_for(self, keys: Sequence[str]) -> int:
        return _FRAME_TOKENS + sum(self.count_tokens(key) + _KEY_TOKENS for key in keys)


def _prompt(text: str, instruction: str) -> str:
    """The text comes first, so that a server's prefix cache serves all the questions about it."""
    return f"<text>\n{as_text(text)}\n</text>\n\n{as_text(instruction)}"


def _listed(names: Sequence[str]) -> str:
    return "\n".join(f"- {name}" for name in names)


def _themselves(options: Sequence[str]) -> dict[str, str]:
    return {option: option for option in options}


def _described(question: Values, field: str) -> str:
    remarks = [_TYPES[kind]] if (kind := question.field_types[field]) != "text" else []
    if field in question.single_fields:
        remarks.append("at most one")
    return f"{field} ({', '.join(remarks)})" if remarks else field


def _field_of(key: str, fields: Sequence[str]) -> str:
    """Without a schema, a key may have the remarks that the prompt put after its field."""
    return meant(key, fields) or meant(key.rpartition(" (")[0], fields) or key


def _one_of(options: Sequence[str]) -> dict[str, Any]:
    return {"type": "string", "enum": list(options)}


def _object(properties: Mapping[str, Any]) -> dict[str, Any]:
    """In the form that OpenAI's strict mode demands."""
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def _option_of(line: re.Match[str], options: Sequence[str]) -> Entry | None:
    for reading in _READINGS:
        read = reading.fullmatch(line.string, *line.span())
        if read and (option := meant(read[1], options)):
            return Entry("", option, *read.span(1))
    return None
