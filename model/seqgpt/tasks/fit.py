"""Whether any label fits a text at all.

No one sign of that holds for every kind of label, so a logistic model weighs four. It was fitted to
google/flan-t5-base and the default encoder by `python -m benchmarks.fit`.
"""

from dataclasses import replace
from typing import Literal

from seqgpt.codebook.answers import Classification
from seqgpt.codebook.questions import Choice
from seqgpt.decoding.steps import Steps, log_odds, share_of, together
from seqgpt.tasks.likeness import Likeness
from seqgpt.tasks.plan import Plan, Reader, asking
from seqgpt.wording import messages

# Higher speaks for a fit.
Sign = Literal[
    "about",  # the model's log-odds that the text is about the best label
    "offered",  # its log-odds against "none of these", offered beside the best labels
    "closest",  # the encoder's cosine between the text and the closest label
    "vagueness",  # that between the labels and empty texts: "positive" is close to no subject
]
Signs = dict[Sign, float]

_WEIGHTS: Signs = {"about": 0.77, "offered": 0.27, "closest": 5.25, "vagueness": 9.88}
# A text with these signs is just at the default `none_below`. A missing sign counts as such.
_BORDERLINE: Signs = {"about": -0.96, "offered": 4.77, "closest": 0.19, "vagueness": 0.26}
# Here the encoder sees no relation at all, and a lower cosine says no more.
_UNRELATED_COSINE = 0.1
LABELS_OFFERED = 16


def checks_fit(question: Choice) -> bool:
    """Where several labels may apply, each has been checked by itself."""
    return bool(question.none) and not question.multi_label


def plan_fit(
    reader: Reader, question: Choice, text: str, likeness: Likeness | None, answer: Classification
) -> Plan | Classification:
    """Leads to the answer as it is, or with the label `none`."""
    if not answer.label:
        return answer
    if answer.model:  # the encoder has answered, since the model cannot read this
        return replace(answer, warnings=[*answer.warnings, messages.NONE_UNCHECKED()])
    winner, offered = answer.label, _offered(reader, question, answer)
    chooser = asking(reader, question.ask)
    prompts = (reader.format.fits("", winner)[0], chooser.format.classify("", offered))
    overhead = max(map(len, prompts))
    windows, tokens = reader.windows(text, overhead, reader.context_tokens)

    def signs_in(passage: str) -> Steps[Signs]:
        asks = [reader.format.weigh_yes(*reader.format.fits(passage, winner))]
        if offered:
            asks.append(_weigh_last(chooser, passage, offered))
        about, *declined = yield from together(asks)
        signs: Signs = {"about": log_odds(about)}
        if declined:
            signs["offered"] = -log_odds(declined[0])
        if likeness:
            signs["closest"] = max(_UNRELATED_COSINE, *likeness.cosines.values())
            signs["vagueness"] = likeness.vagueness
        return signs

    def kept_or_not(passages: list[Signs]) -> Classification:
        fit = max(map(probability_of_fit, passages))  # one passage that fits is enough
        if fit >= question.none_below:
            return answer
        return replace(answer, label=question.none, labels=[question.none], confidence=1 - fit)

    parts = [signs_in(window.text) for window in windows]
    return Plan(parts, kept_or_not, tokens + overhead * len(windows))


def probability_of_fit(signs: Signs) -> float:
    evidence = sum(_WEIGHTS[name] * (sign - _BORDERLINE[name]) for name, sign in signs.items())
    return share_of(log_odds(Choice.none_below) + evidence)


def _offered(reader: Reader, question: Choice, answer: Classification) -> tuple[str, ...]:
    """The best labels that take half a prompt at most, and the format's words for none of them."""
    no_label = reader.format.no_label
    if not no_label or no_label in map(str.casefold, question.labels):
        return ()
    best = list(answer.scores)[:LABELS_OFFERED]
    while len(best) > 1 and len(reader.format.classify("", best)) > reader.context_tokens // 2:
        best.pop()
    return (*(label for label in question.labels if label in best), no_label)


def _weigh_last(reader: Reader, text: str, labels: tuple[str, ...]) -> Steps[float]:
    prompt = reader.format.classify(text, labels)
    return (yield from reader.format.label_trie(labels).weigh(prompt))[labels[-1]]
