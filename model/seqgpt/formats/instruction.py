"""Plain English instructions, for Flan-T5 and for chat models."""

from collections.abc import Sequence

from seqgpt.codebook.answers import POLARITIES
from seqgpt.codebook.names import is_question
from seqgpt.decoding.grammar import FINISH, START, Copy, Fixed, Match, Rules
from seqgpt.decoding.vocabulary import Tokens, Vocabulary
from seqgpt.formats.base import PromptFormat, Value, trimmed

_ABSENT = "unanswerable"


class InstructionFormat(PromptFormat):
    default_context_tokens = 512
    absent = _ABSENT
    absent_needs = 0.95  # F1 on benchmarks/dev_set.py is level from 0.9 to 0.97
    asks_fields_apart = True
    no_label = "none of these"

    def __init__(
        self, vocabulary: Vocabulary, frame: tuple[Tokens, Tokens], answer_cue: str = ""
    ) -> None:
        """`frame` goes around every prompt. A base model needs an `answer_cue` to stop reading."""
        super().__init__(vocabulary)
        self._opening, self._closing = frame
        self._answer_cue = answer_cue

    def free(self, prompt: str) -> Tokens:
        return self._opening + self.vocabulary.encode(prompt) + self._closing

    def classify(self, text: str, labels: Sequence[str]) -> Tokens:
        options = "".join(f"\n- {label}" for label in labels)
        ask = self.ask or "Which label fits this text best?"
        return self._ask(f"{text}\n\n{ask}\nOPTIONS:{options}")

    def verify(self, text: str, label: str) -> tuple[Tokens, tuple[str, str]]:
        return self.yes_or_no(text, f'Does the label "{label}" apply to this text?')

    def fits(self, text: str, label: str) -> tuple[Tokens, tuple[str, str]]:
        return self.yes_or_no(text, f"Is this text about {label}?")

    def yes_or_no(self, text: str, ask: str) -> tuple[Tokens, tuple[str, str]]:
        return self._ask(f"{text}\n\n{ask}\nOPTIONS:\n- yes\n- no"), ("yes", "no")

    def sentiment(self, text: str, label: str) -> tuple[Tokens, tuple[str, ...]]:
        asking = self.asking(f"What is the sentiment towards {label}?")
        return asking.classify(text, POLARITIES), POLARITIES

    def subject(self, field: str) -> str:
        # "What is the person?" asks what somebody is, and so often gets no answer.
        return field if is_question(field) else f"Which {field[:180]} is named?"

    def label_spellings(self, label: str) -> list[str]:
        return [label, label.lower(), label[0].upper() + label[1:]]

    def group_fields(self, fields: Sequence[str]) -> list[tuple[str, ...]]:
        return [(field,) for field in fields]

    def extract(self, text: str, fields: Sequence[str]) -> Tokens:
        (field,) = fields
        question = field if is_question(field) else f"What is the {field}?"
        return self._ask(
            f'Read the text and answer the question. If the text does not say, reply "{_ABSENT}".'
            f"\n\n{text}\n\n{question}"
        )

    def answer_rules(self, fields: Sequence[str], text: Match) -> Rules:
        return {
            START: [Fixed(b" ", "value"), "value"],
            "value": [Copy(text, "close"), Fixed(_ABSENT.encode(), "close")],
            "close": [FINISH, Fixed(b"\n", "done")],
        }

    def parse(self, answer: str, fields: Sequence[str]) -> list[Value]:
        return trimmed(fields[0], answer, 0, len(answer.partition("\n")[0]), _ABSENT)

    def _ask(self, instruction: str) -> Tokens:
        return self.free(instruction + self._answer_cue)
