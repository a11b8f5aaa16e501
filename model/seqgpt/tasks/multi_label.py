"""Several labels for one text: for each, the probability that it applies."""

from collections import defaultdict
from dataclasses import dataclass

from seqgpt.decoding.label_trie import STOP
from seqgpt.decoding.steps import Ask, Steps, softmax, together
from seqgpt.decoding.vocabulary import Tokens
from seqgpt.formats.base import PromptFormat

_BEAM = 4
_MIN_LIST_PROBABILITY = 0.02


@dataclass(frozen=True)
class _List:
    """An answer that has named some labels and goes on."""

    named: frozenset[str]
    answer: Tokens
    probability: float


def weigh_each(
    prompt_format: PromptFormat, text: str, labels: tuple[str, ...]
) -> Steps[dict[str, float]]:
    if not prompt_format.label_separators or len(labels) == 1:
        return (yield from _verify_each(prompt_format, text, labels))
    weights = yield from _weigh_lists(prompt_format, prompt_format.classify(text, labels), labels)
    # A list names a label even where none applies, so its likeliest one is checked.
    best = max(weights, key=weights.__getitem__)
    applies = yield from prompt_format.weigh_yes(*prompt_format.verify(text, best))
    return {label: min(weight, applies) for label, weight in weights.items()}


def _verify_each(
    prompt_format: PromptFormat, text: str, labels: tuple[str, ...]
) -> Steps[dict[str, float]]:
    checks = [prompt_format.weigh_yes(*prompt_format.verify(text, label)) for label in labels]
    return dict(zip(labels, (yield from together(checks)), strict=True))


def _weigh_lists(
    prompt_format: PromptFormat, prompt: Tokens, labels: tuple[str, ...]
) -> Steps[dict[str, float]]:
    """The probability that the model's list holds each label, summed over its likeliest lists."""
    vocabulary = prompt_format.vocabulary
    marks = [vocabulary.encode(mark) for mark in prompt_format.label_separators]
    separators = {mark[0]: mark for mark in marks}
    after_label = (*separators, *vocabulary.end_tokens)

    weights = dict.fromkeys(labels, 0.0)
    lists = [_List(frozenset(), (), 1.0)]
    while lists:
        choices = yield from together(
            [
                prompt_format.label_trie(_left(labels, start)).weigh(prompt, start.answer)
                for start in lists
            ]
        )
        longer = []
        for start, choice in zip(lists, choices, strict=True):
            choice.pop(STOP, None)
            for label, probability in choice.items():
                reach = start.probability * probability
                weights[label] += reach
                if len(choice) > 1 and reach >= _MIN_LIST_PROBABILITY / _BEAM:
                    answer = start.answer + vocabulary.encode(
                        prompt_format.label_spellings(label)[0]
                    )
                    longer.append(_List(start.named | {label}, answer, reach))
        if not (longer := _likeliest(longer)):
            break
        scores = yield [Ask(prompt, start.answer, after_label) for start in longer]
        going_on = [
            _List(start.named, start.answer + separators[token], start.probability * probability)
            for start, next_scores in zip(longer, scores, strict=True)
            for token, probability in softmax(next_scores).items()
            if token in separators
        ]
        lists = [start for start in going_on if start.probability >= _MIN_LIST_PROBABILITY]
    return {label: min(1.0, weight) for label, weight in weights.items()}


def _left(labels: tuple[str, ...], start: _List) -> tuple[str, ...]:
    left = tuple(label for label in labels if label not in start.named)
    return (*left, STOP) if start.named else left


def _likeliest(lists: list[_List]) -> list[_List]:
    """Merge the lists that name the same labels, and let the best few stand for them all."""
    by_labels = defaultdict(list)
    for start in sorted(lists, key=lambda start: -start.probability):
        by_labels[start.named].append(start)
    merged = [(sum(s.probability for s in same), same[0]) for same in by_labels.values()]
    best = sorted(merged, key=lambda entry: -entry[0])[:_BEAM]
    total, kept = sum(p for p, _ in merged), sum(p for p, _ in best)
    return [_List(start.named, start.answer, p * total / kept) for p, start in best]
