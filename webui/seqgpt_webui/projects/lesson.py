"""All that is learnt from a set of examples, and the answers that follow from it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from seqgpt.codebook.answers import Answer, Classification, Extraction, RecordList, Span
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Values
from seqgpt.tasks.choice import decide
from seqgpt.tasks.wording import with_values
from seqgpt.text.claims import one_value_a_field
from seqgpt.text.spans import spans_of
from seqgpt_webui.evaluation.intervals import Floats
from seqgpt_webui.jobs.answers import Checked, Correction
from seqgpt_webui.projects.examples import Example, key_of

if TYPE_CHECKING:  # so that the web process starts without scipy and scikit-learn
    from seqgpt_webui.projects.learner import Learner

MIN_EXAMPLES = 10
# The regression takes time with the cube of its examples, and the model must read those tested.
_MAX_EXAMPLES, MAX_TESTED = 5_000, 400
_NONE_SHARE = 0.8


@dataclass(frozen=True)
class Gain:
    question: str
    examples: int
    # Accuracy on so many of them, by cross-validation.
    tested: int
    before: float
    after: float
    helped: bool
    # The share of texts for which a job can leave the model out.
    without_model: float


@dataclass(frozen=True)
class Hints:
    """For one field: values that people mostly keep or add, with that share, and mostly reject."""

    kept: dict[str, float]
    rejected: frozenset[str]


@dataclass(frozen=True)
class Lesson:
    codebook: Codebook
    encoder: str = ""
    learners: dict[str, "Learner"] = field(default_factory=dict)
    hints: dict[str, dict[str, Hints]] = field(default_factory=dict)
    gains: list[Gain] = field(default_factory=list)
    # The keys of the examples behind the hints. They get none, so that a test on them is fair.
    hinting: set[bytes] = field(default_factory=set)

    def alone(self, texts: Sequence[str], vectors: Floats) -> list[dict[str, Answer]]:
        """For each text, the answers that are sure enough without the model."""
        answers: list[dict[str, Answer]] = [{} for _ in texts]
        for question, learner in self._choices():
            given = learner.predict(_texts(texts, vectors), None)
            for own, row, sure in zip(answers, given, learner.confidence(given), strict=True):
                if sure >= learner.alone_from:
                    own[question.name] = _decided(question, row, self.encoder)
        return answers

    def improve(
        self, texts: Sequence[str], vectors: Floats, said: Sequence[Mapping[str, Any]]
    ) -> list[dict[str, Answer]]:
        """For each text, the answers that replace those which the model has `said`."""
        answers: list[dict[str, Answer]] = [{} for _ in texts]
        for question, learner in self._choices():
            name = question.name
            if learner.helps and (rows := [n for n, own in enumerate(said) if name in own]):
                scores = np.array([scores_of(question, said[n][name]) for n in rows])
                given = learner.predict(_texts([texts[n] for n in rows], vectors[rows]), scores)
                for n, row in zip(rows, given, strict=True):
                    answers[n][name] = _decided(question, row, said[n][name].model)
        for values in self.codebook.of_kind(Values):
            for text, own, models in zip(texts, answers, said, strict=True):
                found = key_of(text) not in self.hinting and models.get(values.name)
                if found and (
                    hinted := _hinted(values, self.hints.get(values.name, {}), text, found)
                ):
                    own[values.name] = hinted
        return answers

    def _choices(self) -> list[tuple[Choice, "Learner"]]:
        choices = self.codebook.of_kind(Choice)
        return [(q, self.learners[q.name]) for q in choices if q.name in self.learners]


def teaching(question: Choice, examples: Sequence[Example]) -> list[Example]:
    """Those that are learnt from, in an order that is as good as random and the same anywhere."""
    answered = ((e, given) for e in examples if (given := e.answer(question)))
    usable = (example for example, given in answered if given.labels or question.multi_label)
    found = sorted(usable, key=lambda example: example.key)[:_MAX_EXAMPLES]
    return found if len(found) >= MIN_EXAMPLES else []


def wordings(question: Choice) -> list[str]:
    return [question.wording.get(label, label) for label in question.outcomes]


def scores_of(question: Choice, answer: Classification) -> Floats:
    """For each outcome. They are level where the model could not answer."""
    level = 0.0 if answer.scores else 1 / len(question.outcomes)
    scores = np.array([answer.scores.get(label, level) for label in question.outcomes])
    if question.none and answer.label == question.none:
        scores *= 1 - _NONE_SHARE
        scores[-1] = _NONE_SHARE
    return scores


def teach(
    lesson: Lesson,
    examples: Sequence[Example],
    vectors: Mapping[str, Floats],
    scores: Mapping[str, Floats],
) -> Lesson:
    """Fills an empty lesson. `vectors` are by text or wording. `scores` are by question, and of
    its first `teaching` examples."""
    from seqgpt_webui.projects.learner import Learner

    for question in (q for q in lesson.codebook.of_kind(Choice) if q.name in scores):
        used, name = teaching(question, examples), question.name
        known, labels = (
            _texts(texts, np.array([vectors[text] for text in texts]))
            for texts in ([example.text for example in used], wordings(question))
        )
        truth = np.array([[x in e.answers[name].labels for x in question.outcomes] for e in used])
        own = Learner.fit(known, truth, labels, scores[name], is_multi=question.multi_label)
        gain = (len(used), len(scores[name]), own.before, own.after, own.helps, own.alone_share)
        lesson.gains.append(Gain(name, *gain))
        if own.helps or own.alone_share:
            lesson.learners[name] = own
    for values in lesson.codebook.of_kind(Values):
        lesson.hints[values.name] = {f: _hints(values, f, examples) for f in values.fields}
        lesson.hinting.update(example.key for example in examples if example.answer(values))
    return lesson


def as_answer(question: Checked, text: str, given: Correction) -> Answer:
    """A person's, in the model's form. A value that is not in the text has no offsets."""
    if isinstance(question, Choice):
        scores = {x: float(x in given.labels) for x in (*given.labels, *question.outcomes)}
        label = next(iter(given.labels), None)
        return Classification(
            label=label, labels=given.labels, scores=scores, confidence=1.0, source="person"
        )

    def placed(name: str, value: str) -> list[Span]:
        return spans_of(text, {name: [value]}) or [Span(name, value, 0, 0, 1.0)]

    answer: Answer = RecordList(
        records=[
            {f: placed(f, record[f])[0] if f in record else None for f in question.fields}
            for record in given.records
        ]
    )
    if isinstance(question, Values):
        spans = [span for f, own in given.values.items() for v in own for span in placed(f, v)]
        answer = Extraction(spans=sorted(spans, key=lambda span: span.start))
    return replace(with_values(question, answer), source="person")


def _texts(texts: Sequence[str], vectors: Floats) -> Any:
    from seqgpt_webui.projects.learner import Texts

    return Texts(texts, vectors)


def _decided(question: Choice, row: Floats, model: str) -> Answer:
    weights = dict(zip(question.outcomes, row.tolist(), strict=True))
    return replace(decide(question, weights, []), source="learned", model=model)


def _hints(question: Values, name: str, examples: Sequence[Example]) -> Hints:
    answered = [(e.text, given) for e in examples[-_MAX_EXAMPLES:] if (given := e.answer(question))]
    kept = Counter(value for _, given in answered for value in given.values.get(name, ()))
    rejected = Counter(value for _, given in answered for value in given.rejected.get(name, ()))
    # A value is as sure as the share of the texts with it in which people have marked it.
    shares = {v: n / (1 + max(n, sum(v in text for text, _ in answered))) for v, n in kept.items()}
    return Hints(
        {value: share for value, share in shares.items() if share >= 0.5},
        frozenset(value for value, count in rejected.items() if count > kept[value]),
    )


def _hinted(
    question: Values, hints: Mapping[str, Hints], text: str, found: Extraction
) -> Answer | None:
    """None where the hints change nothing."""
    spans = [
        s for s in found.spans if s.field not in hints or s.text not in hints[s.field].rejected
    ]
    # One receipt's total says nothing about the next one's, so only texts are suggested.
    present = {
        name: [value for value in field_hints.kept if value in text]
        for name, field_hints in hints.items()
        if question.field_types[name] == "text"
    }
    for new in spans_of(text, present):
        rivals = [
            s for s in spans if s.field == new.field and s.start < new.end and new.start < s.end
        ]
        if all(len(rival.text) < len(new.text) for rival in rivals):
            score = hints[new.field].kept.get(new.text, 0.5)
            spans = [*(span for span in spans if span not in rivals), replace(new, score=score)]
    spans = one_value_a_field(text, spans, question.single_fields)
    if spans == found.spans:
        return None
    ordered = Extraction(spans=sorted(spans, key=lambda span: span.start))
    return replace(with_values(question, ordered), source="learned", model=found.model)
