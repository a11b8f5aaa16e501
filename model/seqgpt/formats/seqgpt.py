"""SeqGPT's own format. The wording is the makers', for English text too; any change harms it."""

import re
from collections.abc import Sequence
from itertools import combinations

from seqgpt.codebook.answers import POLARITIES
from seqgpt.codebook.limits import MAX_LABEL_CHARS
from seqgpt.codebook.names import is_question
from seqgpt.decoding.grammar import FINISH, START, Copy, Fixed, Match, Node, Rules
from seqgpt.decoding.vocabulary import Tokens, Vocabulary
from seqgpt.formats.base import PromptFormat, Value, trimmed
from seqgpt.text.words import is_unspaced

GEN = "[GEN]"
_ABSENT = "None"
_FIELDS_A_PROMPT = 6  # the makers' advice: recall falls with more


class SeqGPTFormat(PromptFormat):
    default_context_tokens = 1024
    absent = _ABSENT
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
        text += self.ask and f" {self.ask}"  # as the makers ask for a relation
        return self.free(f"输入: {text}\n分类: {'，'.join(map(_as_one, labels))}\n输出: {GEN}")

    def verify(self, text: str, label: str) -> tuple[Tokens, tuple[str, str]]:
        answers = (label, f"not {label}" if label.isascii() else f"非{label}")
        return self.classify(text, answers), answers

    def yes_or_no(self, text: str, ask: str) -> tuple[Tokens, tuple[str, str]]:
        answers = ("是", "否") if any(map(is_unspaced, ask)) else ("yes", "no")
        return self.classify(f"{text}\t{ask}", answers), answers  # as they ask whether it follows

    def sentiment(self, text: str, label: str) -> tuple[Tokens, tuple[str, ...]]:
        ask, answers = f"What is the sentiment towards {label}?", tuple[str, ...](POLARITIES)
        if any(map(is_unspaced, label)):
            ask, answers = f"对{label}的情感是什么？", ("正面", "负面", "中性")
        return self.asking(ask).classify(text, answers), answers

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

    def extract(self, text: str, fields: Sequence[str]) -> Tokens:
        return self.free(f"输入: {text}\n抽取: {'，'.join(_headings(fields))}\n输出: {GEN}")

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


def _as_one(name: str) -> str:
    """The prompt's own separator would make two of it."""
    return name.replace("，", "、")


def _headings(fields: Sequence[str]) -> list[str]:
    return [field if is_question(field) else _as_one(field) for field in fields]
