"""SeqGPT's own format. The wording is the makers', for English text too; any change harms it."""

import re
from collections.abc import Sequence
from itertools import combinations

from seqgpt.codebook.answers import POLARITIES
from seqgpt.codebook.limits import MAX_LABEL_CHARS
from seqgpt.codebook.names import is_question
from seqgpt.decoding.grammar import FINISH, START, Copy, Fixed, Match, Node, Rules
from seqgpt.decoding.vocabulary import Tokens, Vocabulary
from seqgpt.formats.base import FieldWording, PromptFormat, Value, trimmed
from seqgpt.text.words import is_unspaced

GEN = "[GEN]"
_ABSENT = "None"
_FIELDS_A_PROMPT = 6  # the makers' advice: recall falls with more


class SeqGPTWording(FieldWording):
    """What needs no tokenizer, and so holds on a server too."""

    absent = _ABSENT

    def about(self, field: str, first_field: str, value: str) -> str:
        if event := re.fullmatch("(.+?)(?: event|事件)", first_field):
            return f"事件{event[1]}的{field}"[:MAX_LABEL_CHARS]
        return super().about(field, first_field, value)

    def label_spellings(self, label: str) -> list[str]:
        return [_as_one(label), label]

    def group_fields(self, fields: Sequence[str]) -> list[tuple[str, ...]]:
        # A question may get its bare answer, which can be told apart only when it is asked alone.
        questions = [field for field in fields if is_question(field)]
        names = [field for field in fields if field not in questions]
        starts = range(0, len(names), _FIELDS_A_PROMPT)
        groups = [tuple(names[start : start + _FIELDS_A_PROMPT]) for start in starts]
        return groups + [(question,) for question in questions]

    def parse(self, answer: str, fields: Sequence[str]) -> list[Value]:
        # Longest name first, because one field may begin with another and a colon.
        meant = dict(zip(_headings(fields), fields, strict=True))
        names = "|".join(map(re.escape, sorted(meant, key=len, reverse=True)))
        heading = re.compile(f" *({names})[:：]")
        values = []
        for line in re.finditer("[^\n]+", answer):
            if named := heading.match(answer, *line.span()):
                field, start = meant[named[1]], named.end()
            elif len(fields) == 1:
                field, start = fields[0], line.start()
            else:
                continue
            for cell in re.compile("[^\t]+").finditer(answer, start, line.end()):
                values += trimmed(field, answer, *cell.span(), _ABSENT)
        return values


class SeqGPTFormat(SeqGPTWording, PromptFormat):
    default_context_tokens = 1024
    # The makers do not say which of these the model uses.
    label_separators = ("\t", "\n", "，", ",", ";")

    def __init__(self, vocabulary: Vocabulary, gen_token: int) -> None:
        super().__init__(vocabulary)
        self._gen_token = gen_token
        self._opening, _ = vocabulary.frame()

    def free(self, prompt: str) -> Tokens:
        """Only a `[GEN]` at the very end is the control token."""
        if not prompt.rstrip().endswith(GEN):
            return self._opening + self.vocabulary.encode(prompt)
        body = prompt.rstrip().removesuffix(GEN)
        if self.vocabulary.swallows_space(self._gen_token):
            body = body.rstrip()
        return (*self._opening, *self.vocabulary.encode(body), self._gen_token)

    def classify(self, text: str, labels: Sequence[str]) -> Tokens:
        return self.free(classify_prompt(text, labels, self.ask))

    def verify(self, text: str, label: str) -> tuple[Tokens, tuple[str, str]]:
        answers = verify_answers(label)
        return self.classify(text, answers), answers

    def yes_or_no(self, text: str, ask: str) -> tuple[Tokens, tuple[str, str]]:
        pair, answers = yes_or_no_wording(text, ask)
        return self.classify(pair, answers), answers

    def sentiment(self, text: str, label: str) -> tuple[Tokens, tuple[str, ...]]:
        ask, answers = sentiment_wording(label)
        return self.asking(ask).classify(text, answers), answers

    def extract(self, text: str, fields: Sequence[str]) -> Tokens:
        return self.free(extract_prompt(text, fields))

    def answer_rules(self, fields: Sequence[str], text: Match) -> Rules:
        """`field: value⇥value` or `field: None`, a line each, in any order or left out."""
        headings = [f"{heading}:".encode() for heading in _headings(fields)]
        every = tuple(range(len(fields)))
        # A rule is named for the fields that have had no line yet.
        rules: dict[str, list[Node | str]] = {START: [f"line {every}"]}
        if len(fields) == 1:
            rules[START].append("colon ()")
        for left in (left for size in range(len(every) + 1) for left in combinations(every, size)):
            lines = [
                Fixed(headings[n], f"colon {tuple(m for m in left if m != n)}", begins_a_field=True)
                for n in left
            ]
            rules |= {
                f"line {left}": [*lines, FINISH],
                f"colon {left}": [Fixed(b" ", f"values {left}"), f"values {left}"],
                f"values {left}": [f"value {left}", Fixed(_ABSENT.encode(), f"close {left}")],
                f"value {left}": [Copy(text, f"more {left}")],
                f"more {left}": [f"close {left}", Fixed(b"\t", f"value {left}")],
                f"close {left}": [Fixed(b"\n", f"line {left}"), FINISH],
            }
        return rules


def classify_prompt(text: str, labels: Sequence[str], ask: str) -> str:
    text += ask and f" {ask}"  # as the makers ask for a relation
    return f"输入: {text}\n分类: {'，'.join(map(_as_one, labels))}\n输出: {GEN}"


def extract_prompt(text: str, fields: Sequence[str]) -> str:
    return f"输入: {text}\n抽取: {'，'.join(_headings(fields))}\n输出: {GEN}"


def verify_answers(label: str) -> tuple[str, str]:
    return label, f"not {label}" if label.isascii() else f"非{label}"


def yes_or_no_wording(text: str, ask: str) -> tuple[str, tuple[str, str]]:
    """The text to classify, as the makers ask whether a statement follows, and the answers."""
    return f"{text}\t{ask}", ("是", "否") if any(map(is_unspaced, ask)) else ("yes", "no")


def sentiment_wording(label: str) -> tuple[str, tuple[str, ...]]:
    """The question, and the answers for `POLARITIES`."""
    if any(map(is_unspaced, label)):
        return f"对{label}的情感是什么？", ("正面", "负面", "中性")
    return f"What is the sentiment towards {label}?", POLARITIES


def _as_one(name: str) -> str:
    """The prompt's own separator would make two of it."""
    return name.replace("，", "、")


def _headings(fields: Sequence[str]) -> list[str]:
    return [field if is_question(field) else _as_one(field) for field in fields]
