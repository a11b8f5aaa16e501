"""Many labels: the encoder picks a few, and the model chooses among those."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from seqgpt import messages
from seqgpt.requests import Classify
from seqgpt.results import Classification
from seqgpt.tasks.classify import decide, plan_classify
from seqgpt.tasks.steps import Plan, Reader

# Beyond this the labels are most of a usual prompt, and so most of its time.
MANY_LABELS = 32
_SHORTLIST = 12


def plan_shortlisted(reader: Reader, task: Classify, text: str, alike: Mapping[str, float]) -> Plan:
    """`alike` is the encoder's probability for each label."""
    likeliest = set(sorted(alike, key=alike.__getitem__, reverse=True)[:_SHORTLIST])
    few = tuple(label for label in task.labels if label in likeliest)
    plan = plan_classify(reader, Classify(few, task.multi_label), text)

    def merge(outputs: list[Any]) -> Classification:
        first: Any = plan.merge(outputs)
        note = messages.SHORTLISTED(count=len(few), total=len(task.labels))
        if task.multi_label:
            weights = {label: first.scores.get(label, 0.0) for label in task.labels}
        else:
            # The two judge independently, so their odds multiply. A label that the model never saw
            # counts as its least liked, and so cannot win.
            least = min(first.scores.values())
            odds = {label: first.scores.get(label, least) * alike[label] for label in task.labels}
            total = sum(odds.values())
            weights = {label: odd / total for label, odd in odds.items()}
        return decide(task, weights, [*first.warnings, note])

    return replace(plan, merge=merge)
