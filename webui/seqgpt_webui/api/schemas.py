"""The bodies of the inference routes."""

from collections.abc import Callable
from typing import Annotated, Any, Generic, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model, model_validator

from seqgpt.codebook.answers import Classification, Extraction, RecordList, Translation
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.names import split_labels
from seqgpt.codebook.questions import Choice, Generate, Question, Values, settings_of
from seqgpt.engine.request import Request, Timing
from seqgpt.engine.status import SelfTest
from seqgpt.serving.protocol import WorkerState
from seqgpt_webui.store.examples import Example

R = TypeVar("R")
B = TypeVar("B", bound=type[BaseModel])


def _split_if_typed(names: object) -> object:
    return split_labels(names) if isinstance(names, str) else names


Names = Annotated[
    tuple[str, ...],
    Field(description="A list, or one string with any usual separator.", fail_fast=True),
    BeforeValidator(_split_if_typed, json_schema_input_type=list[str] | str),
]


Definitions = Annotated[dict[str, Any], Field(description="Names with their definitions.")]


def _fill_gaps(texts: object) -> object:
    """null and NaN are how a column of pandas has its blank cells."""
    return ["" if t is None or t != t else t for t in texts] if isinstance(texts, list) else texts


Texts = Annotated[
    list[str],
    Field(fail_fast=True),
    BeforeValidator(_fill_gaps, json_schema_input_type=list[str | None]),
]


class Body(BaseModel):
    """A misspelt key is an error, not a setting that is silently ignored."""

    model_config = ConfigDict(extra="forbid")


def with_settings_of(*kinds: type[Question]) -> Callable[[B], B]:
    """Give a body a key for each setting of these questions."""
    keys: dict[str, Any] = {}
    for setting in settings_of(*kinds):
        low, high = setting.range or (None, None)
        described = Field(setting.default, description=setting.help, ge=low, le=high)
        keys[setting.name] = (setting.type, described)

    def extend(base: Any) -> Any:
        return create_model(base.__name__, __base__=base, **keys)

    return extend


class TextsBody(Body):
    text: str | None = None
    texts: Texts | None = None
    cache: bool = Field(True, description="False computes the answer afresh.")

    @model_validator(mode="after")
    def _has_one_input(self) -> Self:
        if (self.text is None) == (self.texts is None):
            raise ValueError("Give either text or texts")
        return self

    @property
    def given(self) -> str | list[str]:
        return self.text if self.text is not None else self.texts or []

    def request(self, asked: Codebook | Question) -> Request:
        return Request.of(asked, self.given, use_cache=self.cache)


class AnalyzeBody(TextsBody):
    codebook: dict[str, Any] | None = Field(None, description="As in a file.")
    project: str | None = Field(None, description="The id of one of the caller's projects.")

    @model_validator(mode="after")
    def _asks_one_thing(self) -> Self:
        if (self.codebook is None) == (self.project is None):
            raise ValueError("Give either codebook or project")
        return self


@with_settings_of(Choice)
class ClassifyBody(TextsBody):
    labels: Names | Definitions


@with_settings_of(Values)
class ExtractBody(TextsBody):
    fields: Names | Definitions


class TranslateBody(TextsBody):
    target: str = Field(description="A language's code or name.")
    source: str = "auto"


class ScriptLanguages(BaseModel):
    src_lang: str = "auto"
    tgt_lang: str


class ScriptText(ScriptLanguages):
    text: str


class ScriptTexts(ScriptLanguages):
    texts: Texts


class ScriptTranslation(BaseModel):
    translated_text: str
    warnings: list[str] | None = None


class ScriptTranslations(BaseModel):
    status: Literal["success"] = "success"
    results: list[str]
    # For each text, when any has one.
    warnings: list[list[str]] | None = None


@with_settings_of(Generate)
class GenerateBody(Body):
    prompt: str
    cache: bool = True


AnyAnswer = Annotated[
    Classification | Extraction | RecordList | Translation, Field(discriminator="kind")
]


class Signed(BaseModel):
    """Who gave an answer."""

    name: str = Field(description="As `--user-header` has it, or else the start of their id.")
    at: float | None = Field(description="Null where an older release did not note it.")

    @classmethod
    def of(cls, example: Example | None) -> dict[str, "Signed"]:
        signatures = example.signatures if example else {}
        return {question: cls(name=by.name, at=by.at) for question, by in signatures.items()}


class Analysis(BaseModel):
    answers: dict[str, AnyAnswer]


class ReplyBody(BaseModel, Generic[R]):
    id: str
    model: str
    results: list[R]
    timing_ms: Timing


class RunBody(BaseModel):
    data: tuple[str, Names]


class RunReply(BaseModel):
    data: tuple[str | None]


class Health(BaseModel):
    state: WorkerState
    model: str | None
    fallback: bool
    detail: str
    device: str | None
    backend: str | None
    self_test: SelfTest | None
