"""Extraction: every value is a piece of the text, because no other token is ever offered."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate

from seqgpt.codebook.answers import Extraction
from seqgpt.codebook.limits import DEFAULT_NEW_TOKENS
from seqgpt.codebook.questions import Values
from seqgpt.codebook.value_types import ValueType, stretches
from seqgpt.decoding.grammar import FINISH, Copy, Fixed, Grammar, Match, Readings
from seqgpt.decoding.steps import Ask, Steps, softmax, together
from seqgpt.decoding.vocabulary import END, Tokens
from seqgpt.tasks.plan import Plan, Reader, window_warnings
from seqgpt.text.spans import Found, locate, one_field_a_value
from seqgpt.text.windows import Window
from seqgpt.wording import messages

Fields = tuple[str, ...]

# Smaller than a prompt allows, so that a window's values fit in one answer.
WINDOW_TOKENS = 384
_MAX_FIXED_DRAFT_TOKENS = 24
_CLAUSE_END = re.compile(r"(\n|[.;!?,] (?:and |but |while )?| (?:and|but|while) )")


@dataclass(frozen=True)
class Findings:
    found: list[Found]
    warnings: list[str]


def plan_values(reader: Reader, question: Values, text: str, *, asks_again: bool = False) -> Plan:
    """`asks_again` gets more from a model that finds one value a field."""
    warnings = reader.check_readable(text)
    groups, overhead = field_groups(reader, question)
    types = question.field_types
    windows, tokens = reader.windows(text, overhead, WINDOW_TOKENS)
    warnings += window_warnings(windows)
    threshold = question.absent_threshold
    if threshold is None:
        threshold = reader.format.absent_needs

    def read_window(window: Window) -> Steps[list[Findings]]:
        places = {kind: _places(text, window, kind) for kind in set(types.values())}
        tasks = [
            _read_in_rounds(reader, window, types[fields[0]], fields, threshold)
            if asks_again and reader.format.asks_fields_apart
            else _read_group(reader, window, anywhere, fields, threshold)
            for fields in groups
            if (anywhere := places[types[fields[0]]]).children
        ]
        return (yield from together(tasks))

    def merge(outputs: list[list[Findings]]) -> Extraction:
        result = merge_findings(text, [findings for part in outputs for findings in part], warnings)
        is_exclusive = reader.format.asks_fields_apart
        return replace(result, spans=one_field_a_value(result.spans)) if is_exclusive else result

    prompt_tokens = tokens + overhead * len(windows) * len(groups)
    return Plan([read_window(window) for window in windows], merge, prompt_tokens)


@lru_cache(maxsize=64)
def field_groups(reader: Reader, question: Values) -> tuple[list[Fields], int]:
    """The fields of each prompt, and the most tokens that a prompt takes without its text."""
    types = question.field_types
    alike = ([f for f in types if types[f] == kind] for kind in dict.fromkeys(types.values()))
    groups = [group for fields in alike for group in reader.format.group_fields(fields)]
    return groups, max(len(reader.format.extract("", group)) for group in groups)


def merge_findings(text: str, findings: Sequence[Findings], warnings: list[str]) -> Extraction:
    spans = locate(text, (item for part in findings for item in part.found))
    noted = [*warnings, *(warning for part in findings for warning in part.warnings)]
    return Extraction(spans=spans, warnings=list(dict.fromkeys(noted)))


def _places(text: str, window: Window, kind: ValueType) -> Match:
    return Match.anywhere_in(text, window, None if kind == "text" else stretches(kind, window.text))


def _read_in_rounds(
    reader: Reader, window: Window, kind: ValueType, fields: Fields, absent_threshold: float | None
) -> Steps[Findings]:
    """After each value, ask about what lies before its clause and after it."""
    if not (anywhere := _places(window.text, Window(0, window.text), kind)).children:
        return Findings([], [])
    findings = yield from _read_group(reader, window, anywhere, fields, absent_threshold)
    for value in [found.value for found in findings.found]:
        clauses = _CLAUSE_END.split(window.text)
        at = next((n for n in range(0, len(clauses), 2) if value in clauses[n]), None)
        for rest in () if at is None else (clauses[: max(0, at - 1)], clauses[at + 2 :]):
            if any(map(str.isalnum, left := "".join(rest))):
                piece = Window(0, left)
                more = yield from _read_in_rounds(reader, piece, kind, fields, absent_threshold)
                found = [replace(own, window=window) for own in more.found]
                findings = Findings(findings.found + found, findings.warnings + more.warnings)
    return findings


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
    """The likeliest token. Where a value could begin, the threshold decides whether one does."""
    if absent_threshold is not None and any(
        isinstance(n, Copy) and n.match.is_empty for n in state
    ):
        word = reader.format.absent.encode()
        declining = {
            token: choices[token]
            for token in reader.vocabulary.beginnings(word)
            + reader.vocabulary.beginnings(b" " + word)
            if token in choices
            and not any(isinstance(n, Copy) for n in grammar.after(state, token))
        }
        others = {token: p for token, p in choices.items() if token not in declining}
        choices = (declining if sum(declining.values()) >= absent_threshold else others) or choices
    return max(choices, key=choices.__getitem__)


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
