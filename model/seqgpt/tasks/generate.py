"""A free prompt: plain greedy generation."""

from seqgpt import messages
from seqgpt.backends.base import Ask
from seqgpt.errors import TooLargeError
from seqgpt.requests import Generate
from seqgpt.results import Generation
from seqgpt.tasks.steps import Plan, Reader, Steps, softmax
from seqgpt.vocabulary import Tokens, Vocabulary


def plan_generate(reader: Reader, task: Generate, text: str) -> Plan:
    warnings = reader.check_readable(text)
    prompt = reader.format.free(text)
    if len(prompt) > reader.context_tokens:
        raise TooLargeError(
            messages.PROMPT_TOO_LONG(count=len(prompt), limit=reader.context_tokens)
        )

    def merge(answers: list[Tokens]) -> Generation:
        is_cut = answers[0][-1] not in reader.vocabulary.end_tokens
        cut = [messages.ANSWER_CUT(limit=task.max_new_tokens)] if is_cut else []
        return Generation(
            text=reader.vocabulary.decode(answers[0]).strip(), warnings=warnings + cut
        )

    return Plan([greedy(reader.vocabulary, prompt, task.max_new_tokens)], merge, len(prompt))


def greedy(vocabulary: Vocabulary, prompt: Tokens, max_new_tokens: int) -> Steps[Tokens]:
    """The model's own answer, with its end token if it reached one."""
    answer: Tokens = ()
    while len(answer) < max_new_tokens and vocabulary.end_tokens.isdisjoint(answer[-1:]):
        (scores,) = yield [Ask(prompt, answer, None)]
        choices = softmax(scores)
        answer += (max(choices, key=choices.__getitem__),)
    return answer
