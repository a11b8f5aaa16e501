"""The machine's answers as a job stores them: JSON, with ids in the place of labels' names."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Annotated

from pydantic import Field, TypeAdapter

from seqgpt.codebook.answers import Answer, Classification
from seqgpt.wording.phrase import WITH_CODES
from seqgpt_webui.store.labels import Labels

ByQuestion = dict[str, Annotated[Answer, Field(discriminator="kind")]]
ANSWERS_BY_QUESTION: TypeAdapter[dict[str, Answer]] = TypeAdapter(ByQuestion)


def to_json(answers: Mapping[str, Answer], id_of: Callable[[str, str], int]) -> str:
    """`id_of` takes a question's name and a label's."""
    stored = dict(answers)
    for name, answer in answers.items():
        if isinstance(answer, Classification):
            ids = {label: str(id_of(name, label)) for label in (*answer.labels, *answer.scores)}
            stored[name] = _relabelled(answer, ids)
    return ANSWERS_BY_QUESTION.dump_json(stored, context=WITH_CODES).decode()


def from_json(stored: str | None, labels: Labels, multi_label: set[str]) -> dict[str, Answer]:
    """`multi_label` names the questions that take several labels."""
    answers = ANSWERS_BY_QUESTION.validate_json(stored) if stored else {}
    for name, answer in answers.items():
        if isinstance(answer, Classification):
            names = {key: labels.name_of(int(key)) for key in (*answer.labels, *answer.scores)}
            answers[name] = _relabelled(answer, names, is_multi=name in multi_label)
    return answers


def _relabelled(
    answer: Classification, new: Mapping[str, str], *, is_multi: bool = False
) -> Classification:
    """Labels that are now one add up their scores. Where several may apply, the higher counts."""
    scores: dict[str, float] = {}
    for label, score in answer.scores.items():
        other = scores.get(new[label], 0.0)
        scores[new[label]] = max(other, score) if is_multi else min(1.0, other + score)
    if len(scores) < len(answer.scores):
        scores = dict(sorted(scores.items(), key=lambda entry: -entry[1]))
    labels = list(dict.fromkeys(new[label] for label in answer.labels))
    return replace(answer, label=next(iter(labels), None), labels=labels, scores=scores)
