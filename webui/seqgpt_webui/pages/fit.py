"""On the first screen, whether any label fits is checked without being asked for."""

from contextlib import suppress
from dataclasses import replace

from seqgpt.codebook.answers import Answer, Classification
from seqgpt.codebook.questions import Choice, Embed, Question
from seqgpt.engine.request import Request
from seqgpt.errors import SeqGPTError
from seqgpt_webui.gateway import Gateway

# Labels for what the others leave over. No text is about them.
_CATCH_ALLS = frozenset(
    ("other", "others", "none", "misc", "miscellaneous", "unknown", "general", "neutral")
) | {"其他", "其它", "无", "未知", "中性", "中立"}


def with_check(question: Question, none: str) -> Question:
    """Labels that answer a question of the user's own are not what the text is about."""
    if not isinstance(question, Choice) or question.none or question.multi_label or question.ask:
        return question
    is_taken = none in (*question.labels, *question.definitions)
    return question if is_taken else replace(question, none=none)


def with_catch_all_kept(answer: Answer, none: str) -> Answer:
    if not isinstance(answer, Classification) or answer.label != none:
        return answer
    closest, score = next(iter(answer.scores.items()))
    if closest.casefold() not in _CATCH_ALLS:
        return answer
    return replace(answer, label=closest, labels=[closest], confidence=score)


async def load_encoder(gateway: Gateway) -> None:
    """The check needs it, so it loads while the first visitor is still typing."""
    model = (await gateway.status()).model
    if model and Choice.task in model.tasks:
        with suppress(SeqGPTError):  # the model then checks alone
            await gateway.infer(Request.of(Embed(), "Hello", origin="probe"))
