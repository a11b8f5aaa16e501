"""Values from a remote model. One that is no piece of the text is dropped, with a note."""

import re
from dataclasses import replace

from seqgpt.codebook.answers import Extraction
from seqgpt.codebook.questions import Values
from seqgpt.decoding.calls import Calls
from seqgpt.decoding.logprobs import probability_of
from seqgpt.decoding.steps import together
from seqgpt.tasks.plan import Plan, window_warnings
from seqgpt.tasks.remote import RemoteReader, quoted
from seqgpt.tasks.values import Fields, Findings, merge_findings, typed_places
from seqgpt.text.places import Places
from seqgpt.text.spans import Found, anyhow_wrapped, occurrences
from seqgpt.text.tidy import Tidy
from seqgpt.text.windows import Window
from seqgpt.wording import messages

# Where all values were dropped, the model did not say that there are none.
_DROPPED = (messages.NOT_IN_TEXT, messages.NOT_OF_TYPE)


def plan_remote_values(reader: RemoteReader, question: Values, text: str) -> Plan:
    groups = reader.format.group_fields(question.fields)
    empty = (reader.format.extract("", question, group) for group in groups)
    longest = max(empty, key=lambda call: len(call.prompt.encode()))
    windows, tokens = reader.windows(text, longest, reader.format.window_tokens)
    types, typed = question.field_types, typed_places(question, text)
    warnings = window_warnings(windows)
    if question.absent_threshold is not None:
        warnings.append(messages.ABSENT_UNCHECKED())

    def read(window: Window, fields: Fields) -> Calls[Findings]:
        call = reader.format.extract(window.text, question, fields)
        said = yield from reader.ask(call)
        if (entries := reader.format.values_in(said.text, fields)) is None:
            return Findings([], [messages.NO_VALUES_READ(answer=quoted(said.text))])
        found: list[Found] = []
        notes: list[str] = []
        entries = [entry for entry in entries if entry.value.strip()]
        if invented := dict.fromkeys(entry.key for entry in entries if entry.key not in fields):
            notes.append(messages.NOT_FIELDS(names=quoted(", ".join(invented))))
        for field, value, start, end in (entry for entry in entries if entry.key in fields):
            given = Found(field, value, probability_of(said, start, end), window)
            placed = _as_in_text(text, given, typed.get(types[field]))
            found += placed
            if not placed:
                notes.append(_why_dropped(given, types[field]))
        if said.is_cut:
            notes.append(messages.ANSWER_CUT(limit=min(call.max_tokens, reader.answer_tokens)))
        return Findings(found, notes)

    def merge(outputs: list[list[Findings]]) -> Extraction:
        findings = [findings for part in outputs for findings in part]
        merged = merge_findings(question, text, typed, findings, warnings, are_rivals=False)
        doubts = (messages.NO_VALUES_READ, *(() if merged.spans else _DROPPED))
        is_unknown = any(doubt.matches(note) for doubt in doubts for note in merged.warnings)
        return replace(merged, scored=reader.has_scores and not is_unknown)

    parts = [together([read(window, fields) for fields in groups]) for window in windows]
    return Plan(parts, merge, tokens * len(groups))


def _as_in_text(text: str, given: Found, places: Places | None) -> list[Found]:
    """In the text's own spelling, where the model has changed its case or its white space."""

    def stands(found: Found) -> bool:
        if places:
            return bool(places.locate([found]))
        return next(occurrences(text, found.value, found.window), None) is not None

    tidy = replace(given, value=Tidy(given.value).text.strip())
    if stands(tidy):
        return [tidy]
    spellings = re.findall(anyhow_wrapped(tidy.value), given.window.text, re.IGNORECASE)
    return list(filter(stands, (replace(given, value=x) for x in dict.fromkeys(spellings))))


def _why_dropped(given: Found, kind: str) -> str:
    if kind != "text" and given.value in given.window.text:
        return messages.NOT_OF_TYPE(answer=quoted(given.value), field=given.field, type=kind)
    return messages.NOT_IN_TEXT(answer=quoted(given.value))
