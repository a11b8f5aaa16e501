"""Connecting to a remote engine: which model it is, how that is asked, and what it can do."""

from dataclasses import dataclass, replace

from seqgpt.backends.remote import RemoteBackend
from seqgpt.errors import LoadError, SeqGPTError
from seqgpt.formats.remote import RemoteFormat
from seqgpt.formats.remote_chat import ChatFormat
from seqgpt.formats.remote_seqgpt import RemoteSeqGPTFormat
from seqgpt.formats.seqgpt import GEN, SeqGPTFormat, classify_prompt
from seqgpt.formats.translation import Translator, choose_translator
from seqgpt.loading.options import Options
from seqgpt.tasks.remote import RemoteReader
from seqgpt.wording import messages
from seqgpt.wording.phrase import joined

# For a server that does not say. Ollama cuts a longer prompt than it was set to without a word.
_USUAL_TOKENS = 2048
# Longer prompts cost more and are read less well than windows are.
_MOST_PROMPT_TOKENS = 8192
_MOST_ANSWER_TOKENS, _MOST_REASONING_TOKENS = 1024, 2048
_HELLO, _SEQGPT_HELLO = "Say hello.", classify_prompt("Hello", ("greeting", "farewell"), "")


@dataclass(frozen=True)
class Remote:
    backend: RemoteBackend
    reader: RemoteReader
    translator: Translator | None

    @property
    def only_translates(self) -> bool:
        return bool(self.translator and self.translator.only_translates)

    @property
    def notice(self) -> str:
        """What was found out about the server."""
        bound = messages.REMOTE_BOUND(count=self.backend.capacity.max_running)
        if self.only_translates:
            return bound
        api = self.backend.api
        abilities = messages.REMOTE_ABILITIES(
            format=messages.AS_CHAT() if api.is_chat else messages.AS_SEQGPT(),
            structure=messages.HAS() if api.constraint else messages.LACKS(),
            scores=messages.HAS() if api.top_logprobs else messages.LACKS(),
        )
        return joined([abilities, bound])


def connect(url: str, options: Options) -> Remote:
    backend = RemoteBackend(url, options.engine_key, options.timeout_s)
    try:
        return _examined(backend, options)
    except SeqGPTError as error:
        backend.close()
        raise LoadError(backend.pause_notice or error.message) from None


def _examined(backend: RemoteBackend, options: Options) -> Remote:
    served = backend.choose_model(options.model)
    backend.find_capacity(served, options.max_running)
    translator = choose_translator(options.translator, served.description)
    is_seqgpt = False
    if not (translator and translator.only_translates):
        # A name may be a path, and any model can lie in a folder that is named for this service.
        has_gen = backend.has_token(GEN)
        is_seqgpt = "seqgpt" in served.description.lower() if has_gen is None else has_gen
        room = (served.context_tokens or 2 * _MOST_REASONING_TOKENS) // 2
        backend.find_abilities(
            _SEQGPT_HELLO if is_seqgpt else _HELLO,
            is_chat=not is_seqgpt,
            reasoning_tokens=min(room, _MOST_REASONING_TOKENS),
        )
    api = backend.api
    if options.translator == "auto" and not (translator or is_seqgpt):
        translator = choose_translator("chat", "")
    if translator:
        translator = replace(translator, reasoning_tokens=api.reasoning_tokens)

    size = served.context_tokens - api.reasoning_tokens if served.context_tokens else _USUAL_TOKENS
    answer_tokens = min(size // 4, _MOST_ANSWER_TOKENS)
    most = SeqGPTFormat.default_context_tokens if is_seqgpt else _MOST_PROMPT_TOKENS
    prompts: RemoteFormat = RemoteSeqGPTFormat() if is_seqgpt else ChatFormat(bool(api.constraint))
    reader = RemoteReader(
        served.name,
        prompts,
        context_tokens=options.context_tokens or min(size - answer_tokens, most),
        answer_tokens=answer_tokens,
        has_scores=bool(api.top_logprobs),
    )
    return Remote(backend, reader, translator)
