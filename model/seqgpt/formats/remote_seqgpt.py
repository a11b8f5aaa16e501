"""SeqGPT's own prompts, for a server's plain completions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from seqgpt.codebook.answers import POLARITIES
from seqgpt.codebook.limits import DEFAULT_NEW_TOKENS
from seqgpt.codebook.questions import Values
from seqgpt.decoding.calls import Call
from seqgpt.formats import seqgpt
from seqgpt.formats.base import names_in
from seqgpt.formats.loose_json import Entry
from seqgpt.formats.remote import Choosing, RemoteFormat, as_sent, as_text
from seqgpt.formats.seqgpt import GEN, SeqGPTWording

_SPARE_TOKENS = 8


class RemoteSeqGPTFormat(SeqGPTWording, RemoteFormat):
    window_tokens = 384
    has_whole_characters = True

    def free(self, prompt: str) -> str:
        """Only a `[GEN]` at the very end is the control token."""
        if prompt.rstrip().endswith(GEN):
            return as_text(prompt.rstrip().removesuffix(GEN)) + GEN
        return as_text(prompt)

    def classify(self, text: str, labels: Sequence[str], ask: str) -> Choosing:
        return self._choosing(text, ask, labels, labels)

    def yes_or_no(self, text: str, ask: str) -> Choosing:
        pair, answers = seqgpt.yes_or_no_wording(text, ask)
        return self._choosing(pair, "", answers, ("yes", "no"))

    def fits(self, text: str, labels: Sequence[str], ask: str) -> Choosing:
        return self._choosing(text, ask, seqgpt.verify_answers(labels[0]), (labels[0], ""))

    def sentiment(self, text: str, label: str) -> Choosing:
        ask, answers = seqgpt.sentiment_wording(label)
        return self._choosing(text, ask, answers, POLARITIES)

    def option_in(self, answer: str, options: Sequence[str]) -> Entry | None:
        """Of a list, the first."""
        first = next(iter(self.options_in(answer, options)), None)
        return first if first and not answer[: first.start].strip() else None

    def options_in(self, answer: str, options: Sequence[str]) -> list[Entry]:
        spellings = {way: option for option in options for way in (as_text(option), option)}
        return [Entry("", spellings[x[1]], *x.span(1)) for x in names_in(answer, spellings)]

    def listing(self, text: str, labels: Sequence[str], ask: str) -> Choosing:
        """For several labels. The same prompt, whose answer is left free."""
        call, options = self.classify(text, labels, ask)
        return Choosing(replace(call, max_tokens=DEFAULT_NEW_TOKENS, answers=()), options)

    def extract(self, text: str, question: Values, fields: Sequence[str]) -> Call:
        prompt = self.free(seqgpt.extract_prompt(text, fields))
        return Call(prompt, DEFAULT_NEW_TOKENS, is_question=True)

    def values_in(self, answer: str, fields: Sequence[str]) -> list[Entry] | None:
        found = self.parse(answer, fields)
        if not found and answer.strip() and self.absent not in answer:
            return None
        return [Entry(field, as_sent(answer[a:b]), a, b) for field, a, b in found]

    def _choosing(
        self, text: str, ask: str, answers: Sequence[str], meanings: Sequence[str]
    ) -> Choosing:
        options: Mapping[str, str] = {
            self.label_spellings(answer)[0]: meaning
            for answer, meaning in zip(answers, meanings, strict=True)
        }
        prompt = self.free(seqgpt.classify_prompt(text, answers, ask))
        most = _SPARE_TOKENS + max(len(option.encode()) for option in options)
        whole = tuple(option + ending for option in options for ending in ("", "\n"))
        return Choosing(Call(prompt, most, is_question=True, answers=whole), options)
