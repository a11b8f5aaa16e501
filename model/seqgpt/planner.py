"""Which plan answers each text of a request."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from seqgpt import messages
from seqgpt.errors import InvalidInputError
from seqgpt.formats.translation import Translator, language_pair
from seqgpt.requests import Generate, Request, Task, Translate
from seqgpt.scorer import Scorer
from seqgpt.tasks.generate import Writer, plan_generate
from seqgpt.tasks.steps import Plan
from seqgpt.tasks.translate import plan_translate


@dataclass(frozen=True)
class Planner:
    """Every model writes. Some translate, and those that run here can also give scores."""

    model: str
    writer: Writer
    translator: Translator | None
    scorer: Scorer | None

    @property
    def tasks(self) -> tuple[str, ...]:
        scored = ("classify", "extract") if self.scorer else ()
        return (*scored, *(("translate",) if self.translator else ()), "generate")

    def may_load_encoder(self, request: Request) -> bool:
        return bool(self.scorer and self.scorer.may_load_encoder(request))

    def prepare(self, task: Task, texts: Sequence[str]) -> Callable[[str], Plan]:
        """Do what the texts share, and return what plans each. An error here fails them all."""
        if isinstance(task, Generate):
            return partial(plan_generate, self.writer, task)
        if isinstance(task, Translate):
            if self.translator:
                pair = language_pair(task, self.translator.sources, self.translator.targets)
                return partial(plan_translate, self.writer, self.translator, pair)
        elif self.scorer:
            return self.scorer.prepare(task, texts)
        tasks = ", ".join(self.tasks)
        raise InvalidInputError(
            messages.NO_SUCH_TASK(model=self.model, task=task.kind, tasks=tasks)
        )
