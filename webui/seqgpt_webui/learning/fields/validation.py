"""Who answers each field, by how the model, the learner and both do on held-out examples."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from seqgpt.codebook.answers import Answer, Span
from seqgpt.codebook.questions import Records
from seqgpt_webui.evaluation.intervals import Floats
from seqgpt_webui.learning.fields.candidates import Candidate, fit_weights, opinions, with_models
from seqgpt_webui.learning.fields.document import Fields, value_key
from seqgpt_webui.learning.fields.extractor import Extractor, Weighed, mixed
from seqgpt_webui.learning.fields.known import Known, values_in
from seqgpt_webui.store.answer_data import AnswerData, as_data
from seqgpt_webui.store.computed import AnsweredBy, FieldGain, Gain

FOLDS = 4
# Leaving the model out may cost a point of F1, shown on at least so many examples.
_SKIP_COST, _SKIP_EXAMPLES = 0.01, 20
# Less sure than this, a text is unlike the examples, however the few such examples turned out.
_LEAST_CERTAINTY = 0.5

# A field's name and a value's key.
Facts = set[tuple[str, str]]


@dataclass(frozen=True)
class _Score:
    """For each example and field, how many values are right, and how many are wrong or missed."""

    right: Floats
    errors: Floats

    def f1(self, field: int | slice = slice(None)) -> float:
        right, errors = 2 * self.right[:, field].sum(), self.errors[:, field].sum()
        return float(right / (right + errors)) if right + errors else 1.0

    def clearly_beats(self, other: "_Score", field: int | slice = slice(None)) -> bool:
        """By more than chance would have it, and not merely by finding less."""
        saved = (other.errors - self.errors)[:, field].reshape(len(self.errors), -1).sum(1)
        return bool(
            saved.sum() > max(1, 1.5 * np.sqrt(saved @ saved)) and self.f1(field) >= other.f1(field)
        )


class CrossValidation:
    def __init__(
        self,
        question: Fields,
        examples: Sequence[Known],
        tagged: Sequence[list[Candidate]],
        folds: Sequence[int],
    ) -> None:
        """`tagged` is what a tagger proposes for each example that has not seen it."""
        self._question, self.examples, self._folds = question, examples, folds
        self._of_model = [known.of_model.spans if known.of_model else [] for known in examples]
        self._has_model = any(known.of_model and known.of_model.answered for known in examples)
        self._values = [self._keys(known.data) for known in examples]
        # With the model's answer and without: each example's candidates, and what is weighed.
        self._candidates, self._rows = {}, {}
        for with_model in (True, False):
            given = self._of_model if with_model else [[] for _ in examples]
            found = [with_models(question, *pair) for pair in zip(tagged, given, strict=False)]
            self._candidates[with_model] = found
            self._rows[with_model] = [
                opinions(question, *pair) for pair in zip(found, given, strict=True)
            ]

    def weights(self, *, with_model: bool, without_fold: int | None = None) -> Floats:
        rows, is_right = [], []
        for at, candidates in enumerate(self._candidates[with_model]):
            is_used = [
                self._folds[at] != without_fold and c.field in self.examples[at].fields
                for c in candidates
            ]
            rows.append(self._rows[with_model][at][np.array(is_used, bool)])
            is_right += [
                (c.field, c.key) in self._values[at]
                for c, u in zip(candidates, is_used, strict=True)
                if u
            ]
        return fit_weights(np.vstack(rows), np.array(is_right, float))

    def decide(self, blank: Extractor) -> tuple[Extractor, Gain]:
        question, alone, both = self._question, self._held_out(False), self._held_out(True)
        spans: dict[AnsweredBy, list[list[Span]]] = {
            "model": [list(found) for found in self._of_model],
            "learner": [weighed.chosen(blank.absent, blank.single) for weighed in alone],
            "both": [weighed.chosen(blank.absent, blank.single) for weighed in both],
        }
        scores = {
            by: self._score(map(self._keys_of, found), self._values) for by, found in spans.items()
        }
        answered_by = {name: self._best_for(at, scores) for at, name in enumerate(question.fields)}
        chosen = [
            mixed(answered_by, **dict(zip(spans, found, strict=True)))
            for found in zip(*spans.values(), strict=True)
        ]
        extractor = replace(
            blank, answered_by=answered_by, right_to_lack=self._right_to_lack(chosen)
        )
        before = self._score_of(known.of_model for known in self.examples)
        after = self._score_of(blank.as_answer(question, found) for found in chosen)
        if isinstance(question, Records) and self._has_model and not after.clearly_beats(before):
            extractor = replace(extractor, answered_by=blank.answered_by)
        shown, share = after if extractor.helps else before, 0.0
        can_find = scores["learner"].right.sum(0) > 0
        is_covered = (can_find[at] or by != "model" for at, by in enumerate(answered_by.values()))
        if extractor.helps and all(is_covered):
            certainties = np.array([weighed.certainty(blank.absent) for weighed in alone])
            without = self._score_of(blank.as_answer(question, found) for found in spans["learner"])
            extractor = replace(extractor, alone_from=_sure_enough(certainties, without, after))
            share = float((certainties >= extractor.alone_from).mean())
        counts = Counter(name for values in self._values for name, _ in values)
        fields = [
            FieldGain(name, counts[name], before.f1(at), shown.f1(at), extractor.answered_by[name])
            for at, name in enumerate(question.fields)
        ]
        tested = len(self.examples)
        gain = Gain(
            question.name,
            tested,
            tested,
            before.f1(),
            shown.f1(),
            extractor.helps,
            share,
            fields=fields,
        )
        return extractor, gain

    def accuracy_with(self, extractor: Extractor, tagged: Sequence[list[Candidate]]) -> float:
        """The F1 on the first examples, with what another tagger proposes for them."""
        trying = (
            extractor
            if extractor.helps
            else replace(extractor, answered_by=dict.fromkeys(extractor.answered_by, "both"))
        )
        pairs = zip(tagged, self.examples, strict=False)
        return self._score_of(
            trying.improve(self._question, found, k.of_model) for found, k in pairs
        ).f1()

    def _held_out(self, with_model: bool) -> list[Weighed]:
        weights = [self.weights(with_model=with_model, without_fold=fold) for fold in range(FOLDS)]
        pairs = enumerate(zip(self._candidates[with_model], self._rows[with_model], strict=True))
        return [
            Weighed(found, expit(rows @ weights[self._folds[at]])) for at, (found, rows) in pairs
        ]

    def _best_for(self, at: int, scores: dict[AnsweredBy, _Score]) -> AnsweredBy:
        """One field has few values to show a gain. So where the whole question clearly gains, a
        field need only do better. One that never has a value may be left empty."""
        if not self._has_model:
            return "learner"
        model, learner, both = scores["model"], scores["learner"], scores["both"]
        best: AnsweredBy = (
            "learner" if learner.errors[:, at].sum() < both.errors[:, at].sum() else "both"
        )
        has_values = any(
            name == self._question.fields[at] for values in self._values for name, _ in values
        )
        if has_values and scores[best].f1(at) <= model.f1(at):
            return "model"
        if scores[best].clearly_beats(model, at) or (has_values and both.clearly_beats(model)):
            return best
        return "model"

    def _right_to_lack(self, chosen: Sequence[Sequence[Span]]) -> dict[str, float]:
        """With half an example on either side."""
        shares = {}
        for name in self._question.fields:
            is_right = [
                not values_in(self._question, known.data)[name]
                for known, spans in zip(self.examples, chosen, strict=True)
                if name in known.fields and all(span.field != name for span in spans)
            ]
            shares[name] = (sum(is_right) + 0.5) / (len(is_right) + 1)
        return shares

    def _score_of(self, answers: Iterable[Answer | None]) -> _Score:
        found = (self._facts(as_data(answer)) if answer else set() for answer in answers)
        return self._score(found, [self._facts(known.data) for known in self.examples])

    def _score(self, found: Iterable[Facts], due: Sequence[Facts]) -> _Score:
        places = {name: at for at, name in enumerate(self._question.fields)}
        right, errors = np.zeros((2, len(due), len(places)))
        for at, (given, wanted) in enumerate(zip(found, due, strict=False)):
            for counts, facts in ((right, given & wanted), (errors, given ^ wanted)):
                for name, _ in facts:
                    counts[at, places[name]] += name in self.examples[at].fields
        return _Score(right, errors)

    def _keys(self, data: AnswerData) -> Facts:
        given = values_in(self._question, data).items()
        return {
            (name, value_key(self._question, name, v)) for name, values in given for v in values
        }

    def _keys_of(self, spans: Sequence[Span]) -> Facts:
        return {(span.field, value_key(self._question, span.field, span.text)) for span in spans}

    def _facts(self, data: AnswerData) -> Facts:
        """In a record, a value is right only beside the right value of the first field."""
        facts = set() if data.records else self._keys(data)
        for record in data.records:
            keys = dict(self._keys(AnswerData(records=[record])))
            facts |= {
                (name, f"{keys.get(self._question.fields[0])} {key}") for name, key in keys.items()
            }
        return facts


def _sure_enough(certainties: Floats, alone: _Score, usual: _Score) -> float:
    """The certainty down to which leaving the model out costs little, with room for noise."""
    order = np.argsort(-certainties, kind="stable")
    costs = (alone.errors - usual.errors).sum(1)[order]
    spent = np.cumsum(costs) + np.sqrt(np.cumsum(costs**2)) / 2
    (cheap,) = np.nonzero(spent <= _SKIP_COST * (2 * usual.right.sum() + usual.errors.sum()))
    if len(order) < _SKIP_EXAMPLES or not len(cheap) or cheap[-1] < len(order) / 4:
        return np.inf
    return max(_LEAST_CERTAINTY, float(certainties[order[cheap[-1]]]))
