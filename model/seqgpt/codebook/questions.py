"""The kinds of question. Each checks itself, so a question that exists is within the limits.

A field made by `setting` is by that alone a key of a codebook, of the API's bodies and of a job's
form, and a flag of the commands.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, fields, replace
from itertools import zip_longest
from typing import Any, ClassVar, Literal, NamedTuple, Self

from seqgpt.codebook import limits
from seqgpt.codebook.answers import (
    Answer,
    Classification,
    Embedding,
    Extraction,
    Generation,
    RecordList,
    Translation,
)
from seqgpt.codebook.names import Entry, check_unicode, clean_names, read_entries
from seqgpt.errors import InvalidInputError
from seqgpt.values.locales import check_locale
from seqgpt.values.types import ValueType
from seqgpt.wording import messages
from seqgpt.wording.phrase import listed


class Setting(NamedTuple):
    name: str
    type: Any
    default: Any
    help: str
    # The least and the most, for a number.
    range: tuple[int, int] | None


def setting(default: Any, help: str, range: tuple[int, int] | None = None) -> Any:
    return field(default=default, metadata={"help": help, "range": range})


def settings_of(*kinds: type["Question"]) -> list[Setting]:
    every = (own for kind in kinds for own in fields(kind))
    named = {f.name: Setting(f.name, f.type, f.default, **f.metadata) for f in every if f.metadata}
    return list(named.values())


class _Question:
    name: str
    # What routes, metrics and `ModelInfo.tasks` call it.
    task: ClassVar[str]
    answer_type: ClassVar[type[Answer]]
    # The key that a codebook must give.
    main_key: ClassVar[str]

    def __post_init__(self: Any) -> None:
        for own in settings_of(type(self)):
            value = getattr(self, own.name)
            if own.range and value is not None and not own.range[0] <= value <= own.range[1]:
                low, high = own.range
                raise InvalidInputError(messages.OUT_OF_RANGE(name=own.name, low=low, high=high))

    @classmethod
    def from_form(cls, form: Mapping[str, Any]) -> Self:
        """From the keys of a form, a body or a command. None and other keys are passed over."""
        kind: Any = cls
        given = {f.name: v for f in fields(kind) if (v := form.get(f.name)) is not None}
        return cls(**given)

    @classmethod
    def keys(cls: Any) -> dict[str, Any]:
        """Those of a codebook, with their types. The others stand beside each name."""
        beside_names = ("definitions", "types", "ones", "groups")
        return {f.name: f.type for f in fields(cls) if f.name not in beside_names}

    def to_data(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("name", "kind", *self.keys())}

    def without_groups(self) -> Self:
        """Questions that differ only in their groups get the same answers."""
        return self

    def unanswered(self, why: str, model: str = "") -> Answer:
        return self.answer_type(model=model, warnings=[why], answered=False)


class _Listing(_Question):
    """It has labels or fields. Given as a map, they are taken apart into names and the rest."""

    # What the model reads in each name's place, or "". Empty when none has one.
    definitions: tuple[str, ...]

    @property
    def wording(self) -> dict[str, str]:
        names = getattr(self, self.main_key)
        return {name: words or name for name, words in zip_longest(names, self.definitions)}

    def as_worded(self: Any) -> Any:
        """As the model gets it."""
        words = {self.main_key: tuple(self.wording.values()), "definitions": ()}
        return replace(self, **words) if self.definitions else self

    def _take_apart(self, limit: int) -> list[Entry]:
        entries = read_entries(getattr(self, self.main_key), limit)
        object.__setattr__(self, self.main_key, tuple(entry.name for entry in entries))
        if any(entry.definition for entry in entries):
            object.__setattr__(self, "definitions", tuple(entry.definition for entry in entries))
        for words, count in Counter(self.wording.values()).items():
            if count > 1:
                raise InvalidInputError(messages.SAME_DEFINITION(words=words))
        return entries


@dataclass(frozen=True)
class Choice(_Listing):
    labels: tuple[str, ...] = ()
    multi_label: bool = setting(False, "Several labels may apply.")
    min_confidence: float | None = setting(None, "Below this there is no label.", (0, 1))
    shortlist: bool = setting(True, "Of many labels, show the model only the closest.")
    ask: str = setting("", "The question that the labels answer.")
    none: str = setting("", "The label of a text that none of the labels fits.")
    none_below: float = setting(0.3, "Below this fit of the best label, none fits.", (0, 1))
    sentiment: bool = setting(False, "Each chosen label is positive, negative or neutral.")
    definitions: tuple[str, ...] = ()
    # Each label's broader theme, or "". Empty when none has one.
    groups: tuple[str, ...] = field(default=(), kw_only=True)
    name: str = "label"
    kind: Literal["choice"] = "choice"
    task, answer_type, main_key = "classify", Classification, "labels"

    def __post_init__(self) -> None:
        entries = self._take_apart(limits.MAX_LABELS)
        if any(entry.group for entry in entries):
            object.__setattr__(self, "groups", tuple(entry.group for entry in entries))
        for entry in entries:
            if entry.one or entry.type != "text":
                key = "one" if entry.one else "type"
                raise InvalidInputError(messages.UNKNOWN_KEY(key=key, keys="definition, group"))
        for key in ("ask", "none"):
            object.__setattr__(self, key, "".join(clean_names([getattr(self, key)], 1)))
        if self.none in (*self.labels, *self.wording.values()):
            raise InvalidInputError(messages.NONE_IS_A_LABEL(name=self.none))
        if len(self.labels) < 2:
            raise InvalidInputError(messages.NEED_TWO_LABELS())
        super().__post_init__()

    @property
    def outcomes(self) -> tuple[str, ...]:
        """Every label that an answer can carry."""
        return (*self.labels, self.none) if self.none else self.labels

    @property
    def is_shortlisted(self) -> bool:
        return self.shortlist and len(self.labels) > limits.MANY_LABELS

    @property
    def sentiment_column(self) -> str:
        return f"{self.name}_sentiment"

    @property
    def group_of(self) -> dict[str, str]:
        """For the labels that have one."""
        pairs = zip(self.labels, self.groups, strict=False)
        return {label: group for label, group in pairs if group}

    def without_groups(self) -> Self:
        return replace(self, groups=()) if self.groups else self

    def with_outcomes(self, labels: Sequence[str]) -> Self:
        """For reading answers whose labels have changed since. It is unchecked, so never asked."""
        question = copy(self)
        changed = {"labels": tuple(labels), "definitions": (), "groups": (), "none": ""}
        for key, value in changed.items():
            object.__setattr__(question, key, value)
        return question

    def to_data(self) -> dict[str, Any]:
        defined: dict[str, object] = dict(zip(self.labels, self.definitions, strict=False))
        if self.groups:
            defined = {
                label: {"definition": words or "", "group": group}
                for label, words, group in zip_longest(self.labels, self.definitions, self.groups)
            }
        return super().to_data() | ({"labels": defined} if defined else {})


@dataclass(frozen=True)
class YesNo(Choice):
    labels: tuple[str, ...] = ("yes", "no")
    kind: Literal["yes_no"] = "yes_no"  # type: ignore[assignment]
    main_key = "ask"

    def __post_init__(self) -> None:
        object.__setattr__(self, "ask", "".join(clean_names([self.ask], 1)))
        if not self.ask:
            raise InvalidInputError(messages.MISSING_KEY(key="ask"))
        _Question.__post_init__(self)

    @classmethod
    def keys(cls) -> dict[str, Any]:
        every = super().keys()
        return {key: every[key] for key in ("ask", "min_confidence", "name", "kind")}


@dataclass(frozen=True)
class _Fields(_Listing):
    fields: tuple[str, ...] = ()
    # None takes the model's own default.
    absent_threshold: float | None = setting(
        None, "The probability needed to call a field absent. Higher finds more.", (0, 1)
    )
    locale: str = setting("", "Such as en_GB. It settles what 03/04/2021, 1.250 and $ mean.")
    definitions: tuple[str, ...] = ()
    # Empty when all are text.
    types: tuple[ValueType, ...] = ()
    # Whether each field has at most one value. Empty when none is so limited.
    ones: tuple[bool, ...] = field(default=(), kw_only=True)
    main_key = "fields"

    def __post_init__(self) -> None:
        entries = self._take_apart(limits.MAX_FIELDS)
        if any(entry.group for entry in entries):
            raise InvalidInputError(messages.UNKNOWN_KEY(key="group", keys="definition, type, one"))
        if any(entry.type != "text" for entry in entries):
            object.__setattr__(self, "types", tuple(entry.type for entry in entries))
        if any(entry.one for entry in entries):
            object.__setattr__(self, "ones", tuple(entry.one for entry in entries))
        if not self.fields:
            raise InvalidInputError(messages.NEED_A_FIELD())
        if self.locale:
            check_locale(self.locale)
        super().__post_init__()

    @property
    def field_types(self) -> dict[str, ValueType]:
        return {name: kind or "text" for name, kind in zip_longest(self.fields, self.types)}

    @property
    def single_fields(self) -> set[str]:
        """Those with `one`."""
        return {name for name, one in zip(self.fields, self.ones, strict=False) if one}

    def to_data(self) -> dict[str, Any]:
        if not (self.definitions or self.types or self.ones):
            return super().to_data()
        defined: dict[str, dict[str, object]] = {
            name: {"definition": words or "", "type": kind or "text"}
            for name, words, kind in zip_longest(self.fields, self.definitions, self.types)
        }
        for name in self.single_fields:
            defined[name]["one"] = True
        return super().to_data() | {"fields": defined}


@dataclass(frozen=True)
class Values(_Fields):
    name: str = "fields"
    kind: Literal["values"] = "values"
    task, answer_type = "extract", Extraction


@dataclass(frozen=True)
class Records(_Fields):
    """One record for each value of the first field."""

    name: str = "records"
    kind: Literal["records"] = "records"
    task, answer_type = "extract", RecordList

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.fields) < 2:
            raise InvalidInputError(messages.NEED_TWO_FIELDS())


@dataclass(frozen=True)
class Translate(_Question):
    """Languages are codes or names. Which pairs exist is for the model to say."""

    target: str = ""
    source: str = "auto"
    name: str = "translation"
    kind: Literal["translation"] = "translation"
    task, answer_type, main_key = "translate", Translation, "target"

    def __post_init__(self) -> None:
        check_unicode(self.source + self.target)
        super().__post_init__()


@dataclass(frozen=True)
class Generate(_Question):
    max_new_tokens: int = setting(
        limits.DEFAULT_NEW_TOKENS, "The longest answer.", (1, limits.MAX_NEW_TOKENS)
    )
    name: str = "answer"
    kind: Literal["generate"] = "generate"
    task, answer_type = "generate", Generation


@dataclass(frozen=True)
class Embed(_Question):
    # A vector for each of its words, in place of one for the text.
    of_words: bool = False
    name: str = "vector"
    kind: Literal["embed"] = "embed"
    task, answer_type = "embed", Embedding


@dataclass(frozen=True)
class Feeling(_Question):
    """The sentiment of a label that a text is known to have, though not from the model."""

    # The label as the model reads it. The answer has the sentiment under these words.
    about: str = ""
    # It and the other labels of its choice, likewise. What a text says of those is left out.
    among: tuple[str, ...] = ()
    name: str = "sentiment"
    kind: Literal["feeling"] = "feeling"
    task, answer_type = "classify", Classification

    @classmethod
    def of(cls, choice: Choice, label: str) -> Self:
        wording = choice.wording
        return cls(wording[label], tuple(wording.values()))


Question = Choice | YesNo | Values | Records | Translate | Generate | Embed | Feeling
# Those that a codebook's file may hold. The others only travel the same way.
KINDS: dict[str, type[Question]] = {
    kind.kind: kind for kind in (Choice, YesNo, Values, Records, Translate)
}
# Those of the short form, which has `labels`, `fields` and `target`.
SHORT_KINDS = (Choice, Values, Translate)


def cannot(model: str, question: Question, tasks: Sequence[str]) -> InvalidInputError:
    asked, *offered = (messages.TASKS[task]() for task in (question.task, *tasks))
    return InvalidInputError(messages.NO_SUCH_TASK(model=model, task=asked, tasks=listed(offered)))
