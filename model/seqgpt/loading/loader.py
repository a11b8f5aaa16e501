"""From options to a running engine: fetch the files, choose a format and a backend, warm up."""

import json
import logging
import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from seqgpt.backends.base import Backend, Capacity, common_length
from seqgpt.decoding.vocabulary import Tokens, Vocabulary
from seqgpt.engine.engine import Engine
from seqgpt.engine.status import ModelInfo
from seqgpt.errors import LoadError, SeqGPTError, first_line
from seqgpt.formats.base import PromptFormat
from seqgpt.formats.instruction import InstructionFormat
from seqgpt.formats.seqgpt import GEN, SeqGPTFormat
from seqgpt.formats.translation import choose_translator, is_first_t5
from seqgpt.loading.options import DEFAULT_MODEL, FALLBACK_MODEL, NO_ENCODER, Options
from seqgpt.loading.self_test import tested_backend
from seqgpt.loading.sources import DownloadError, Progress, fetch, fingerprint
from seqgpt.tasks.generate import LocalWriter
from seqgpt.tasks.likeness import Encoder
from seqgpt.tasks.plan import Reader
from seqgpt.tasks.planner import Planner
from seqgpt.wording import messages

logger = logging.getLogger(__name__)

_CONTENT = "\x00content\x00"


def load_engine(
    options: Options, progress: Progress = lambda _: None, *, always_compare: bool = False
) -> Engine:
    """`always_compare` is for the self-test."""
    # Both libraries otherwise call home in the background.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    # Read when torch is imported. By default a thread that waits for another spins for
    # milliseconds, which on a busy machine is its whole turn. This is tens of microseconds.
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    if options.engine_url:
        engine = _connect(options.engine_url, options)
    else:
        engine = _load(options, progress, always_compare)
    for notice in engine.info.warnings:
        logger.warning("%s", notice)
    progress(messages.WARMING_UP())
    try:
        engine.warm_up()
    except SeqGPTError as error:
        engine.close()
        raise LoadError(error.message) from error
    return engine


def load_format(folder: Path, *, adds_generation_prompt: bool = True) -> PromptFormat:
    """The prompt format that suits the model in `folder`, with its vocabulary."""
    config = _read_json(folder / "config.json")
    ends = _read_json(folder / "generation_config.json").get("eos_token_id")
    ends = config.get("eos_token_id", []) if ends is None else ends
    end_tokens = ends if isinstance(ends, list) else [ends]

    # SeqGPT's tokenizer is read without transformers, whose import costs seconds and memory.
    if config.get("model_type") == "bloom" and (folder / "tokenizer.json").is_file():
        vocabulary = Vocabulary(Tokenizer.from_file(str(folder / "tokenizer.json")), end_tokens)
        if (gen_token := vocabulary.special(GEN)) is not None:
            return SeqGPTFormat(vocabulary, gen_token)

    from transformers import AutoTokenizer

    tokenizer: Any = AutoTokenizer.from_pretrained(folder)
    chat_frame = _chat_frame(tokenizer, adds_generation_prompt) if tokenizer.chat_template else None
    vocabulary = Vocabulary(tokenizer.backend_tokenizer, end_tokens)
    if (gen_token := vocabulary.special(GEN)) is not None:
        return SeqGPTFormat(vocabulary, gen_token)
    is_base_model = not chat_frame and not config.get("is_encoder_decoder")
    return InstructionFormat(
        vocabulary, chat_frame or vocabulary.frame(), "\nAnswer:" if is_base_model else ""
    )


def fetch_or_fall_back(options: Options, progress: Progress) -> tuple[str, Path, str]:
    """The model's name, its folder, and a notice if it stands in for SeqGPT."""
    name = options.model or DEFAULT_MODEL
    try:
        return name, fetch(name, options.source, progress), ""
    except DownloadError as refusal:
        if options.model or not options.fallback:
            raise
        try:
            folder = fetch(FALLBACK_MODEL, options.source, progress)
        except DownloadError:
            raise refusal from None
        notice = messages.FALLING_BACK(model=FALLBACK_MODEL, reason=refusal.message)
        return FALLBACK_MODEL, folder, notice


def _load(options: Options, progress: Progress, always_compare: bool) -> Engine:
    name, folder, fallback_notice = fetch_or_fall_back(options, progress)
    progress(messages.LOADING(model=name))
    try:
        # A thread that has run torch keeps a team of helpers, and OpenMP makes every team sleep
        # between operations once there are more helpers than cores. So this thread ends.
        with ThreadPoolExecutor(1, "seqgpt-build") as thread:
            built = thread.submit(_build, name, folder, options, fallback_notice, always_compare)
        return built.result()
    except SeqGPTError:
        raise
    except Exception as error:  # a damaged file fails in many ways, deep inside other libraries
        raise LoadError(messages.CANNOT_LOAD(folder=folder, cause=first_line(error))) from error


def _build(
    name: str, folder: Path, options: Options, fallback_notice: str, always_compare: bool
) -> Engine:
    from seqgpt.loading.ways import Ways

    config, weights = _read_json(folder / "config.json"), fingerprint(folder)
    translator = choose_translator(
        options.translator, f"{config.get('model_type')} {Path(name).name}"
    )
    prompt_format = load_format(
        folder, adds_generation_prompt=not translator or translator.adds_generation_prompt
    )
    reader = Reader(
        name, prompt_format, options.context_tokens or prompt_format.default_context_tokens
    )
    ways = Ways(folder, config, options)
    placed, self_test = tested_backend(ways, reader, weights, always_compare=always_compare)
    backend: Any = placed.backend
    first, second = (prompt_format.classify(text, ["a", "b"]) for text in ("a", "好"))
    backend.keep_opening(first[: common_length(first, second)])

    # Reference decoding always has the plain backend, which can search.
    search = backend.beam_search if options.decoding == "reference" else None
    scoring = None if translator and translator.only_translates else reader
    planner = Planner(name, LocalWriter(reader), translator, _encoder(options), scoring, search)
    lacks_gen = config.get("model_type") == "bloom" and not isinstance(prompt_format, SeqGPTFormat)
    notice = messages.NO_GEN_TOKEN() if lacks_gen else ""
    return _engine(
        planner,
        backend,
        options,
        device=str(placed.device),
        decoding=options.decoding,
        threads=ways.threads,
        context_tokens=reader.context_tokens,
        reads_chinese=not reader.vocabulary.unknown_characters("你好"),
        fingerprint=weights,
        plain_reason=ways.plain_reason,
        format_notice=notice,
        finds_one_value=prompt_format.asks_fields_apart,
        self_test=self_test,
        fallback_notice=fallback_notice,
        cpu_reason=placed.cpu_reason,
        gpu_uuid=placed.gpu_uuid,
    )


def _connect(url: str, options: Options) -> Engine:
    from seqgpt.loading.remote import connect

    remote = connect(url, options)
    reader = remote.reader
    asked = None if remote.only_translates else reader
    return _engine(
        Planner(reader.name, reader, remote.translator, _encoder(options), asked),
        remote.backend,
        options,
        device="remote",
        decoding="fast",
        threads=0,
        context_tokens=0,
        reads_chinese=True,
        fingerprint="remote",
        engine_notice=remote.notice,
        has_scores=reader.has_scores,
        calls_at_once=remote.backend.capacity.max_running,
    )


def _encoder(options: Options) -> Encoder:
    if options.encoder == NO_ENCODER:
        return Encoder(NO_ENCODER, None)
    return Encoder(options.encoder, partial(fetch, options.encoder, options.source, lambda _: None))


def _engine(planner: Planner, backend: Backend[Any], options: Options, **details: Any) -> Engine:
    translator = planner.translator
    info = ModelInfo(
        encoder=options.encoder,
        name=planner.model,
        backend=backend.name,
        precision=backend.precision,
        tasks=planner.tasks,
        is_translator=bool(
            translator and (translator.only_translates or is_first_t5(planner.model))
        ),
        translator=translator.name if translator else "none",
        source_languages=translator.sources if translator else (),
        target_languages=translator.targets if translator else (),
        **details,
    )
    capacity = Capacity(
        batch_tokens=options.batch_tokens or backend.capacity.batch_tokens,
        max_running=options.max_running or backend.capacity.max_running,
        held_tokens=max(options.batch_tokens or 0, backend.capacity.held_tokens),
    )
    return Engine(
        info,
        planner,
        backend,
        capacity,
        max_queue=options.max_queue,
        cache_entries=options.cache_entries,
    )


def _chat_frame(tokenizer: Any, adds_generation_prompt: bool) -> tuple[Tokens, Tokens]:
    """The tokens that a chat template puts around one user message."""
    chat = tokenizer.apply_chat_template(
        [{"role": "user", "content": _CONTENT}],
        tokenize=False,
        add_generation_prompt=adds_generation_prompt,
    )
    opening, closing = (
        tuple(tokenizer.encode(side, add_special_tokens=False)) for side in chat.split(_CONTENT)
    )
    return opening, closing


def _read_json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}
