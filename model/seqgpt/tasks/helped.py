"""A choice with the encoder's help. It picks a few of many labels, and has a vote of its own."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

from seqgpt.codebook.answers import Classification
from seqgpt.codebook.questions import Choice
from seqgpt.decoding.steps import log_odds, share_of
from seqgpt.tasks.choice import decide
from seqgpt.tasks.likeness import Cosines, Encoder, Likeness
from seqgpt.tasks.plan import Plan
from seqgpt.text.clauses import clauses, sentences
from seqgpt.wording import messages

_SHORTLIST = 12
# From here on the model confuses labels that the encoder tells apart. Shorter lists are often
# scales or moods, which the encoder is poor at.
_SEVERAL_LABELS = 4
# The scale at which sentence-transformers trains similarities as logits.
_SIMILARITY_SCALE = 20.0
# Where several labels may apply: the cosine that is a toss-up, and its weight in the log-odds.
_BORDERLINE_COSINE, _COSINE_WEIGHT = 0.25, 6.0


def is_helped(question: Choice) -> bool:
    """With `none` the encoder reads the text in any case, so its vote costs nothing."""
    may_vote = question.shortlist and bool(question.none) and not question.ask
    has_vote = may_vote and len(question.labels) >= _SEVERAL_LABELS
    return question.multi_label or question.is_shortlisted or has_vote


def plan_helped(choose: Callable[[Choice], Plan], question: Choice, likeness: Likeness) -> Plan:
    """`choose` plans the model's own answer."""
    shown, notes = question.labels, []
    if question.is_shortlisted:
        closest = sorted(shown, key=likeness.cosines.__getitem__, reverse=True)[:_SHORTLIST]
        shown = tuple(label for label in shown if label in closest)
        notes.append(messages.SHORTLISTED(count=len(shown), total=len(question.labels)))
    plan = choose(replace(question, labels=shown, min_confidence=None))

    def with_vote(first: Classification) -> Classification:
        if not first.scores:  # a remote engine gave no odds to multiply
            if question.min_confidence and first.labels:
                notes.append(messages.CONFIDENCE_UNCHECKED())
            return replace(first, warnings=[*first.warnings, *notes])
        weights = _combined(question, first.scores, likeness)
        return decide(question, weights, [*first.warnings, *notes])

    return plan.then(with_vote)


def plan_by_encoder(
    encoder: Encoder, question: Choice, text: str, likeness: Likeness, note: str
) -> Plan:
    """For a text that the model cannot read. Several labels are looked for clause by clause."""

    def answer(weights: Mapping[str, float]) -> Classification:
        return replace(decide(question, weights, [note, *likeness.warnings]), model=encoder.name)

    if not question.multi_label:
        weights = _combined(question, dict.fromkeys(question.labels, 0.5), likeness)
        return Plan([], lambda _: answer(weights), 0)
    found = dict.fromkeys(clause.text for part in sentences(text) for clause in clauses(part))
    return encoder.plan_cosines(
        list(found) or [text], question.labels, lambda cosines: answer(_in_any_clause(cosines))
    )


def _in_any_clause(cosines: Cosines) -> dict[str, float]:
    """A label applies where a clause is close to it, and closer than to the other labels.

    A long text as a whole is close to every label of its field.
    """
    weights: dict[str, float] = {}
    for of_clause in cosines.values():
        odds = {label: math.exp(_SIMILARITY_SCALE * cosine) for label, cosine in of_clause.items()}
        total = sum(odds.values())
        for label, cosine in of_clause.items():
            weight = min(odds[label] / total, share_of(_evidence(cosine)))
            weights[label] = max(weights.get(label, 0.0), weight)
    return weights


def _evidence(cosine: float) -> float:
    return _COSINE_WEIGHT * (cosine - _BORDERLINE_COSINE)


def _combined(
    question: Choice, scores: Mapping[str, float], likeness: Likeness
) -> dict[str, float]:
    """The two judge independently, so their odds multiply. A label not shown cannot win."""
    if question.multi_label:
        weights = dict.fromkeys(question.labels, 0.0)
        for label, score in scores.items():
            weights[label] = share_of(log_odds(score) + _evidence(likeness.cosines[label]))
        return weights
    least = min(scores.values())
    odds = {
        label: scores.get(label, least) * math.exp(_SIMILARITY_SCALE * cosine)
        for label, cosine in likeness.cosines.items()
    }
    total = sum(odds.values())
    return {label: odd / total for label, odd in odds.items()}
