"""The makers' recipe, for comparison: free beam search, then parsing.

Beam search gives no probability for each label, so what the model named scores 1 and the rest 0.
Long text is still read in windows, where the makers' script would cut it.
"""

from collections.abc import Callable
from functools import partial

from seqgpt.codebook.answers import Classification
from seqgpt.codebook.questions import Choice, Values
from seqgpt.decoding.vocabulary import Tokens
from seqgpt.formats.base import names_in
from seqgpt.tasks.choice import decide, merge_windows
from seqgpt.tasks.plan import Plan, Reader, window_warnings
from seqgpt.tasks.values import (
    WINDOW_TOKENS,
    Fields,
    Findings,
    field_groups,
    merge_findings,
    typed_places,
)
from seqgpt.text.spans import Found, occurrences
from seqgpt.text.windows import Window
from seqgpt.wording import messages

Search = Callable[[Tokens], Tokens]


def plan_reference(reader: Reader, search: Search, question: Choice | Values, text: str) -> Plan:
    def answer(prompt: Tokens) -> str:
        return reader.vocabulary.decode(search(prompt)).strip()

    warnings = reader.check_readable(text)
    if isinstance(question, Choice):
        reader.check_names(question.labels)
        overhead = len(reader.format.classify("", question.labels))
        windows, tokens = reader.windows(text, overhead, reader.context_tokens)
        return Plan(
            [partial(answer, reader.format.classify(w.text, question.labels)) for w in windows],
            partial(_merge_labels, reader, question, windows, warnings + window_warnings(windows)),
            tokens + overhead * len(windows),
        )

    def read(window: Window, fields: Fields) -> Findings:
        written = answer(reader.format.extract(window.text, fields))
        values = reader.format.parse(written, fields)
        found = [Found(field, written[start:end], 1.0, window) for field, start, end in values]
        invented = [
            f.value for f in found if next(occurrences(text, f.value, window), None) is None
        ]
        return Findings(found, [messages.NOT_IN_TEXT(answer=value[:80]) for value in invented])

    reader.check_names(question.fields)
    groups, overhead = field_groups(reader, question)
    windows, tokens = reader.windows(text, overhead, WINDOW_TOKENS)
    return Plan(
        [partial(read, window, fields) for window in windows for fields in groups],
        lambda outputs: merge_findings(
            question,
            text,
            typed_places(question, text),
            outputs,
            warnings + window_warnings(windows),
            are_rivals=reader.format.asks_fields_apart,
        ),
        (tokens + overhead * len(windows)) * len(groups),
    )


def parse_labels(reader: Reader, answer: str, labels: tuple[str, ...]) -> list[str]:
    """The labels that a free answer names, in its order."""
    owners = {spelling: x for x in labels for spelling in reader.format.label_spellings(x)}
    owners |= {label: label for label in labels}
    return list(dict.fromkeys(owners[name[1]] for name in names_in(answer, owners)))


def _merge_labels(
    reader: Reader, question: Choice, windows: list[Window], warnings: list[str], answers: list[str]
) -> Classification:
    keep = None if question.multi_label else 1
    named = [parse_labels(reader, answer, question.labels)[:keep] for answer in answers]
    votes = [{label: float(label in labels) for label in question.labels} for labels in named]
    weights = merge_windows(question, windows, votes)
    if any(named):
        return decide(question, weights, warnings)
    return Classification(
        scores=weights, warnings=[*warnings, messages.NOT_A_LABEL(answer=answers[0][:80])]
    )
