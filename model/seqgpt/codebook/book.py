"""A codebook: named questions as plain data, which can be saved, sent and compared."""

import json
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any, Self, TypeVar, cast, get_args

from seqgpt.codebook import limits
from seqgpt.codebook.names import check_keys, clean_names, read_names
from seqgpt.codebook.questions import KINDS, SHORT_KINDS, Choice, Question
from seqgpt.errors import InvalidInputError, TooLargeError, first_line
from seqgpt.wording import messages

Q = TypeVar("Q")

FORMAT_VERSION = 1
_WORDS = {"true": True, "yes": True, "false": False, "no": False, "null": None, "": None}


@dataclass(frozen=True)
class Codebook:
    questions: tuple[Question, ...]

    def __post_init__(self) -> None:
        if not self.questions:
            raise InvalidInputError(messages.NOTHING_ASKED())
        if len(self.questions) > limits.MAX_QUESTIONS:
            raise TooLargeError(messages.TOO_MANY_QUESTIONS(limit=limits.MAX_QUESTIONS))
        for name, count in Counter(question.name for question in self.questions).items():
            if count > 1 or clean_names([name], 1) != (name,):
                raise InvalidInputError(messages.BAD_QUESTION_NAME(name=name[:80]))

    @classmethod
    def from_form(cls, form: Mapping[str, Any]) -> Self:
        """The short form: a question for each of `labels`, `fields` and `target` that is filled."""
        return cls(questions_of(form))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """From JSON or YAML. In YAML a label `no` or `007` stays what was typed."""
        try:
            return cls.from_text(Path(path).read_text("utf-8-sig"), str(path))
        except (OSError, UnicodeError) as error:
            cause = first_line(error)
            raise InvalidInputError(messages.UNREADABLE_CODEBOOK(path=path, cause=cause)) from None

    @classmethod
    def from_text(cls, text: str, path: str) -> Self:
        import yaml

        if len(text) > limits.MAX_CODEBOOK_CHARS:
            raise TooLargeError(messages.CODEBOOK_TOO_LONG(limit=f"{limits.MAX_CODEBOOK_CHARS:,}"))
        try:
            if path.lower().endswith(".json") or text.lstrip().startswith('{"'):
                return cls.from_data(json.loads(text))
            # An alias can make a small file stand for an enormous one.
            if any(
                isinstance(event, yaml.AliasEvent) for event in yaml.parse(text, yaml.BaseLoader)
            ):
                raise InvalidInputError(messages.YAML_ALIAS())
            return cls.from_data(yaml.load(text, yaml.BaseLoader))
        except (json.JSONDecodeError, yaml.YAMLError, RecursionError) as error:
            cause = first_line(error)
            raise InvalidInputError(messages.UNREADABLE_CODEBOOK(path=path, cause=cause)) from None

    @classmethod
    def from_data(cls, data: object) -> Self:
        listed = data.get("questions") if isinstance(data, dict) else None
        if not (isinstance(data, dict) and isinstance(listed, list)):
            raise InvalidInputError(messages.NOT_A_CODEBOOK())
        if str(version := data.get("version", FORMAT_VERSION)) != str(FORMAT_VERSION):
            raise InvalidInputError(messages.CODEBOOK_VERSION(version=str(version)[:20]))
        check_keys(data, ["version", "questions"])
        if len(listed) > limits.MAX_QUESTIONS:
            raise TooLargeError(messages.TOO_MANY_QUESTIONS(limit=limits.MAX_QUESTIONS))
        return cls(tuple(_question(entry, number) for number, entry in enumerate(listed, 1)))

    def to_data(self) -> dict[str, Any]:
        named = (q.to_data() for q in self.questions)
        return {"version": FORMAT_VERSION, "questions": json.loads(json.dumps(list(named)))}

    def with_label(self, question: str, label: str, in_place_of: str | None = None) -> Self:
        """Add a label to a choice, or rename one. A name that is there already merges the two."""
        choice = next((q for q in self.of_kind(Choice) if q.name == question), None)
        if not choice or choice.kind != Choice.kind or clean_names([label], 1) != (label,):
            raise InvalidInputError(
                messages.CANNOT_TAKE_LABEL(name=question[:80], label=label[:80])
            )
        if in_place_of is not None and in_place_of not in choice.outcomes:
            raise InvalidInputError(messages.NO_SUCH_LABEL(name=question, label=in_place_of[:80]))
        changed = _with_label(choice, label, in_place_of)
        return type(self)(tuple(changed if q is choice else q for q in self.questions))

    def without_groups(self) -> Self:
        return type(self)(tuple(question.without_groups() for question in self.questions))

    def of_kind(self, kind: type[Q]) -> list[Q]:
        return [question for question in self.questions if isinstance(question, kind)]


def questions_of(form: Mapping[str, Any]) -> tuple[Question, ...]:
    """Those of the short form, and then those of its `codebook`."""
    given = ((kind, form.get(kind.main_key) or ()) for kind in SHORT_KINDS)
    filled = (kind for kind, own in given if isinstance(own, Mapping) or read_names(own))
    more = form["codebook"].questions if form.get("codebook") else ()
    return (*(kind.from_form(form) for kind in filled), *more)


def _with_label(choice: Choice, label: str, in_place_of: str | None) -> Choice:
    listed = zip_longest(choice.labels, choice.definitions, choice.groups, fillvalue="")
    labels = {name: {"definition": words, "group": group} for name, words, group in listed}
    none = choice.none
    if label in choice.outcomes:
        if in_place_of in (None, label):
            return choice
        labels = {name: about for name, about in labels.items() if name != in_place_of}
        none = "" if in_place_of == none else none
    elif in_place_of is None:
        labels[label] = {}
    elif in_place_of == none:
        none = label
    else:
        labels = {label if name == in_place_of else name: about for name, about in labels.items()}
    # A question takes a map of labels apart, as it does a codebook's.
    given = cast(tuple[str, ...], labels)
    return replace(choice, labels=given, definitions=(), groups=(), none=none)


def _question(entry: object, number: int) -> Question:
    given = entry if isinstance(entry, dict) else {}
    try:
        if not (kind := KINDS.get(str(given.get("kind")))):
            raise InvalidInputError(messages.WRONG_VALUE(key="kind", wanted=" / ".join(KINDS)))
        check_keys(given, list(types := kind.keys()))
        for key in ("name", kind.main_key):
            if key not in given:
                raise InvalidInputError(messages.MISSING_KEY(key=key))
        return kind(**{key: _typed(key, value, types[key]) for key, value in given.items()})
    except InvalidInputError as error:
        name = str(given.get("name", number))[:80]
        raise type(error)(messages.IN_QUESTION(name=name, reason=error.message)) from None


def _typed(key: str, value: Any, wanted: Any) -> Any:
    """YAML's scalars all come as text."""
    if wanted == tuple[str, ...]:
        return value or ()  # the question reads its own list or map
    allowed = get_args(wanted) or (wanted,)
    if value in allowed or (str in allowed and isinstance(value, str)):  # a Literal, or text
        return value
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = _WORDS[value.lower()] if value.lower() in _WORDS else json.loads(value)
    if type(value) in allowed or (type(value) is int and float in allowed):
        return value
    forms = {bool: "true / false", str: '"…"', int: "1, 2, …", float: "0.5"}
    raise InvalidInputError(messages.WRONG_VALUE(key=key, wanted=forms[allowed[0]]))
