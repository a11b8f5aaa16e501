"""The bodies of the inference routes."""

from typing import Annotated, Generic, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from seqgpt.limits import MAX_NEW_TOKENS
from seqgpt.options import SelfTest
from seqgpt.requests import DEFAULT_NEW_TOKENS, Request, Task
from seqgpt.results import Timing
from seqgpt.text.labels import split_labels
from seqgpt.worker.protocol import State

R = TypeVar("R")


def _split_if_typed(names: object) -> object:
    return split_labels(names) if isinstance(names, str) else names


Names = Annotated[
    tuple[str, ...],
    Field(description="A list, or one string with any usual separator.", fail_fast=True),
    BeforeValidator(_split_if_typed, json_schema_input_type=list[str] | str),
]
Probability = Annotated[float, Field(ge=0, le=1)]


class Body(BaseModel):
    """A misspelt key is an error, not a setting that is silently ignored."""

    model_config = ConfigDict(extra="forbid")


class TextsBody(Body):
    text: str | None = None
    texts: Annotated[list[str], Field(fail_fast=True)] | None = None
    cache: bool = Field(True, description="False computes the answer afresh.")

    @model_validator(mode="after")
    def _has_one_input(self) -> Self:
        if (self.text is None) == (self.texts is None):
            raise ValueError("Give either text or texts")
        return self

    def request(self, task: Task) -> Request:
        texts = self.text if self.text is not None else self.texts or []
        return Request.of(task, texts, use_cache=self.cache)


class ClassifyBody(TextsBody):
    labels: Names
    multi_label: bool = False
    min_confidence: Probability | None = None
    shortlist: bool = Field(True, description="False shows the model all of many labels.")


class ExtractBody(TextsBody):
    fields: Names
    absent_threshold: Probability | None = Field(
        None, description="The probability needed to call a field absent. Higher finds more."
    )


class TranslateBody(TextsBody):
    target: str = Field(description="A language's code or name.")
    source: str = "auto"


class ScriptLanguages(BaseModel):
    src_lang: str = "auto"
    tgt_lang: str


class ScriptText(ScriptLanguages):
    text: str


class ScriptTexts(ScriptLanguages):
    texts: Annotated[list[str], Field(fail_fast=True)]


class ScriptTranslation(BaseModel):
    translated_text: str
    warnings: list[str] | None = None


class ScriptTranslations(BaseModel):
    status: Literal["success"] = "success"
    results: list[str]
    # For each text, when any has one.
    warnings: list[list[str]] | None = None


class GenerateBody(Body):
    prompt: str
    max_new_tokens: int = Field(DEFAULT_NEW_TOKENS, ge=1, le=MAX_NEW_TOKENS)
    cache: bool = True


class ReplyBody(BaseModel, Generic[R]):
    id: str
    model: str
    results: list[R]
    timing_ms: Timing


class RunBody(BaseModel):
    data: tuple[str, Names]


class RunReply(BaseModel):
    data: tuple[str | None]


class ZeroShotParameters(BaseModel):
    candidate_labels: Names
    multi_label: bool | None = None


class ZeroShotBody(BaseModel):
    inputs: str
    parameters: ZeroShotParameters


class ZeroShotScore(BaseModel):
    label: str
    score: float


class Health(BaseModel):
    state: State
    model: str | None
    fallback: bool
    detail: str
    device: str | None
    backend: str | None
    self_test: SelfTest | None
