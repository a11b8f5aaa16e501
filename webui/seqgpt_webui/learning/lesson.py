"""All that is learnt from a set of examples, and the answers that follow from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from seqgpt.codebook.answers import Answer, Classification, Extraction, RecordList
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Records, Values
from seqgpt.tasks.choice import decide
from seqgpt.text.words import word_places
from seqgpt_webui.evaluation.intervals import Floats
from seqgpt_webui.learning.curve import smaller_sizes
from seqgpt_webui.learning.fields.document import Document, Fields
from seqgpt_webui.learning.fields.known import Known, fields_answered, is_learnable
from seqgpt_webui.store.computed import Gain
from seqgpt_webui.store.examples import Example

if TYPE_CHECKING:  # so that the web process starts without scipy and scikit-learn
    from seqgpt_webui.learning.fields.extractor import Extractor
    from seqgpt_webui.learning.learner import Learner, Texts

MIN_EXAMPLES = 10
# The regression takes time with the cube of its examples, and the model must read those tested.
_MAX_EXAMPLES, MAX_TESTED = 5_000, 400
# Of fields, likewise. The vectors of all their words are in memory while they are learnt.
_MAX_FIELD_EXAMPLES, MAX_FIELDS_TESTED, _MAX_WORDS = 1_000, 200, 150_000
# What a label with no score of its own goes in as. The examples decide how much that counts for.
UNSCORED_SHARE = 0.8


@dataclass(frozen=True)
class Lesson:
    codebook: Codebook
    encoder: str = ""
    learners: dict[str, "Learner"] = field(default_factory=dict)
    extractors: dict[str, "Extractor"] = field(default_factory=dict)
    gains: list[Gain] = field(default_factory=list)
    # Of sentiments, by the question's name, and only where they help.
    of_sentiments: dict[str, "Learner"] = field(default_factory=dict)

    def for_labels(self, *, is_multi: bool) -> "Lesson":
        """Its learners of one label, or of several. The two take different vectors."""
        learners = {
            name: found for name, found in self.learners.items() if found.is_multi == is_multi
        }
        return replace(self, learners=learners, extractors={})

    def alone(self, texts: Sequence[str], vectors: Floats) -> list[dict[str, Answer]]:
        """For each text, the labels that are sure enough without the model."""
        learned: list[dict[str, Answer]] = [{} for _ in texts]
        for question, learner in self._choices():
            predicted = learner.predict(_texts(texts, vectors), None)
            for at, confidence in enumerate(learner.confidence(predicted)):
                if confidence >= learner.alone_from:
                    learned[at][question.name] = _decided(question, predicted[at], self.encoder)
        return learned

    def improve(
        self, texts: Sequence[str], vectors: Floats, of_model: Sequence[Mapping[str, Answer]]
    ) -> list[dict[str, Answer]]:
        """For each text, the labels that replace the model's."""
        learned: list[dict[str, Answer]] = [{} for _ in texts]
        for question, learner in self._choices():
            found = enumerate(answers.get(question.name) for answers in of_model)
            asked = {at: answer for at, answer in found if isinstance(answer, Classification)}
            if learner.helps and asked:
                scores = np.array([scores_of(question, answer) for answer in asked.values()])
                some = _texts([texts[at] for at in asked], vectors[list(asked)])
                for at, row in zip(asked, learner.predict(some, scores), strict=True):
                    learned[at][question.name] = _decided(question, row, asked[at].model)
        return learned

    def _choices(self) -> list[tuple[Choice, "Learner"]]:
        choices = self.codebook.of_kind(Choice)
        return [(q, self.learners[q.name]) for q in choices if q.name in self.learners]


def with_answer(question: Choice | Fields, examples: Sequence[Example]) -> list[Example]:
    """Those that have a text, and an answer that fits the question as it is now."""
    return [
        example
        for example in examples
        if example.text and (data := example.answers.get(question.name)) and data.fits(question)
    ]


def teaching(question: Choice, examples: Sequence[Example]) -> list[Example]:
    """Those that are learnt from, in an order that is as good as random and the same anywhere."""
    usable = with_answer(question, examples)
    if not question.multi_label:
        usable = [example for example in usable if example.answers[question.name].labels]
    found = sorted(usable, key=lambda example: example.key)[:_MAX_EXAMPLES]
    return found if len(found) >= MIN_EXAMPLES else []


def with_sentiments(codebook: Codebook) -> list[Choice]:
    return [question for question in codebook.of_kind(Choice) if question.sentiment]


def teaching_sentiments(question: Choice, examples: Sequence[Example]) -> list[Example]:
    """As `teaching`. The model must read each of them."""
    usable = (e for e in with_answer(question, examples) if e.answers[question.name].sentiments)
    return sorted(usable, key=lambda example: example.key)[:MAX_TESTED]


def with_fields(codebook: Codebook) -> list[Fields]:
    return [question for question in codebook.questions if isinstance(question, Values | Records)]


def teaching_fields(question: Fields, examples: Sequence[Example]) -> list[Example]:
    """As `teaching`."""
    usable = (example for example in with_answer(question, examples) if is_learnable(example.text))
    found, words = [], 0
    for example in sorted(usable, key=lambda example: example.key)[:_MAX_FIELD_EXAMPLES]:
        if (words := words + len(word_places(example.text))) <= _MAX_WORDS:
            found.append(example)
    return found if len(found) >= MIN_EXAMPLES else []


def wordings(question: Choice) -> list[str]:
    return [question.wording.get(label, label) for label in question.outcomes]


def scores_of(question: Choice, answer: Classification) -> Floats:
    """For each outcome. They are level where the model could not answer."""
    is_decided = answer.labels or (question.multi_label and answer.answered)
    if is_decided and not answer.scores:
        is_chosen = np.array([label in answer.labels for label in question.outcomes])
        others = 1 if question.multi_label else len(is_chosen) - 1
        return np.where(is_chosen, UNSCORED_SHARE, (1 - UNSCORED_SHARE) / others)
    level = 0.0 if answer.scores else 1 / len(question.outcomes)
    scores = np.array([answer.scores.get(label, level) for label in question.outcomes])
    if question.none and answer.label == question.none:
        scores *= 1 - UNSCORED_SHARE
        scores[-1] = UNSCORED_SHARE
    return scores


def teach(
    lesson: Lesson,
    examples: Sequence[Example],
    vectors: Mapping[tuple[bool, str], Floats],
    scores: Mapping[str, Floats],
) -> Lesson:
    """Fills an empty lesson. `vectors` are by `multi_label` and a text or wording. `scores` are by
    question, and of its first `teaching` examples."""
    from seqgpt_webui.learning.learner import Learner

    for question in (q for q in lesson.codebook.of_kind(Choice) if q.name in scores):
        used, name = teaching(question, examples), question.name
        known, labels = (
            _texts(texts, np.array([vectors[question.multi_label, text] for text in texts]))
            for texts in ([example.text for example in used], wordings(question))
        )
        truth = np.array([[x in e.answers[name].labels for x in question.outcomes] for e in used])
        learner = Learner.fit(known, truth, labels, scores[name], is_multi=question.multi_label)
        figures = (learner.before, learner.after, learner.helps, learner.alone_share)
        curve = [
            (
                size,
                Learner.accuracy_from(
                    size, known, truth, labels, scores[name], is_multi=question.multi_label
                ),
            )
            for size in smaller_sizes(len(used))
            if size >= MIN_EXAMPLES
        ]
        curve.append((len(used), learner.after))
        lesson.gains.append(Gain(name, len(used), len(scores[name]), *figures, curve))
        if learner.helps or learner.alone_share:
            lesson.learners[name] = learner
    return lesson


def teach_fields(
    question: Fields,
    examples: Sequence[Example],
    word_vectors: Mapping[bytes, bytes],
    of_model: Mapping[bytes, Extraction | RecordList],
) -> tuple["Extractor", Gain]:
    """From those of the examples that have vectors, by their keys. `examples` are oldest first."""
    from seqgpt_webui.learning.fields.fitting import fit

    usable = with_answer(question, examples)
    answered = fields_answered(question, usable)
    known = {
        e.key: Known(
            Document(e.text, word_vectors[e.key]),
            e.answers[question.name],
            fields,
            of_model.get(e.key),
        )
        for e, fields in zip(usable, answered, strict=True)
        if e.key in word_vectors
    }
    return fit(question, [known[key] for key in sorted(known)])


def _texts(texts: Sequence[str], vectors: Floats) -> "Texts":
    from seqgpt_webui.learning.learner import Texts

    return Texts(texts, vectors)


def _decided(question: Choice, row: Floats, model: str) -> Answer:
    weights = dict(zip(question.outcomes, row.tolist(), strict=True))
    return replace(decide(question, weights, []), source="learned", model=model)
