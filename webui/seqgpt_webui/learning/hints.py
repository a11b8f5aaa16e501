"""Learning a field: the values that people mostly add, and those that they mostly take out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from seqgpt.codebook.answers import Answer, Extraction
from seqgpt.codebook.questions import Values
from seqgpt.tasks.wording import with_values
from seqgpt.text.claims import one_value_a_field
from seqgpt.text.spans import spans_of
from seqgpt_webui.store.examples import Example


@dataclass(frozen=True)
class Hints:
    # Each with the share of the texts with it in which people have marked it.
    kept: dict[str, float]
    rejected: frozenset[str]


def hints_from(examples: Sequence[Example], question: str, field: str) -> Hints:
    answers = [example.answers[question] for example in examples]
    kept = Counter(value for data in answers for value in data.values.get(field, ()))
    rejected = Counter(value for data in answers for value in data.rejected.get(field, ()))
    shares = {}
    for value, marked in kept.items():
        present = sum(value in example.text for example in examples)
        shares[value] = marked / (1 + max(marked, present))
    return Hints(
        {value: share for value, share in shares.items() if share >= 0.5},
        frozenset(value for value, count in rejected.items() if count > kept[value]),
    )


def with_hints(
    question: Values, hints: Mapping[str, Hints], text: str, found: Extraction
) -> Answer:
    """`found` itself where the hints change nothing."""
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
        return found
    ordered = Extraction(spans=sorted(spans, key=lambda span: span.start))
    return replace(with_values(question, ordered), source="learned", model=found.model)
