"""The engines that are compared. Each has `answer(cases)`, which returns the answer's text.

With random weights each engine replays the case's known answer: every pass really runs, and then
the known token is made to win. With the real weights the engines answer freely.
"""

from itertools import groupby

import torch

from seqgpt.backends.token_tree import TokenTree
from seqgpt.codebook.questions import Choice, Values
from seqgpt.engine.request import Request
from seqgpt.loading.loader import load_engine, load_format
from seqgpt.loading.options import Options

BATCH_ROWS = 16


class Contender:
    def __init__(self, prompt_format, replays):
        self.format, self.vocabulary, self.replays = (
            prompt_format,
            prompt_format.vocabulary,
            replays,
        )

    def prompt(self, case):
        return getattr(self.format, case.kind)(case.text, case.names)

    def known(self, case):
        return (*self.vocabulary.encode(case.answer), *self.vocabulary.end_tokens)


class Ours(Contender):
    def __init__(self, folder, replays, precision="full"):
        self.engine = load_engine(Options(model=str(folder), precision=precision))
        super().__init__(self.engine._planner.writer.reader.format, replays)
        self.script = {}
        if replays:
            self.engine.backend.open = lambda: _Replaying(self.engine.backend.slots, self.script)

    def answer(self, cases):
        self.script.update({self.prompt(case): self.known(case) for case in cases})
        futures = {}
        for names in {case.names for case in cases}:
            task = (Choice if cases[0].kind == "classify" else Values)(names)
            texts = tuple(case.text for case in cases if case.names == names)
            origin = "job" if len(cases) > 1 else "click"
            futures[names] = self.engine.submit(
                Request.of(task, texts, origin=origin, use_cache=False)
            )
        results = {names: iter(future.result().reply.answers) for names, future in futures.items()}
        return [_as_text(case, next(results[case.names])) for case in cases]


class _Replaying(TokenTree):
    def __init__(self, slots, script):
        super().__init__(slots)
        self._script = script

    def ask(self, asks):
        super().ask(asks)
        self._asked = asks

    def advance(self, tokens):
        super().advance(tokens)
        for ask, scores in (
            zip(self._asked, self.scores, strict=True) if not self.pending_tokens else ()
        ):
            known = self._script.get(ask.prompt, ())
            if known[: len(ask.answer)] == ask.answer and known[len(ask.answer) :]:
                scores[known[len(ask.answer)]] += 100


def _as_text(case, result):
    if case.kind == "classify":
        return f"{result.label}\n"
    return "".join(f"{name}: {chr(9).join(result.values(name)) or 'None'}\n" for name in case.names)


class Recipe(Contender):
    """The makers' script: 4 beams, 256 new tokens, one request at a time."""

    def __init__(self, folder, replays):
        from transformers import AutoModelForCausalLM

        super().__init__(load_format(folder), replays)
        device, dtype = ("cuda", torch.half) if torch.cuda.is_available() else ("cpu", torch.float)
        self.network = AutoModelForCausalLM.from_pretrained(folder, dtype=dtype).to(device).eval()

    def answer(self, cases):
        return [self._one(self.prompt(case), self.known(case)) for case in cases]

    def _one(self, prompt, known):
        def replay(tokens, scores):  # all beams end together, which is the recipe's best case
            scores = scores - 100
            scores[:, known[min(tokens.shape[1] - len(prompt), len(known) - 1)]] = 0
            return scores

        tokens = torch.tensor([prompt], device=self.network.device)
        output = self.network.generate(
            tokens,
            attention_mask=torch.ones_like(tokens),
            num_beams=4,
            do_sample=False,
            max_new_tokens=256,
            logits_processor=[replay] if self.replays else [],
        )
        return self.vocabulary.decode(output[0, len(prompt) :].tolist())


class CTranslate2(Contender):
    """A label takes one step, since their first tokens differ. An extraction is greedy."""

    def __init__(self, folder, replays, converted, compute_type):
        import ctranslate2
        from tokenizers import Tokenizer

        super().__init__(load_format(folder), replays)
        self.name_of = Tokenizer.from_file(str(folder / "tokenizer.json")).id_to_token
        self.generator = ctranslate2.Generator(
            str(converted), compute_type=compute_type, intra_threads=torch.get_num_threads()
        )

    def answer(self, cases):
        prompts = [list(map(self.name_of, self.prompt(case))) for case in cases]
        if cases[0].kind == "extract":
            # The static prompt is one pass; the rest is forced a step at a time, scores and all.
            known = self.known(cases[0])
            self.generator.generate_batch(
                [[prompts[0][-1], *map(self.name_of, known if self.replays else ())]],
                static_prompt=prompts[0][:-1],
                cache_static_prompt=False,
                max_length=len(known) if self.replays else 256,
            )
            return
        # It feeds what goes beyond a batch's shortest prompt a token at a time, so rows of equal
        # length are its best case.
        for _, alike in groupby(sorted(prompts, key=len), key=len):
            self.generator.generate_batch(
                list(alike), max_batch_size=BATCH_ROWS, include_prompt_in_result=False, max_length=1
            )
