"""On the first screen, whether any label fits is checked without being asked for."""

from contextlib import suppress
from dataclasses import replace
from itertools import chain

from seqgpt.codebook.answers import Answer, Classification
from seqgpt.codebook.questions import Choice, Embed, Question
from seqgpt.engine.request import Request
from seqgpt.errors import SeqGPTError
from seqgpt_webui.gateway import Gateway

# Labels for what the others leave over. No text is about them.
_CATCH_ALLS = {
    "other",
    "others",
    "none",
    "misc",
    "miscellaneous",
    "unknown",
    "其他",
    "其它",
    "未知",
}
# The middle of a scale, on which every text has a place.
_NEUTRAL = {"neutral", "中性", "中立"}


def with_check(question: Question, none: str) -> Question:
    """Labels that are a scale, or answer a question of the user's, are no subjects of a text."""
    if not isinstance(question, Choice) or question.none or question.multi_label or question.ask:
        return question
    names = {name.casefold() for name in (*question.labels, *question.definitions)}
    if names & {*_NEUTRAL, none.casefold()}:
        return question
    # The encoder gets no say that it would not have in a job, so the same label wins in both.
    return replace(question, none=none, shortlist=question.is_shortlisted)


def with_catch_all_kept(question: Question, answer: Answer, none: str) -> Answer:
    if not isinstance(answer, Classification) or answer.label != none:
        return answer
    # With no scores there is no closest label, and a catch-all takes what fits no other.
    labels = question.labels if isinstance(question, Choice) else ()
    catch_alls = ((label, None) for label in labels if label.casefold() in _CATCH_ALLS)
    closest, score = next(chain(answer.scores.items(), catch_alls), ("", None))
    if closest.casefold() not in _CATCH_ALLS:
        return answer
    return replace(answer, label=closest, labels=[closest], confidence=score)


async def load_encoder(gateway: Gateway) -> None:
    """The check needs it, so it loads while the first visitor is still typing."""
    model = (await gateway.status()).model
    if model and Choice.task in model.tasks:
        with suppress(SeqGPTError):  # the model then checks alone
            await gateway.infer(Request.of(Embed(), "Hello", origin="probe"))
