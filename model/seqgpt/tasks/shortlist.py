"""Many labels: the encoder picks a few, and the model chooses among those."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from seqgpt.codebook.answers import Classification
from seqgpt.codebook.questions import Choice
from seqgpt.tasks.choice import decide, plan_choice
from seqgpt.tasks.plan import Plan, Reader
from seqgpt.wording import messages

# Beyond this the labels are most of a usual prompt, and so most of its time.
_MANY_LABELS = 32
_SHORTLIST = 12


def is_shortlisted(question: Choice) -> bool:
    return question.shortlist and len(question.labels) > _MANY_LABELS


def plan_shortlisted(
    reader: Reader, question: Choice, text: str, alike: Mapping[str, float]
) -> Plan:
    """`alike` is the encoder's probability for each label."""
    likeliest = set(sorted(alike, key=alike.__getitem__, reverse=True)[:_SHORTLIST])
    few = tuple(label for label in question.labels if label in likeliest)
    plan = plan_choice(reader, replace(question, labels=few, min_confidence=None), text)

    def merge(outputs: list[Any]) -> Classification:
        first: Any = plan.merge(outputs)
        note = messages.SHORTLISTED(count=len(few), total=len(question.labels))
        if question.multi_label:
            weights = {label: first.scores.get(label, 0.0) for label in question.labels}
        else:
            # The two judge independently, so their odds multiply. A label that the model never saw
            # counts as its least liked, and so cannot win.
            least = min(first.scores.values())
            odds = {
                label: first.scores.get(label, least) * alike[label] for label in question.labels
            }
            total = sum(odds.values())
            weights = {label: odd / total for label, odd in odds.items()}
        return decide(question, weights, [*first.warnings, note])

    return replace(plan, merge=merge)
