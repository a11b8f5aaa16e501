"""The machine's answers as a job stores them: JSON, with ids in the place of labels' names."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Annotated

from pydantic import Field, TypeAdapter

from seqgpt.codebook.answers import Answer, Classification
from seqgpt.codebook.sentiments import renamed
from seqgpt.wording.phrase import WITH_CODES

ByQuestion = dict[str, Annotated[Answer, Field(discriminator="kind")]]
ANSWERS_BY_QUESTION: TypeAdapter[dict[str, Answer]] = TypeAdapter(ByQuestion)


def to_json(answers: Mapping[str, Answer], id_of: Callable[[str, str], int]) -> str:
    """`id_of` takes a question's name and a label's."""
    stored = dict(answers)
    for name, answer in answers.items():
        if isinstance(answer, Classification):
            as_id = partial(_id_as_text, id_of, name)
            scores = {as_id(label): score for label, score in answer.scores.items()}
            stored[name] = _relabelled(answer, as_id, scores)
    return ANSWERS_BY_QUESTION.dump_json(stored, context=WITH_CODES).decode()


def from_json(
    stored: str | None, name_of: Callable[[str], str], multi_label: set[str]
) -> dict[str, Answer]:
    """`name_of` takes a label's id. `multi_label` names the questions that take several."""
    if not stored:
        return {}
    answers = ANSWERS_BY_QUESTION.validate_json(stored)
    for name, answer in answers.items():
        if isinstance(answer, Classification):
            scores = {name_of(label_id): score for label_id, score in answer.scores.items()}
            if len(scores) < len(answer.scores):
                scores = _merged(answer.scores, name_of, is_multi=name in multi_label)
            answers[name] = _relabelled(answer, name_of, scores)
    return answers


def _merged(
    scores: Mapping[str, float], name_of: Callable[[str], str], *, is_multi: bool
) -> dict[str, float]:
    """Labels that are now one add up their scores. Where several may apply, the higher counts."""
    merged: dict[str, float] = {}
    for label_id, score in scores.items():
        other = merged.get(name_of(label_id), 0.0)
        merged[name_of(label_id)] = max(other, score) if is_multi else min(1.0, other + score)
    return dict(sorted(merged.items(), key=lambda entry: -entry[1]))


def _id_as_text(id_of: Callable[[str, str], int], question: str, label: str) -> str:
    return str(id_of(question, label))


def _relabelled(
    answer: Classification, name_of: Callable[[str], str], scores: dict[str, float]
) -> Classification:
    labels = list(dict.fromkeys(map(name_of, answer.labels)))
    return replace(
        answer,
        label=labels[0] if labels else None,
        labels=labels,
        scores=scores,
        sentiments=answer.sentiments and renamed(answer.sentiments, name_of),
    )
