"""The plain backend: any causal or seq2seq model of transformers. Also the tuned one's oracle."""

import time
from collections import defaultdict
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import torch

from seqgpt.backends.base import Backend, Capacity, common_length
from seqgpt.backends.device import gpu_bytes, inference, stage
from seqgpt.backends.padded import Memory, PaddedModel, Row
from seqgpt.codebook.limits import DEFAULT_NEW_TOKENS
from seqgpt.decoding.steps import Ask, Scores
from seqgpt.decoding.vocabulary import Tokens

_RECIPE_BEAMS = 4


@dataclass(frozen=True)
class _Prompt:
    """The asks of one context that share a prompt. This backend runs them whole."""

    tokens: Tokens
    asks: dict[int, Ask]
    cost_tokens: int


class PlainContext:
    def __init__(self) -> None:
        self.scores: list[Scores] = []
        self.todo: list[_Prompt] = []
        self.memories: dict[Tokens, Memory] = {}

    @property
    def pending_tokens(self) -> int:
        return sum(prompt.cost_tokens for prompt in self.todo)

    @property
    def held_tokens(self) -> int:
        return sum(map(len, {*self.memories, *(prompt.tokens for prompt in self.todo)}))

    def ask(self, asks: list[Ask]) -> None:
        by_prompt: dict[Tokens, dict[int, Ask]] = defaultdict(dict)
        for number, ask in enumerate(asks):
            by_prompt[ask.prompt][number] = ask
        self.memories = {p: memory for p, memory in self.memories.items() if p in by_prompt}
        self.todo = [
            _Prompt(tokens, same, len(same) + (0 if tokens in self.memories else len(tokens)))
            for tokens, same in by_prompt.items()
        ]
        self.scores = [{} for _ in asks]

    def peek(self, max_tokens: int) -> list[_Prompt]:
        """As many prompts as fit, and at least one."""
        taken = self.todo[:1]
        for prompt in self.todo[1:]:
            if sum(other.cost_tokens for other in taken) + prompt.cost_tokens > max_tokens:
                break
            taken.append(prompt)
        return taken

    def close(self) -> None:
        self.memories, self.todo = {}, []


class PlainBackend(Backend[PlainContext]):
    name = "plain"
    stage = staticmethod(stage)
    gpu_bytes = staticmethod(gpu_bytes)

    def __init__(
        self, folder: Path, device: torch.device, *, packed: bool = False, fp32: bool = False
    ) -> None:
        """`packed` swaps in our products on a CPU. `fp32` is the self-test's: it forgoes half
        precision on a GPU, and on a CPU leaves the weights in their file."""
        self._model = PaddedModel(folder, device, packed=packed, fp32=fp32)
        self.precision = str(self._model.network.dtype).removeprefix("torch.")
        self.is_exact = self._model.network.dtype == torch.float
        on_gpu = device.type == "cuda"
        self.capacity = Capacity(2048, 64, 8192) if on_gpu else Capacity(128, 32, 2048)

    def open(self) -> PlainContext:
        return PlainContext()

    def run(self, work: list[tuple[PlainContext, int]]) -> None:
        taken = [(context, prompt) for context, limit in work for prompt in context.peek(limit)]
        with inference():
            # First what a prompt's asks have in common, then each branch on top of that.
            trunks = [self._trunk(context, prompt) for context, prompt in taken]
            memories = self._model.run(trunks)
            branches = [
                self._branches(context, prompt, memory)
                for (context, prompt), memory in zip(taken, memories, strict=True)
            ]
            self._model.run([row for rows in branches for row in rows], remember=False)
        for (context, prompt), memory in zip(taken, memories, strict=True):
            context.memories[prompt.tokens] = memory
            context.todo.remove(prompt)

    def beam_search(self, prompt: Tokens) -> Tokens:
        """The makers' recipe. It can take many seconds, so each step is noted for the watchdog."""

        def note_step(*_: object) -> None:
            self.stepped_s = time.monotonic()

        network = self._model.network
        with inference(), network.register_forward_hook(note_step):
            tokens = torch.tensor([prompt], device=network.device)
            output = network.generate(
                tokens,
                attention_mask=torch.ones_like(tokens),
                num_beams=_RECIPE_BEAMS,
                do_sample=False,
                max_new_tokens=DEFAULT_NEW_TOKENS,
                repetition_penalty=1.0,
            )
        return tuple(output[0, len(self._model.opening(prompt)) :].tolist())

    def _trunk(self, context: PlainContext, prompt: _Prompt) -> Row:
        leaves = _leaves(prompt)
        shared = reduce(lambda first, second: first[: common_length(first, second)], leaves)
        asks = {n: ask for n, ask in prompt.asks.items() if len(ask.answer) <= len(shared)}
        return self._row(context, prompt, context.memories.get(prompt.tokens), shared, asks)

    def _branches(self, context: PlainContext, prompt: _Prompt, memory: Memory) -> list[Row]:
        done = len(memory.tokens) - len(self._model.opening(prompt.tokens))
        left = {n: ask for n, ask in prompt.asks.items() if len(ask.answer) > done}
        rows = []
        for leaf in _leaves(prompt):
            on_path = [n for n, ask in left.items() if leaf[: len(ask.answer)] == ask.answer]
            if on_path:
                rows.append(
                    self._row(context, prompt, memory, leaf, {n: left.pop(n) for n in on_path})
                )
        return rows

    def _row(
        self,
        context: PlainContext,
        prompt: _Prompt,
        memory: Memory | None,
        answer: Tokens,
        asks: dict[int, Ask],
    ) -> Row:
        opening = self._model.opening(prompt.tokens)
        wanted = [
            (len(opening) + len(ask.answer) - 1, ask.candidates, context.scores[number])
            for number, ask in asks.items()
        ]
        return Row(prompt.tokens, opening + answer, memory, wanted)


def _leaves(prompt: _Prompt) -> list[Tokens]:
    """The answers that no other answer continues."""
    answers = sorted({ask.answer for ask in prompt.asks.values()})
    pairs = zip(answers, [*answers[1:], None], strict=True)
    return [first for first, second in pairs if second is None or second[: len(first)] != first]
