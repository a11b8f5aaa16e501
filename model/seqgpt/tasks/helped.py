"""A choice with the encoder's help. It picks a few of many labels, and has a vote of its own."""

import math
from collections.abc import Mapping
from dataclasses import replace

from seqgpt.codebook.answers import Classification
from seqgpt.codebook.questions import Choice
from seqgpt.decoding.steps import log_odds, share_of
from seqgpt.tasks.choice import decide, plan_choice
from seqgpt.tasks.likeness import Likeness
from seqgpt.tasks.plan import Plan, Reader
from seqgpt.wording import messages

# Beyond this the labels are most of a usual prompt, and so most of its time.
_MANY_LABELS = 32
_SHORTLIST = 12
# From here on the model confuses labels that the encoder tells apart. Shorter lists are often
# scales or moods, which the encoder is poor at.
_SEVERAL_LABELS = 6
# The scale at which sentence-transformers trains similarities as logits.
_SIMILARITY_SCALE = 20.0
# Where several labels may apply: the cosine that is a toss-up, and its weight in the log-odds.
_BORDERLINE_COSINE, _COSINE_WEIGHT = 0.25, 6.0


def is_helped(question: Choice) -> bool:
    """With `none` the encoder reads the text in any case, so its vote costs nothing."""
    has_free_vote = bool(question.none) and len(question.labels) >= _SEVERAL_LABELS
    return question.multi_label or is_shortlisted(question) or (has_free_vote and not question.ask)


def plan_helped(reader: Reader, question: Choice, text: str, likeness: Likeness) -> Plan:
    shown, notes = question.labels, []
    if is_shortlisted(question):
        closest = sorted(shown, key=likeness.cosines.__getitem__, reverse=True)[:_SHORTLIST]
        shown = tuple(label for label in shown if label in closest)
        notes.append(messages.SHORTLISTED(count=len(shown), total=len(question.labels)))
    plan = plan_choice(reader, replace(question, labels=shown, min_confidence=None), text)

    def with_vote(first: Classification) -> Classification:
        weights = _combined(question, first.scores, likeness)
        return decide(question, weights, [*first.warnings, *notes])

    return plan.then(with_vote)


def by_likeness_alone(question: Choice, likeness: Likeness, note: str) -> Classification:
    weights = _combined(question, dict.fromkeys(question.labels, 0.5), likeness)
    return decide(question, weights, [note, *likeness.warnings])


def is_shortlisted(question: Choice) -> bool:
    return question.shortlist and len(question.labels) > _MANY_LABELS


def _combined(
    question: Choice, scores: Mapping[str, float], likeness: Likeness
) -> dict[str, float]:
    """The two judge independently, so their odds multiply. A label not shown cannot win."""
    if question.multi_label:
        weights = dict.fromkeys(question.labels, 0.0)
        for label, score in scores.items():
            evidence = _COSINE_WEIGHT * (likeness.cosines[label] - _BORDERLINE_COSINE)
            weights[label] = share_of(log_odds(score) + evidence)
        return weights
    least = min(scores.values())
    odds = {
        label: scores.get(label, least) * math.exp(_SIMILARITY_SCALE * cosine)
        for label, cosine in likeness.cosines.items()
    }
    total = sum(odds.values())
    return {label: odd / total for label, odd in odds.items()}
