"""The kinds of question. Each checks itself, so a question that exists is within the limits.

A field made by `setting` is by that alone a key of a codebook, of the API's bodies and of a job's
form, and a flag of the commands.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Literal, NamedTuple, Self

from seqgpt.codebook import limits
from seqgpt.codebook.answers import (
    Answer,
    Classification,
    Embedding,
    Extraction,
    Generation,
    Translation,
)
from seqgpt.codebook.names import check_unicode, clean_names, read_names
from seqgpt.errors import InvalidInputError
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
    return [Setting(f.name, f.type, f.default, **f.metadata) for f in every if f.metadata]


class _Question:
    name: str
    # What routes, metrics and `ModelInfo.tasks` call it.
    task: ClassVar[str]
    answer_type: ClassVar[type[Answer]]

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

    def unanswered(self, why: str, model: str = "") -> Answer:
        return self.answer_type(model=model, warnings=[why], answered=False)


@dataclass(frozen=True)
class Choice(_Question):
    labels: tuple[str, ...] = ()
    multi_label: bool = setting(False, "Several labels may apply.")
    min_confidence: float | None = setting(None, "Below this there is no label.", (0, 1))
    shortlist: bool = setting(True, "Of many labels, show the model only the closest.")
    name: str = "label"
    kind: Literal["choice"] = "choice"
    task, answer_type = "classify", Classification

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", clean_names(read_names(self.labels), limits.MAX_LABELS))
        if len(self.labels) < 2:
            raise InvalidInputError(messages.NEED_TWO_LABELS())
        super().__post_init__()


@dataclass(frozen=True)
class Values(_Question):
    fields: tuple[str, ...] = ()
    # None takes the model's own default.
    absent_threshold: float | None = setting(
        None, "The probability needed to call a field absent. Higher finds more.", (0, 1)
    )
    name: str = "fields"
    kind: Literal["values"] = "values"
    task, answer_type = "extract", Extraction

    def __post_init__(self) -> None:
        object.__setattr__(self, "fields", clean_names(read_names(self.fields), limits.MAX_FIELDS))
        if not self.fields:
            raise InvalidInputError(messages.NEED_A_FIELD())
        super().__post_init__()


@dataclass(frozen=True)
class Translate(_Question):
    """Languages are codes or names. Which pairs exist is for the model to say."""

    target: str = ""
    source: str = "auto"
    name: str = "translation"
    kind: Literal["translation"] = "translation"
    task, answer_type = "translate", Translation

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
    name: str = "vector"
    kind: Literal["embed"] = "embed"
    task, answer_type = "embed", Embedding


Question = Choice | Values | Translate | Generate | Embed
# Those that a codebook's file may hold. The others only travel the same way.
KINDS: dict[str, type[Question]] = {kind.kind: kind for kind in (Choice, Values, Translate)}


def cannot(model: str, question: Question, tasks: Sequence[str]) -> InvalidInputError:
    asked, *offered = (messages.TASKS[task]() for task in (question.task, *tasks))
    return InvalidInputError(messages.NO_SUCH_TASK(model=model, task=asked, tasks=listed(offered)))
