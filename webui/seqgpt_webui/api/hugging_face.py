"""Hugging Face's zero-shot classification task, which `InferenceClient` calls."""

from dataclasses import dataclass
from string import Formatter

from pydantic import BaseModel, Field

from seqgpt.codebook.answers import Classification
from seqgpt.codebook.limits import MAX_LABELS
from seqgpt.codebook.names import clean_names
from seqgpt.codebook.questions import Choice, YesNo
from seqgpt.errors import InvalidInputError
from seqgpt_webui.api.schemas import Names

_OF_ONE_LABEL = 'Does the label "{}" apply to this text?'
_BAD_TEMPLATE = 'hypothesis_template needs {} for the label, as in "This text is about {}."'


class ZeroShotParameters(BaseModel):
    candidate_labels: Names
    hypothesis_template: str | None = Field(None, description="A sentence with {} for the label.")
    multi_label: bool | None = Field(None, description="Score each label by itself.")


class ZeroShotBody(BaseModel):
    inputs: str
    parameters: ZeroShotParameters


class ZeroShotScore(BaseModel):
    label: str
    score: float


@dataclass(frozen=True)
class ZeroShot:
    """The task as a question of ours."""

    question: Choice
    # Each of the question's labels that stands for a candidate, with that as it was sent.
    candidates: dict[str, str]

    @classmethod
    def of(cls, parameters: ZeroShotParameters) -> "ZeroShot":
        labels = clean_names(parameters.candidate_labels, MAX_LABELS)
        as_sent = {label.strip(): label for label in parameters.candidate_labels}
        template = parameters.hypothesis_template
        if not labels:
            raise InvalidInputError("candidate_labels needs at least one label.")
        if len(labels) == 1:  # as in transformers' pipeline, it is weighed against its opposite
            hypothesis = _filled(_OF_ONE_LABEL if template is None else template, labels[0])
            return cls(YesNo(ask=hypothesis), {"yes": as_sent[labels[0]]})
        wording = {x: "" if template is None else _filled(template, x) for x in labels}
        question = Choice.from_form({"labels": wording, "multi_label": parameters.multi_label})
        return cls(question, {label: as_sent[label] for label in labels})

    def scores(self, answer: Classification) -> list[ZeroShotScore]:
        """Best first."""
        if not answer.scores:
            raise InvalidInputError(
                "The remote engine gave no scores for these labels. It has no log-probabilities, "
                "or none for their first characters, as with Chinese on an English model. "
                "POST /v1/classify gives its label."
            )
        return [
            ZeroShotScore(label=self.candidates[label], score=score)
            for label, score in answer.scores.items()
            if label in self.candidates
        ]


def _filled(template: str, label: str) -> str:
    """Not by `str.format`, whose fields can read attributes and ask for any width."""
    try:
        pieces = list(Formatter().parse(template))
    except ValueError:
        raise InvalidInputError(_BAD_TEMPLATE) from None
    fields = [(name, spec, change) for _, name, spec, change in pieces if name is not None]
    if len(fields) != 1 or fields[0] not in (("", "", None), ("0", "", None)):
        raise InvalidInputError(_BAD_TEMPLATE)
    sentence = "".join(words if name is None else words + label for words, name, _, _ in pieces)
    return " ".join(sentence.split())
