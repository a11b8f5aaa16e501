"""A free prompt: plain greedy generation."""

from dataclasses import dataclass
from typing import Protocol

from seqgpt.codebook.answers import Generation
from seqgpt.codebook.questions import Generate
from seqgpt.decoding.steps import Ask, Part, Steps, Written, softmax
from seqgpt.decoding.vocabulary import Tokens
from seqgpt.errors import TooLargeError
from seqgpt.tasks.plan import Plan, Reader
from seqgpt.wording import messages


class Writer(Protocol):
    """A model that continues prompts, here or on another server."""

    def check_readable(self, text: str) -> list[str]:
        """Warnings, or an error, about characters that the model does not know."""

    def write(self, prompt: str, max_new_tokens: int) -> tuple[Part, int]:
        """A part whose output is `Written`, and the size of its prompt in tokens."""


@dataclass(frozen=True)
class LocalWriter:
    reader: Reader

    def check_readable(self, text: str) -> list[str]:
        return self.reader.check_readable(text)

    def write(self, prompt: str, max_new_tokens: int) -> tuple[Part, int]:
        tokens, limit = self.reader.format.free(prompt), self.reader.context_tokens
        if len(tokens) > limit:
            raise TooLargeError(messages.PROMPT_TOO_LONG(count=len(tokens), limit=limit))
        return self._greedy(tokens, max_new_tokens), len(tokens)

    def _greedy(self, prompt: Tokens, max_new_tokens: int) -> Steps[Written]:
        vocabulary = self.reader.vocabulary
        answer: Tokens = ()
        while len(answer) < max_new_tokens and vocabulary.end_tokens.isdisjoint(answer[-1:]):
            (scores,) = yield [Ask(prompt, answer, None)]
            choices = softmax(scores)
            answer += (max(choices, key=choices.__getitem__),)
        is_cut, has_gaps = answer[-1] not in vocabulary.end_tokens, vocabulary.unknown in answer
        return Written(vocabulary.decode(answer).strip(), is_cut, has_gaps)


def plan_generate(writer: Writer, question: Generate, text: str) -> Plan:
    warnings = writer.check_readable(text)
    part, prompt_tokens = writer.write(text, question.max_new_tokens)

    def merge(outputs: list[Written]) -> Generation:
        noted = flaws(outputs[0], question.max_new_tokens)
        return Generation(text=outputs[0].text, warnings=warnings + noted)

    return Plan([part], merge, prompt_tokens)


def flaws(written: Written, limit_tokens: int) -> list[str]:
    notes: list[str] = []
    if written.is_cut:
        notes.append(messages.ANSWER_CUT(limit=limit_tokens))
    if written.has_gaps:
        notes.append(messages.LETTER_MISSING(start=written.text[:40]))
    return notes
