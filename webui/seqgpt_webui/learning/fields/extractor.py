"""What has been learnt of one question's fields, and the answers that follow from it.

The tagger proposes values. A logistic regression weighs each, with the model's own answer or
without it, and its probability is the value's confidence. `fitting.py` learns both, and decides by
cross-validation who answers each field.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import expit

from seqgpt.codebook.answers import Answer, Extraction, RecordList, Span, least
from seqgpt.codebook.questions import Records
from seqgpt.tasks.wording import with_values
from seqgpt_webui.evaluation.intervals import Floats
from seqgpt_webui.jobs.unreadable import is_unreadable
from seqgpt_webui.learning.fields.candidates import Candidate, opinions, proposed, with_models
from seqgpt_webui.learning.fields.document import Document, Fields
from seqgpt_webui.learning.fields.features import features_of
from seqgpt_webui.learning.fields.records import as_records
from seqgpt_webui.learning.fields.tagger import Basis, tag
from seqgpt_webui.store.computed import AnsweredBy
from seqgpt_webui.store.keys import key_of

# F1 is highest with a threshold of about half of itself.
_LEAST_CHANCE = 0.35


@dataclass(frozen=True)
class Weighed:
    """A text's candidates, each with its probability of being right."""

    candidates: Sequence[Candidate]
    chances: Floats

    @classmethod
    def of(
        cls,
        question: Fields,
        tagged: Sequence[Candidate],
        of_model: Sequence[Span],
        weights: Floats,
    ) -> "Weighed":
        candidates = with_models(question, tagged, of_model)
        return cls(candidates, expit(opinions(question, candidates, of_model) @ weights))

    def chosen(self, absent: Mapping[str, float], single: Collection[str]) -> list[Span]:
        """A field that is hardly ever `absent` takes its best value, however unsure."""
        spans, taken, counts = list[Span](), set[int](), defaultdict[str, int](int)
        for at in np.argsort(-self.chances, kind="stable"):
            candidate, chance = self.candidates[at], float(self.chances[at])
            name, is_first = candidate.field, not counts[candidate.field]
            if chance < (min(_LEAST_CHANCE, absent[name]) if is_first else _LEAST_CHANCE):
                continue
            is_single = name in single
            free = [s for s in candidate.spans if taken.isdisjoint(range(s.start, s.end))]
            if free and (is_first or not is_single):
                counts[name] += 1
                for span in free[:1] if is_single else free:
                    if taken.isdisjoint(covered := range(span.start, span.end)):
                        taken.update(covered)
                        spans.append(replace(span, score=chance))
        return spans

    def certainty(self, absent: Mapping[str, float]) -> float:
        """That of its least sure decision. To lack a field that most texts have is one too."""
        best = dict.fromkeys(absent, 0.0)
        for candidate, chance in zip(self.candidates, self.chances, strict=True):
            best[candidate.field] = max(best[candidate.field], float(chance))
        of_fields = (
            max(chance, min(1 - chance, 4 * absent[name])) for name, chance in best.items()
        )
        return float(min(*of_fields, np.maximum(self.chances, 1 - self.chances).min(initial=1)))


@dataclass(frozen=True)
class Extractor:
    basis: Basis
    tagger: Floats
    # Of the regression, with the model's answer and without it.
    weights: Floats
    weights_alone: Floats
    # Each by the field's name: the share of the examples that have no value, and who answers it.
    absent: dict[str, float]
    answered_by: dict[str, AnsweredBy]
    # Those that have at most one value.
    single: list[str]
    # Of records.
    leading: list[str]
    # For each field, how often it was right to find no value.
    right_to_lack: dict[str, float] = field(default_factory=dict)
    # From this certainty on, a text can do without the model.
    alone_from: float = np.inf
    # For each example's key, what a tagger proposes that has not seen it. So a test on it is fair.
    unseen: dict[bytes, list[Candidate]] = field(default_factory=dict)

    @property
    def helps(self) -> bool:
        return any(by != "model" for by in self.answered_by.values())

    def propose(self, question: Fields, document: Document) -> list[Candidate]:
        if (known := self.unseen.get(key_of(document.text))) is not None:
            return known
        words = self.basis.words(document, features_of(document, question.locale))
        return proposed(question, document, tag(words, self.tagger))

    def alone(self, question: Fields, tagged: Sequence[Candidate]) -> tuple[Answer, float]:
        """The answer without the model, and its certainty."""
        weighed = Weighed.of(question, tagged, (), self.weights_alone)
        spans = weighed.chosen(self.absent, self.single)
        return self.as_answer(question, spans), weighed.certainty(self.absent)

    def improve(
        self, question: Fields, tagged: Sequence[Candidate], of_model: Answer | None
    ) -> Answer | None:
        """None where the model's answer stands. A text that it cannot read is answered alone."""
        if of_model is None or any(map(is_unreadable, of_model.warnings)):
            return self.alone(question, tagged)[0]
        if not (self.helps and isinstance(of_model, Extraction | RecordList) and of_model.answered):
            return None
        alone = Weighed.of(question, tagged, (), self.weights_alone)
        both = Weighed.of(question, tagged, of_model.spans, self.weights)
        spans = mixed(
            self.answered_by,
            model=of_model.spans,
            learner=alone.chosen(self.absent, self.single),
            both=both.chosen(self.absent, self.single),
        )
        return self.as_answer(question, spans)

    def as_answer(self, question: Fields, spans: Sequence[Span]) -> Answer:
        answer: Answer = Extraction(spans=sorted(spans, key=lambda span: span.start))
        if isinstance(question, Records):
            answer = as_records(question, spans, self.leading)
        lacking = self.absent.keys() - {span.field for span in spans}
        sureness = [min(self.right_to_lack.get(name, 1), 4 * self.absent[name]) for name in lacking]
        confidence = least([1.0, *sureness, *(span.score for span in spans)])
        return replace(with_values(question, answer), source="learned", confidence=confidence)


def mixed(answered_by: Mapping[str, AnsweredBy], **spans: Sequence[Span]) -> list[Span]:
    """Each field's, from whoever answers it."""
    return [span for by, found in spans.items() for span in found if answered_by[span.field] == by]
