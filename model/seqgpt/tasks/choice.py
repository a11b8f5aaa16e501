"""Classification: only the user's labels, with a probability for each."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from seqgpt.codebook.answers import Classification
from seqgpt.codebook.questions import Choice
from seqgpt.decoding.steps import Steps, together
from seqgpt.errors import InvalidInputError
from seqgpt.tasks.multi_label import weigh_each
from seqgpt.tasks.plan import Plan, Reader, window_warnings
from seqgpt.text.windows import Window
from seqgpt.wording import messages

Labels = tuple[str, ...]

_MULTI_LABEL_THRESHOLD = 0.5
# The labels may take this much of a prompt. The rest is for the text.
_LABEL_SHARE = 0.75


def plan_choice(reader: Reader, question: Choice, text: str) -> Plan:
    warnings = reader.check_readable(text)
    groups, overhead = label_groups(reader, question.labels)
    windows, tokens = reader.windows(text, overhead, reader.context_tokens)
    warnings += window_warnings(windows)
    if len(groups) > 1:
        warnings.append(messages.LABELS_IN_GROUPS(count=len(groups)))
    weigh = _weigh_several if question.multi_label else _weigh_one
    return Plan(
        [weigh(reader, window.text, question.labels) for window in windows],
        lambda outputs: decide(question, merge_windows(question, windows, outputs), warnings),
        tokens + overhead * len(windows) * len(groups),
    )


def merge_windows(
    question: Choice, windows: Sequence[Window], outputs: Sequence[Mapping[str, float]]
) -> dict[str, float]:
    """For one label, windows vote by their length. Of several, each may fit just one window."""
    if question.multi_label:
        return {label: max(scores[label] for scores in outputs) for label in question.labels}
    sizes = [len(window.text) for window in windows]
    return {
        label: sum(size * scores[label] for size, scores in zip(sizes, outputs, strict=True))
        / sum(sizes)
        for label in question.labels
    }


def decide(question: Choice, weights: Mapping[str, float], warnings: list[str]) -> Classification:
    ranked = sorted(weights.items(), key=lambda entry: -entry[1])
    scores = {label: min(1.0, weight) for label, weight in ranked}
    best, floor = ranked[0][0], question.min_confidence
    if question.multi_label:
        threshold = _MULTI_LABEL_THRESHOLD if floor is None else floor
        chosen = [x for x in scores if scores[x] >= threshold and x != question.none]
        if question.none and not chosen:
            chosen = [question.none]
        confidence = min(decisions(scores, chosen).values())
    else:
        chosen, confidence = [best] if scores[best] >= (floor or 0.0) else [], scores[best]
    if floor and not chosen:
        warnings = [*warnings, messages.BELOW_CONFIDENCE(limit=floor)]
    label = chosen[0] if chosen else None
    return Classification(
        label=label, labels=chosen, scores=scores, confidence=confidence, warnings=warnings
    )


def decisions(scores: Mapping[str, float], chosen: Sequence[str]) -> dict[str, float]:
    """Where several labels may apply, how sure it is that each was rightly chosen or left out."""
    return {label: score if label in chosen else 1 - score for label, score in scores.items()}


@lru_cache(maxsize=64)
def label_groups(reader: Reader, labels: Labels) -> tuple[list[Labels], int]:
    """The fewest groups of labels that each fit in a prompt, and the tokens that they may take."""
    return fitting_groups(
        labels, lambda group: len(reader.format.classify("", group)), reader.context_tokens
    )


def fitting_groups(
    labels: Labels, size_of: Callable[[Labels], int], context_tokens: int
) -> tuple[list[Labels], int]:
    """`size_of` gives the tokens of a prompt without its text."""
    limit, size = int(context_tokens * _LABEL_SHARE), size_of(labels)
    if size <= limit:
        return [labels], size
    for count in range(size // limit + 1, len(labels) // 2 + 1):
        groups = [labels[start::count] for start in range(count)]
        if all(size_of(group) <= limit for group in groups):
            return groups, limit
    raise InvalidInputError(messages.NO_ROOM_FOR_TEXT(limit=context_tokens))


def _weigh_one(reader: Reader, text: str, labels: Labels) -> Steps[dict[str, float]]:
    groups, _ = label_groups(reader, labels)
    results = yield from together(
        [
            reader.format.label_trie(group).weigh(reader.format.classify(text, group))
            for group in groups
        ]
    )
    if len(results) == 1:
        return results[0]
    winners = tuple(max(result, key=result.__getitem__) for result in results)
    return with_final(results, (yield from _weigh_one(reader, text, winners)))


def with_final(
    results: Sequence[Mapping[str, float]], final: Mapping[str, float]
) -> dict[str, float]:
    """The groups' winners have met in a final. Every other label keeps its odds against its own."""
    winners = [max(result, key=result.__getitem__) for result in results]
    weights = {
        label: final[winner] * weight / result[winner]
        for winner, result in zip(winners, results, strict=True)
        for label, weight in result.items()
    }
    total = sum(weights.values())
    return {label: weight / total for label, weight in weights.items()}


def _weigh_several(reader: Reader, text: str, labels: Labels) -> Steps[dict[str, float]]:
    groups, _ = label_groups(reader, labels)
    weights: dict[str, float] = {}
    for group in groups:
        weights |= yield from weigh_each(reader.format, text, group)
    if len(groups) > 1 and reader.format.label_separators:
        # A list names at least one label even in a group where none fits, so those compete again.
        named = tuple(label for label in labels if weights[label] >= _MULTI_LABEL_THRESHOLD)
        if 1 < len(named) < len(labels):
            weights |= yield from _weigh_several(reader, text, named)
    return weights
