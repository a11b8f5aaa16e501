"""Commands use the running service when there is one, and otherwise load the model themselves."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from seqgpt.options import ModelInfo
from seqgpt.requests import Request
from seqgpt.results import Reply
from seqgpt.worker.client import WorkerClient
from seqgpt_supervisor import lifecycle
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.rpc import Supervisor
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.cli.console import errors, progress_line

# A service that differs in one of these would give other answers than were asked for.
_DECISIVE = {"model", "precision", "decoding", "context_tokens", "backend"}


@dataclass(frozen=True)
class Answerer:
    model: ModelInfo
    ask: Callable[[Request], Coroutine[None, None, Reply]]


@contextmanager
def open_answerer(settings: Settings) -> Iterator[Answerer]:
    if served := served_model(settings):
        worker = WorkerClient(Home(settings.home).worker_socket)
        yield _announced(Answerer(served, lambda request: worker.infer(request, None)))
        return

    from seqgpt.loader import load_engine

    async def ask(request: Request) -> Reply:
        return (await asyncio.wrap_future(engine.submit(request))).reply

    logging.getLogger("seqgpt.loader").disabled = True  # a fallback is announced below
    with progress_line() as progress:
        engine = load_engine(settings.engine_options(), progress)
    with closing(engine):
        yield _announced(Answerer(engine.info, ask))


def served_model(settings: Settings) -> ModelInfo | None:
    """The running service's model once it is ready, unless the settings ask for another."""
    home = Home(settings.home)
    if not Supervisor(home).pid():
        return None
    running = Settings.stored(home)
    if any(
        getattr(running, n) != getattr(settings, n) for n in _DECISIVE & settings.model_fields_set
    ):
        return None
    with progress_line() as progress:
        model = asyncio.run(lifecycle.wait_for_model(home, progress))
    return None if model.fallback_notice and not settings.fallback else model


def _announced(answerer: Answerer) -> Answerer:
    if notice := answerer.model.fallback_notice:
        errors.print(f"WARNING: {notice}", style="yellow")
    return answerer
