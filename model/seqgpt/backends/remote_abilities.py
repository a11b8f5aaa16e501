"""What a server can do, found out at the start by small calls whose answers prove it.

Servers ignore keys that they do not know, so that a call succeeds says nothing.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from seqgpt.backends.remote_api import CHAT_CONSTRAINTS, COMPLETION_CONSTRAINTS, Api
from seqgpt.decoding.calls import Call, Completion
from seqgpt.errors import InvalidInputError, NotReadyError
from seqgpt.wording import messages

Complete = Callable[[Api, Call], Completion]

# The most that OpenAI, vLLM and Ollama list, and what stricter servers do.
_TOP_LOGPROBS = (20, 5)
# vLLM's and llama.cpp's way, and Ollama's.
_NO_REASONING = ({"chat_template_kwargs": {"enable_thinking": False}}, {"reasoning_effort": "none"})
# No model says this by itself, and the prompt does not have it.
_WORD = "quince-417"
_SCHEMA = {
    "type": "object",
    "properties": {
        "word": {"type": "string", "enum": [_WORD]},
        "more": {"type": "array", "items": {"type": "string"}},
    },
    "required": ["word", "more"],
    "additionalProperties": False,
}
_HAS_WORD = re.compile(rf'\s*(\{{.*"word"\s*:\s*")?{_WORD}', re.DOTALL)


def with_abilities(api: Api, complete: Complete, prompt: str, reasoning_tokens: int) -> Api:
    """`reasoning_tokens` is the room for a model that cannot be kept from reasoning."""
    free = Call(prompt, 4, is_question=True)
    forced = replace(free, max_tokens=24, schema=_SCHEMA, answers=(_WORD,))

    def tried(changed: Api, call: Call) -> Completion | None:
        try:
            return complete(changed, call)
        except (InvalidInputError, NotReadyError) as error:
            if messages.REMOTE_BUSY.matches(error.message):
                raise
            complete(api, free)  # raises if it is the server that fails, and not the key
            return None

    if complete(api, free).has_reasoned:
        ways = (replace(api, extras=extras) for extras in _NO_REASONING)
        direct = (way for way in ways if (said := tried(way, free)) and not said.has_reasoned)
        api = next(direct, replace(api, reasoning_tokens=reasoning_tokens))
    for count in _TOP_LOGPROBS:
        if said := tried(scoring := replace(api, top_logprobs=count), free):
            api = scoring if _has_probabilities(said) else api
            break
    for constraint in CHAT_CONSTRAINTS if api.is_chat else COMPLETION_CONSTRAINTS:
        said = tried(held := replace(api, constraint=constraint), forced)
        if said and _HAS_WORD.match(said.text):
            return held
    return api


def _has_probabilities(completion: Completion) -> bool:
    """Some servers fill the keys with zeros."""
    tokens = completion.tokens
    return any(0 < (p or 0) < 1 for t in tokens for p in (t.probability, *t.likeliest.values()))
