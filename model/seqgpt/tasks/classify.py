"""Classification: always one of the user's labels, with a probability for each."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from seqgpt import messages
from seqgpt.errors import InvalidInputError
from seqgpt.requests import Classify
from seqgpt.results import Classification
from seqgpt.tasks.label_trie import label_trie
from seqgpt.tasks.multi_label import weigh_each
from seqgpt.tasks.steps import Plan, Reader, Steps, together, window_warnings
from seqgpt.text.windows import Window

Labels = tuple[str, ...]

_MULTI_LABEL_THRESHOLD = 0.5
# The labels may take this much of a prompt. The rest is for the text.
_LABEL_SHARE = 0.75


def plan_classify(reader: Reader, task: Classify, text: str) -> Plan:
    warnings = reader.check_readable(text)
    heats, overhead = label_heats(reader, task.labels)
    windows, tokens = reader.windows(text, overhead, reader.context_tokens)
    warnings += window_warnings(windows)
    if len(heats) > 1:
        warnings.append(messages.LABELS_IN_HEATS(count=len(heats)))
    weigh = _weigh_several if task.multi_label else _weigh_one
    return Plan(
        [weigh(reader, window.text, task.labels) for window in windows],
        lambda outputs: decide(task, merge_windows(task, windows, outputs), warnings),
        tokens + overhead * len(windows) * len(heats),
    )


def merge_windows(
    task: Classify, windows: Sequence[Window], outputs: Sequence[Mapping[str, float]]
) -> dict[str, float]:
    """For one label, windows vote by their length. Of several, each may fit just one window."""
    if task.multi_label:
        return {label: max(scores[label] for scores in outputs) for label in task.labels}
    sizes = [len(window.text) for window in windows]
    return {
        label: sum(size * scores[label] for size, scores in zip(sizes, outputs, strict=True))
        / sum(sizes)
        for label in task.labels
    }


def decide(task: Classify, weights: Mapping[str, float], warnings: list[str]) -> Classification:
    ranked = sorted(weights.items(), key=lambda entry: -entry[1])
    scores = {label: min(1.0, weight) for label, weight in ranked}
    best, floor = ranked[0][0], task.min_confidence
    chosen = [best] if scores[best] >= (floor or 0.0) else []
    if task.multi_label:
        threshold = floor or _MULTI_LABEL_THRESHOLD
        chosen = [label for label, score in scores.items() if score >= threshold] or chosen
    if not chosen:
        warnings = [*warnings, messages.BELOW_CONFIDENCE(limit=floor)]
    return Classification(
        label=chosen[0] if chosen else None, labels=chosen, scores=scores, warnings=warnings
    )


@lru_cache(maxsize=64)
def label_heats(reader: Reader, labels: Labels) -> tuple[list[Labels], int]:
    """The fewest groups of labels that each fit in a prompt, and the tokens that they may take."""
    limit = int(reader.context_tokens * _LABEL_SHARE)
    size = len(reader.format.classify("", labels))
    if size <= limit:
        return [labels], size
    for count in range(size // limit + 1, len(labels) // 2 + 1):
        heats = [labels[start::count] for start in range(count)]
        if all(len(reader.format.classify("", heat)) <= limit for heat in heats):
            return heats, limit
    raise InvalidInputError(messages.NO_ROOM_FOR_TEXT(limit=reader.context_tokens))


def _weigh_one(reader: Reader, text: str, labels: Labels) -> Steps[dict[str, float]]:
    heats, _ = label_heats(reader, labels)
    results = yield from together(
        [
            label_trie(reader.format, heat).weigh(reader.format.classify(text, heat))
            for heat in heats
        ]
    )
    if len(results) == 1:
        return results[0]
    # The winners meet in a final, and every other label keeps its odds against its own winner.
    winners = tuple(max(result, key=result.__getitem__) for result in results)
    final = yield from _weigh_one(reader, text, winners)
    weights = {
        label: final[winner] * weight / result[winner]
        for winner, result in zip(winners, results, strict=True)
        for label, weight in result.items()
    }
    total = sum(weights.values())
    return {label: weight / total for label, weight in weights.items()}


def _weigh_several(reader: Reader, text: str, labels: Labels) -> Steps[dict[str, float]]:
    heats, _ = label_heats(reader, labels)
    weights: dict[str, float] = {}
    for heat in heats:
        weights |= yield from weigh_each(reader.format, text, heat)
    if len(heats) > 1 and reader.format.label_separators:
        # A list names at least one label even in a group where none fits, so those compete again.
        named = tuple(label for label in labels if weights[label] >= _MULTI_LABEL_THRESHOLD)
        if 1 < len(named) < len(labels):
            weights |= yield from _weigh_several(reader, text, named)
    return weights
