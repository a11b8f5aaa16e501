"""Fields in a language that the model cannot read, which can still be learnt from examples."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from seqgpt.codebook.answers import Answer
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Records, Values
from seqgpt.engine.request import Reply, Request
from seqgpt.errors import InvalidInputError
from seqgpt.wording.messages import UNREADABLE_NAME, UNREADABLE_TEXT


def is_unreadable(why: str) -> bool:
    return UNREADABLE_NAME.matches(why) or UNREADABLE_TEXT.matches(why)


async def answers_despite_language(
    send: Callable[[Request], Awaitable[Reply]], request: Request
) -> list[dict[str, Answer]]:
    """Fields that the model cannot read are left unanswered, where it would refuse the request."""
    try:
        return (await send(request)).results
    except InvalidInputError as error:
        question, *others = request.codebook.questions
        if not (
            is_unreadable(error.message) and (others or isinstance(question, Values | Records))
        ):
            raise
        if not others:
            return [{question.name: question.unanswered(error.message)} for _ in request.texts]
    found: list[dict[str, Answer]] = [{} for _ in request.texts]
    for question in request.codebook.questions:
        alone = replace(request, codebook=Codebook((question,)))
        for answers, more in zip(found, await answers_despite_language(send, alone), strict=True):
            answers.update(more)
    return found
