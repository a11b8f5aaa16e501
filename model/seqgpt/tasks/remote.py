"""A remote model as tasks see it. It cannot be held to our grammars, so its answers are checked."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace

from seqgpt.decoding.calls import Call, Calls, Completion, complete
from seqgpt.decoding.logprobs import shares_at
from seqgpt.decoding.steps import Part, Written
from seqgpt.formats.loose_json import Entry
from seqgpt.formats.remote import Choosing, RemoteFormat, as_sent
from seqgpt.tasks.plan import Weighed, fitting_windows
from seqgpt.text.windows import Window
from seqgpt.wording import messages

QUOTED_CHARS = 80


@dataclass(frozen=True)
class RemoteReader:
    """Also a `Writer`."""

    name: str
    format: RemoteFormat
    # The most for a prompt, and for its answer.
    context_tokens: int
    answer_tokens: int
    has_scores: bool

    def check_readable(self, text: str) -> list[str]:
        """What the server's tokenizer lacks cannot be seen from here."""
        return []

    def check_names(self, names: tuple[str, ...]) -> None:
        """Likewise."""

    def write(self, prompt: str, max_new_tokens: int) -> tuple[Part, int]:
        def part() -> Calls[Written]:
            said = yield from complete(Call(self.format.free(prompt), max_new_tokens))
            return Written(as_sent(said.text).strip(), said.is_cut)

        return part(), self.format.count_tokens(prompt)

    def windows(self, text: str, empty: Call, max_tokens: int = 0) -> tuple[list[Window], int]:
        """Those that fit in the `empty` call's prompt, and the tokens of all their prompts."""
        overhead, starts = self.format.count_tokens(empty.prompt), self.format.token_starts(text)
        limit = self.context_tokens
        windows = fitting_windows(text, starts, limit, overhead, max_tokens or limit)
        return windows, len(starts) + overhead * len(windows)

    def ask(self, call: Call) -> Calls[Completion]:
        return complete(replace(call, max_tokens=min(call.max_tokens, self.answer_tokens)))

    def choose(self, choosing: Choosing) -> Calls[Weighed]:
        said = yield from self.ask(choosing.call)
        if entry := self.format.option_in(said.text, list(choosing.options)):
            return weighed(said, entry, choosing.options)
        return no_option(said.text)


def weighed(said: Completion, entry: Entry, options: Mapping[str, str]) -> Weighed:
    """For the option that `entry` names. `options` gives what each stands for."""
    chosen = options[entry.value]
    spellings = {way: options[x] for x in options for way in _other_spellings(x)} | dict(options)
    spellings[said.text[entry.start : entry.end]] = chosen
    if shares := shares_at(said, entry.start, chosen, spellings):
        return Weighed(shares)
    return Weighed({x: float(x == chosen) for x in options.values()}, is_scored=False)


def no_option(answer: str) -> Weighed:
    note = messages.NOT_A_LABEL(answer=quoted(answer))
    return Weighed({}, is_scored=False, notes=[note])


def quoted(answer: str) -> str:
    line = " ".join(as_sent(answer).split())
    return line if len(line) <= QUOTED_CHARS else line[: QUOTED_CHARS - 1] + "…"


def _other_spellings(option: str) -> list[str]:
    in_json = json.dumps(option, ensure_ascii=False)[1:-1]
    return [in_json, option.lower(), option[0].upper() + option[1:]]
