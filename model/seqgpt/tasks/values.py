"""Extraction: every value is a piece of the text, because no other token is ever offered."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate

from seqgpt.codebook.answers import Extraction, weight
from seqgpt.codebook.limits import DEFAULT_NEW_TOKENS
from seqgpt.codebook.names import is_question
from seqgpt.codebook.questions import Values
from seqgpt.decoding.grammar import FINISH, Copy, Fixed, Grammar, Match, Readings
from seqgpt.decoding.steps import Ask, Steps, softmax, together
from seqgpt.decoding.vocabulary import END, Tokens
from seqgpt.tasks.plan import Plan, Reader, window_warnings
from seqgpt.text.claims import one_field_a_value, one_value_a_field
from seqgpt.text.lists import figure_type, listed_with, may_list_names
from seqgpt.text.places import Places
from seqgpt.text.spans import Found, locate, occurrences
from seqgpt.text.windows import Window
from seqgpt.values.types import ValueType
from seqgpt.wording import messages

Fields = tuple[str, ...]

# Smaller than a prompt allows, so that a window's values fit in one answer.
WINDOW_TOKENS = 384
_MAX_FIXED_DRAFT_TOKENS = 24
_MAX_ROUNDS = 8
# A further value that is less sure than this ends the search. Chosen on benchmarks/dev_set.py.
_FURTHER_SCORE = 0.15


@dataclass(frozen=True)
class Findings:
    found: list[Found]
    warnings: list[str]


def plan_values(reader: Reader, question: Values, text: str, *, has_several: bool = False) -> Plan:
    """With `has_several` the values begin records, so more are sought whatever they look like."""
    warnings = reader.check_readable(text)
    groups, overhead = field_groups(reader, question)
    types = question.field_types
    windows, tokens = reader.windows(text, overhead, WINDOW_TOKENS)
    warnings += window_warnings(windows)
    threshold = question.absent_threshold
    if threshold is None:
        threshold = reader.format.absent_needs

    typed = typed_places(question, text)

    def read_fields(window: Window, anywhere: Match, fields: Fields) -> Steps[Findings]:
        first = yield from _read_group(reader, window, anywhere, fields, threshold)
        if not (reader.format.asks_fields_apart and first.found):
            return first
        (found,) = first.found
        further = yield from _further(reader, question, found, threshold, has_several=has_several)
        return Findings([found, *further], first.warnings)

    def read_window(window: Window) -> Steps[list[Findings]]:
        any_words, tasks = Match.anywhere_in(text, window, None), []
        for fields in groups:
            places = typed.get(types[fields[0]])
            anywhere = _match(text, window, places, fields) if places else any_words
            if anywhere.children:
                tasks.append(read_fields(window, anywhere, fields))
        return (yield from together(tasks))

    def merge(outputs: list[list[Findings]]) -> Extraction:
        findings = [findings for part in outputs for findings in part]
        are_rivals = reader.format.asks_fields_apart
        return merge_findings(question, text, typed, findings, warnings, are_rivals=are_rivals)

    prompt_tokens = tokens + overhead * len(windows) * len(groups)
    return Plan([read_window(window) for window in windows], merge, prompt_tokens)


@lru_cache(maxsize=64)
def field_groups(reader: Reader, question: Values) -> tuple[list[Fields], int]:
    """The fields of each prompt, and the most tokens that a prompt takes without its text."""
    types = question.field_types
    alike = ([f for f in types if types[f] == kind] for kind in dict.fromkeys(types.values()))
    groups = [group for fields in alike for group in reader.format.group_fields(fields)]
    return groups, max(len(reader.format.extract("", group)) for group in groups)


def typed_places(question: Values, text: str) -> dict[ValueType, Places]:
    return {kind: Places(kind, text, question.locale) for kind in set(question.types) - {"text"}}


def merge_findings(
    question: Values,
    text: str,
    typed: dict[ValueType, Places],
    findings: Sequence[Findings],
    warnings: list[str],
    *,
    are_rivals: bool,
) -> Extraction:
    """Fields `are_rivals` for a value where each was asked for without the others."""
    types, found = question.field_types, [item for part in findings for item in part.found]
    spans = locate(text, (item for item in found if types[item.field] == "text"))
    for kind, places in typed.items():
        spans += places.locate(item for item in found if types[item.field] == kind)
    spans.sort(key=lambda span: (span.start, -span.end))
    if are_rivals:
        spans = one_field_a_value(text, spans)
    spans = one_value_a_field(text, spans, question.single_fields)
    noted = [*warnings, *(warning for part in findings for warning in part.warnings)]
    return Extraction(spans=spans, warnings=list(dict.fromkeys(noted)))


def _match(text: str, window: Window, places: Places | None, fields: Fields) -> Match:
    return Match.anywhere_in(text, window, places.stretches(window, fields) if places else None)


def _further(
    reader: Reader,
    question: Values,
    first: Found,
    absent_threshold: float | None,
    *,
    has_several: bool,
) -> Steps[list[Found]]:
    """More values of a field, for a model that gives one.

    Asked again, it names any other figure, and any other line of a form, as surely as a real
    value. So it is asked again only for names in running text.
    """
    if first.field in question.single_fields:
        return []
    if not has_several:
        if is_question(first.field):
            return []
        kind = question.field_types[first.field]
        if figure := (figure_type(first.value, question.locale) if kind == "text" else kind):
            return listed_with(first, figure, question.locale)
        if not may_list_names(first.window.text):
            return []
    return (yield from _ask_again(reader, question, first, absent_threshold))


def _ask_again(
    reader: Reader, question: Values, first: Found, absent_threshold: float | None
) -> Steps[list[Found]]:
    """Take each value out of the text, and ask about what is left."""
    kind, shape = question.field_types[first.field], _shape(first.value)
    found, rest = [first], first.window
    while len(found) < _MAX_ROUNDS and weight(found[-1].score) >= _FURTHER_SCORE:
        rest = _without(rest.text, found[-1].value)
        places = None if kind == "text" else Places(kind, rest.text, question.locale)
        anywhere = _match(rest.text, rest, places, (first.field,))
        if shape not in map(_shape, rest.text.split()) or not anywhere.children:
            break
        asked = yield from _read_group(reader, rest, anywhere, (first.field,), absent_threshold)
        more = next(iter(asked.found), None)
        if not more or weight(more.score) < _FURTHER_SCORE or _shape(more.value) != shape:
            break
        found.append(replace(more, window=first.window))
    return found[1:]


def _without(text: str, value: str) -> Window:
    for at in reversed(list(occurrences(text, value, Window(0, text)))):
        text = text[:at] + text[at + len(value) :]
    return Window(0, text)


def _shape(value: str) -> str:
    """Left without a real value, a model picks any word or mark. Real ones begin alike."""
    return unicodedata.category(value[0])


def _read_group(
    reader: Reader, window: Window, anywhere: Match, fields: Fields, absent_threshold: float | None
) -> Steps[Findings]:
    grammar = Grammar(reader.format.answer_rules(fields, anywhere), reader.vocabulary)
    prompt = reader.format.extract(window.text, fields)
    tokens, probabilities, is_cut = yield from decode(reader, grammar, prompt, absent_threshold)

    spellings = [reader.vocabulary.spell([token]) for token in tokens]
    answer = b"".join(spellings).removesuffix(END).decode(errors="ignore")
    ends = list(accumulate(map(len, spellings)))
    found = []
    for field, start, end in reader.format.parse(answer, fields):
        if is_cut and not answer[end:].strip(" "):
            continue
        # The score covers the value's own tokens and the one that closes it.
        first, last = len(answer[:start].encode()), len(answer[:end].encode())
        score = math.prod(
            probability
            for spelling, token_end, probability in zip(spellings, ends, probabilities, strict=True)
            if token_end > first and token_end - len(spelling) <= last
        )
        found.append(Found(field, answer[start:end], score, window))
    return Findings(found, [messages.ANSWER_CUT(limit=DEFAULT_NEW_TOKENS)] if is_cut else [])


def decode(
    reader: Reader, grammar: Grammar, prompt: Tokens, absent_threshold: float | None
) -> Steps[tuple[Tokens, list[float], bool]]:
    """Greedy decoding among the allowed tokens: the answer, its probabilities, whether it was cut.

    Each pass also feeds a draft of what will probably follow. A drafted token counts only when the
    model picks it too, so drafts change the number of passes and never the answer.
    """
    answer: Tokens = ()
    probabilities: list[float] = []
    state = grammar.start
    while not _is_over(state) and len(answer) < DEFAULT_NEW_TOKENS:
        asks = [Ask(prompt, answer, grammar.allowed(state))]
        if not asks[0].candidates:  # the text goes on with a character that the model cannot write
            break
        ahead = state
        for token in _draft(reader, grammar, state):
            ahead = grammar.after(ahead, token)
            if _is_over(ahead) or not (allowed := grammar.allowed(ahead)):
                break
            asks.append(Ask(prompt, (*asks[-1].answer, token), allowed))

        for ask, scores in zip(asks, (yield asks), strict=True):
            if ask.answer != answer or len(answer) == DEFAULT_NEW_TOKENS:
                break
            choices = softmax(scores)
            token = _choose(reader, grammar, state, choices, absent_threshold)
            answer, state = (*answer, token), grammar.after(state, token)
            probabilities.append(choices[token])
    return answer, probabilities, not _is_over(state) and len(answer) == DEFAULT_NEW_TOKENS


def _choose(
    reader: Reader,
    grammar: Grammar,
    state: Readings,
    choices: dict[int, float],
    absent_threshold: float | None,
) -> int:
    """The likeliest token. Where a field could be given up, the threshold decides."""
    if absent_threshold is not None and (absent := _declining(reader, grammar, state)):
        declining = {token: p for token, p in choices.items() if token in absent}
        others = {token: p for token, p in choices.items() if token not in absent}
        choices = (declining if sum(declining.values()) >= absent_threshold else others) or choices
    return max(choices, key=choices.__getitem__)


def _declining(reader: Reader, grammar: Grammar, state: Readings) -> set[int]:
    """The tokens that say that a field has no value, or end the answer without its line."""
    vocabulary, word = reader.vocabulary, reader.format.absent.encode()
    tokens: set[int] = set()
    if any(isinstance(node, Fixed) and node.begins_a_field for node in state):
        tokens.update(vocabulary.end_tokens)
    if any(isinstance(node, Copy) and node.match.is_empty for node in state):
        for token in vocabulary.beginnings(word) + vocabulary.beginnings(b" " + word):
            following = grammar.after(state, token)
            if following and not any(isinstance(node, Copy) for node in following):
                tokens.add(token)
    return tokens


def _is_over(state: Readings) -> bool:
    return all(node == FINISH for node in state)


def _draft(reader: Reader, grammar: Grammar, state: Readings) -> Tokens:
    """A value that has begun goes on as the text does; after it comes the next field's name."""
    if not reader.draft_tokens:
        return ()
    draft: Tokens = ()
    node = state[0]
    if isinstance(node, Copy) and not node.match.is_empty:
        draft = reader.vocabulary.likely_tokens(node.match.rest_of_clause())
        if len(draft) >= reader.draft_tokens:
            return draft[: reader.draft_tokens]
        node = grammar.expand(node.then)[0]
    while isinstance(node, Fixed) and node != FINISH:
        draft += reader.vocabulary.likely_tokens(node.data)
        node = next(iter(grammar.expand(node.then)), FINISH)
    return draft[:_MAX_FIXED_DRAFT_TOKENS]
