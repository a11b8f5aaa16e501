"""Labels from a remote model. Without log-probabilities they have no scores and no confidence."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from seqgpt.codebook.answers import Classification
from seqgpt.codebook.questions import Choice, YesNo
from seqgpt.decoding.calls import Calls
from seqgpt.decoding.steps import together
from seqgpt.formats.loose_json import entries
from seqgpt.formats.remote import meant
from seqgpt.formats.remote_chat import ChatFormat
from seqgpt.formats.remote_seqgpt import RemoteSeqGPTFormat
from seqgpt.tasks.choice import Labels, decide, fitting_groups, merge_windows, with_final
from seqgpt.tasks.fit import LABELS_OFFERED
from seqgpt.tasks.plan import Plan, Weighed, window_warnings
from seqgpt.tasks.remote import RemoteReader, no_option, quoted, weighed
from seqgpt.text.windows import Window
from seqgpt.wording import messages

# An answer has a line for each.
_LABELS_TICKED_AT_ONCE = 12
_TICKS = {"yes": "yes", "no": "no", "true": "yes", "false": "no"}


def plan_remote_choice(reader: RemoteReader, question: Choice, text: str) -> Plan:
    groups = _groups(reader, question.labels, question.ask)
    empty = (reader.format.classify("", group, question.ask).call for group in groups)
    windows, tokens = reader.windows(text, max(empty, key=lambda call: len(call.prompt.encode())))
    notes = window_warnings(windows)
    if len(groups) > 1:
        notes.append(messages.LABELS_IN_GROUPS(count=len(groups)))
    weigh = _weigh_several if question.multi_label else _weigh_one

    def merge(outputs: list[Weighed]) -> Classification:
        return _decided(question, _of_windows(question, windows, outputs), notes)

    parts = [weigh(reader, window.text, question.labels, question.ask) for window in windows]
    return Plan(parts, merge, tokens * len(groups))


def plan_remote_yes_no(reader: RemoteReader, question: YesNo, text: str) -> Plan:
    windows, tokens = reader.windows(text, reader.format.yes_or_no("", question.ask).call)

    def merge(outputs: list[Weighed]) -> Classification:
        # One passage that says so is enough.
        surest = max(outputs, key=lambda output: output.shares.get("yes", -1))
        return _decided(question, Weighed.of(surest.shares, outputs), window_warnings(windows))

    parts = [reader.choose(reader.format.yes_or_no(w.text, question.ask)) for w in windows]
    return Plan(parts, merge, tokens)


def plan_remote_fit(
    reader: RemoteReader, question: Choice, text: str, answer: Classification
) -> Plan | Classification:
    """Leads to the answer as it is, or with the label `none`."""
    if not answer.label:
        return answer
    best = tuple(dict.fromkeys([answer.label, *answer.scores, *question.labels]))[:LABELS_OFFERED]
    offered = _groups(reader, best, question.ask)[0]
    windows, tokens = reader.windows(text, reader.format.fits("", offered, question.ask).call)

    def kept_or_not(outputs: list[Weighed]) -> Classification:
        fits = [1 - output.shares[""] for output in outputs if output.shares]
        if fits and max(fits) >= question.none_below:  # one passage that fits is enough
            return answer
        if len(fits) < len(outputs):
            return replace(answer, warnings=[*answer.warnings, messages.NONE_UNCHECKED()])
        none = replace(answer, label=question.none, labels=[question.none])
        if not answer.scores:  # which would have named it
            none = replace(none, warnings=[*none.warnings, messages.CLOSEST(label=answer.label)])
        if all(output.is_scored for output in outputs):
            return replace(none, confidence=1 - max(fits))
        return replace(none, scores={}, confidence=None)

    parts = [reader.choose(reader.format.fits(w.text, offered, question.ask)) for w in windows]
    return Plan(parts, kept_or_not, tokens)


def _decided(question: Choice, weights: Weighed, notes: list[str]) -> Classification:
    notes = [*notes, *weights.notes]
    if not weights.shares:
        return Classification(warnings=notes)
    if weights.is_scored:
        return decide(question, weights.shares, notes)
    if question.min_confidence:
        notes.append(messages.CONFIDENCE_UNCHECKED())
    voted = decide(replace(question, min_confidence=None), weights.shares, notes)
    return replace(voted, scores={}, confidence=None)


def _of_windows(question: Choice, windows: Sequence[Window], outputs: list[Weighed]) -> Weighed:
    answered = [pair for pair in zip(windows, outputs, strict=True) if pair[1].shares]
    if not answered:
        return Weighed.of({}, outputs)
    shares = [dict.fromkeys(question.labels, 0.0) | output.shares for _, output in answered]
    return Weighed.of(merge_windows(question, [w for w, _ in answered], shares), outputs)


@lru_cache(maxsize=64)
def _groups(reader: RemoteReader, labels: Labels, ask: str) -> list[Labels]:
    def size(group: Labels) -> int:
        return reader.format.count_tokens(reader.format.classify("", group, ask).call.prompt)

    return fitting_groups(labels, size, reader.context_tokens)[0]


def _weigh_one(reader: RemoteReader, text: str, labels: Labels, ask: str) -> Calls[Weighed]:
    asked = (reader.format.classify(text, group, ask) for group in _groups(reader, labels, ask))
    results = yield from together(list(map(reader.choose, asked)))
    answered = [result.shares for result in results if result.shares]
    if len(answered) < 2:
        return Weighed.of(answered[0] if answered else {}, results)
    winners = tuple(max(shares, key=shares.__getitem__) for shares in answered)
    final = yield from _weigh_one(reader, text, winners, ask)
    shares = final.shares and with_final(answered, dict.fromkeys(winners, 0.0) | final.shares)
    return Weighed.of(shares, [*results, final])


def _weigh_several(reader: RemoteReader, text: str, labels: Labels, ask: str) -> Calls[Weighed]:
    asked: list[Calls[Weighed]] = []
    for group in _groups(reader, labels, ask):
        if isinstance(reader.format, RemoteSeqGPTFormat):
            asked.append(_weigh_list(reader, reader.format, text, group, ask))
        elif isinstance(reader.format, ChatFormat):
            for start in range(0, len(group), _LABELS_TICKED_AT_ONCE):
                some = group[start : start + _LABELS_TICKED_AT_ONCE]
                asked.append(_weigh_ticks(reader, reader.format, text, some, ask))
    results = yield from together(asked)
    return Weighed.of({x: p for result in results for x, p in result.shares.items()}, results)


def _weigh_ticks(
    reader: RemoteReader, prompts: ChatFormat, text: str, labels: Labels, ask: str
) -> Calls[Weighed]:
    said = yield from reader.ask(prompts.tick(text, labels, ask))
    ticks: dict[str, Weighed] = {}
    notes = []
    for entry in entries(said.text):
        label, tick = meant(entry.key, labels), _TICKS.get(entry.value.casefold())
        if label and tick:
            ticks[label] = weighed(said, entry._replace(value=tick), _TICKS)
        elif tick == "yes":
            notes.append(messages.NOT_A_LABEL(answer=quoted(entry.key)))
    if not ticks:
        return no_option(said.text)
    if missing := [label for label in labels if label not in ticks]:
        notes.append(messages.LABELS_PASSED_OVER(labels=quoted(", ".join(missing))))
    is_scored = not missing and all(tick.is_scored for tick in ticks.values())
    return Weighed({label: tick.shares["yes"] for label, tick in ticks.items()}, is_scored, notes)


def _weigh_list(
    reader: RemoteReader, prompts: RemoteSeqGPTFormat, text: str, labels: Labels, ask: str
) -> Calls[Weighed]:
    """A label has a chance at each place of the list."""
    call, options = prompts.listing(text, labels, ask)
    said = yield from reader.ask(call)
    if not (named := prompts.options_in(said.text, list(options))):
        return no_option(said.text)
    places = [weighed(said, entry, options) for entry in named]
    shares = {x: 1 - math.prod(1 - place.shares.get(x, 0) for place in places) for x in labels}
    # A list names a label even where none applies, so its first one is checked.
    check = yield from reader.choose(prompts.fits(text, [options[named[0].value]], ask))
    if check.shares:
        shares = {label: min(share, 1 - check.shares[""]) for label, share in shares.items()}
    return Weighed.of(shares, [*places, check])
