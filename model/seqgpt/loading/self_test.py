"""At every start, a few examples go through the backend before anybody's text does.

Bad numbers, or an answer of SeqGPT's that is not the published one, lead to a comparison with plain
transformers in fp32 on the CPU. Only if the two disagree is the faster path given up, since a
fine-tuned model may rightly answer otherwise.
"""

import hashlib
import logging
import os
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from seqgpt.backends.base import Backend, Context, OutOfMemoryError
from seqgpt.codebook.answers import Extraction
from seqgpt.codebook.questions import Choice, Values
from seqgpt.decoding.steps import Ask, Scores, Steps, together
from seqgpt.engine.status import SelfTest
from seqgpt.errors import InvalidInputError, LoadError, first_line
from seqgpt.formats.seqgpt import SeqGPTFormat
from seqgpt.tasks.choice import plan_choice
from seqgpt.tasks.plan import Plan, Reader
from seqgpt.tasks.values import plan_values
from seqgpt.wording import messages
from seqgpt.wording.phrase import listed

if TYPE_CHECKING:
    from seqgpt.loading.ways import Placed, Ways

logger = logging.getLogger(__name__)

# The makers' own example, with their answer.
PUBLISHED_TEXT = "赛后公牛队主教练杰克逊对罗德曼的表现大加赞赏。"
PUBLISHED_VALUES = {"组织机构": ["公牛队"], "人物": ["杰克逊", "罗德曼"], "地点": []}
# That one comes first.
_EXAMPLES: list[tuple[Any, Choice | Values, str]] = [
    (plan_values, Values(tuple(PUBLISHED_VALUES)), PUBLISHED_TEXT),
    (plan_choice, Choice(("满意", "不满意", "不确定")), "房间干净又安静。"),
    (plan_values, Values(("city",)), "The parcel went to Lisbon."),
    (plan_choice, Choice(("sports", "business", "travel")), "The team won the final."),
]
# The published answer takes fewer. A model that rambles must not hold up the start.
_MAX_ROUNDS = 24
# How far two backends' scores may be apart, as a share of the scores' own spread. Rounding in fp32
# stays under 0.0001, and a broken kernel is near 1.
_TOLERANCE, _TOLERANCE_OF_FEW_BITS = 0.01, 0.25


@dataclass
class _Trial:
    rounds: list[list[Ask]] = field(default_factory=list)
    scores: list[Scores] = field(default_factory=list)
    is_published: bool = False
    fault: str = ""


def tested_backend(
    ways: "Ways", reader: Reader, fingerprint: str, *, always_compare: bool
) -> tuple["Placed", SelfTest]:
    """The fastest backend whose numbers can be trusted, and how that is known."""
    placed, trial = ways.fastest(partial(_try_examples, reader))
    way = _describe(placed)
    is_odd = isinstance(reader.format, SeqGPTFormat) and not trial.is_published
    agreed = SelfTest("passed", (messages.ODD_BUT_AGREES if is_odd else messages.AGREES)(way=way))
    receipt = _receipt(fingerprint, trial)
    if trial.fault:
        if not ways.has_room_for_safest():
            raise LoadError(messages.NO_SAFER(way=way, cause=trial.fault))
    elif not (is_odd or always_compare):
        detail = messages.AS_PUBLISHED if trial.is_published else messages.FINITE
        return placed, SelfTest("passed", detail(way=way))
    elif receipt.exists() and not always_compare:
        return placed, agreed
    elif not ways.has_room_for_safest():
        return placed, SelfTest("unknown", messages.NOT_COMPARED(way=way))

    # The two take turns in memory, so that comparing needs no more of it than serving does.
    del placed
    ways.return_memory()
    expected = _expected(ways, reader)
    ways.return_memory()
    if not (fault := trial.fault):
        placed, fault = ways.fastest(partial(_disagreement, expected))
        if not fault:
            _note_agreement(receipt)
            return placed, agreed
        del placed
        ways.return_memory()
    placed = _safer(ways, expected, fault)
    return placed, SelfTest("failed", messages.SAFER(way=way, cause=fault, safer=_describe(placed)))


def _expected(ways: "Ways", reader: Reader) -> _Trial:
    backend = ways.safest().backend
    # One prompt a pass, since each row of a pass gets a copy of its cache.
    backend.capacity = backend.capacity._replace(batch_tokens=1)
    if (trial := _try_examples(reader, backend)).fault:
        raise LoadError(messages.BAD_WEIGHTS(cause=trial.fault))
    return trial


def _safer(ways: "Ways", expected: _Trial, fault: str) -> "Placed":
    """The plain backend in fp32, on the GPU if it agrees there."""
    if ways.device.type == "cuda":
        with suppress(RuntimeError, OutOfMemoryError):
            if not _disagreement(expected, (on_gpu := ways.safest(on_gpu=True)).backend):
                return on_gpu
    if not ways.may_use_cpu:
        raise LoadError(messages.NO_CUDA(reason=fault))
    return ways.safest()


def _try_examples(reader: Reader, backend: Backend[Any]) -> _Trial:
    """They share their passes, since a pass of a few tokens costs as much as a pass of one."""
    trial, reader = _Trial(), replace(reader, context_tokens=reader.format.default_context_tokens)
    steps = together([_answer(partial(plan, reader, *asked)) for plan, *asked in _EXAMPLES])
    try:
        first, *_ = _follow(steps, backend, trial)
    except (RuntimeError, FloatingPointError) as error:
        trial.fault = _fault(error)
        return trial
    if isinstance(first, Extraction):
        trial.is_published = all(first.values(f) == v for f, v in PUBLISHED_VALUES.items())
    return trial


def _answer(make_plan: Callable[[], Plan]) -> Steps[object]:
    """The plan's result, if it comes in time."""
    with suppress(InvalidInputError):  # such as Chinese, for a model that reads none
        plan, scores = make_plan(), None
        steps: Any = plan.parts[0]  # the texts are short
        for _ in range(_MAX_ROUNDS):
            try:
                asks = steps.send(scores)
            except StopIteration as stop:
                return plan.merge([stop.value])
            scores = yield asks
    return None


def _follow(steps: Steps[list[object]], backend: Backend[Any], trial: _Trial) -> list[object]:
    """What is asked and scored goes into the trial."""
    with closing(backend.open()) as context:
        try:
            asks = next(steps)
            while True:
                scores = _score(backend, context, asks)
                trial.rounds.append(asks)
                trial.scores += scores
                asks = steps.send(scores)
        except StopIteration as stop:
            return list(stop.value)


def _score(backend: Backend[Any], context: Context, asks: list[Ask]) -> list[Scores]:
    context.ask(asks)
    while context.pending_tokens:
        backend.run([(context, backend.capacity.batch_tokens)])
    if not all(np.isfinite(list(scores.values())).all() for scores in context.scores):
        raise FloatingPointError
    return context.scores


def _disagreement(expected: _Trial, backend: Backend[Any]) -> str:
    """The same asks go to both, so a near tie cannot send their answers different ways."""
    try:
        with closing(backend.open()) as context:
            found = [x for asks in expected.rounds for x in _score(backend, context, asks)]
    except (RuntimeError, FloatingPointError) as error:
        return _fault(error)
    due, given = _centred(expected.scores), _centred(found)
    gap = float(np.linalg.norm(given - due) / (np.linalg.norm(due) or 1))
    if gap <= (_TOLERANCE if backend.is_exact else _TOLERANCE_OF_FEW_BITS):
        return ""
    return messages.SCORES_DIFFER(gap=f"{gap:.0%}")


def _centred(scores: list[Scores]) -> np.ndarray[Any, Any]:
    """Only the differences between one ask's candidates decide anything."""
    rows = [np.array([own[token] for token in sorted(own)]) for own in scores]
    return np.concatenate([np.zeros(0), *(row - row.mean() for row in rows)])


def _fault(error: Exception) -> str:
    if isinstance(error, FloatingPointError):
        return messages.NOT_FINITE()
    logger.warning("A pass of the self-test failed", exc_info=error)
    return messages.PASS_FAILED(cause=first_line(error))


def _describe(placed: "Placed") -> str:
    return listed(
        [messages.BACKENDS[placed.backend.name](), placed.backend.precision, str(placed.device)]
    )


def _receipt(fingerprint: str, trial: _Trial) -> Path:
    """An empty file, there once these very scores have agreed. It spares later starts the wait."""
    rounded = (_centred(trial.scores).round(1) + 0.0).tobytes()
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
    return (
        cache / "seqgpt" / "agreed-1" / hashlib.sha256(fingerprint.encode() + rounded).hexdigest()
    )


def _note_agreement(receipt: Path) -> None:
    with suppress(OSError):  # then the next start compares again
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.touch()
