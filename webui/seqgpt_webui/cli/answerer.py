"""Commands use the running service when there is one, and otherwise load the model themselves."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from seqgpt.engine.request import Reply, Request
from seqgpt.engine.status import ModelInfo
from seqgpt.serving.client import WorkerClient
from seqgpt_supervisor import lifecycle
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.rpc import Supervisor
from seqgpt_supervisor.settings import Settings
from seqgpt_supervisor.settings_file import stored_settings
from seqgpt_webui.cli.console import errors, progress_line

if TYPE_CHECKING:
    from seqgpt.engine.engine import Engine

# A service that differs in one of these would give other answers than were asked for.
_DECISIVE = {
    "model",
    "encoder",
    "precision",
    "decoding",
    "context_tokens",
    "backend",
    "translator",
    "engine_url",
}


@dataclass(frozen=True)
class _Service:
    model: ModelInfo
    _home: Home

    async def ready_model(self) -> ModelInfo:
        return await lifecycle.wait_for_model(self._home, lambda _: None)

    async def ask(self, request: Request) -> Reply:
        return await WorkerClient(self._home.worker_socket).infer(request, None)


@dataclass(frozen=True)
class _InProcess:
    model: ModelInfo
    _engine: "Engine"

    async def ready_model(self) -> ModelInfo:
        return self.model

    async def ask(self, request: Request) -> Reply:
        return (await asyncio.wrap_future(self._engine.submit(request))).reply


@contextmanager
def open_answerer(settings: Settings) -> Iterator[_Service | _InProcess]:
    if served := served_model(settings):
        _announce(served)
        yield _Service(served, Home(settings.home))
        return

    from seqgpt.loading.loader import load_engine

    logging.getLogger("seqgpt.loading.loader").disabled = True  # its warnings are announced below
    with progress_line() as progress:
        engine = load_engine(settings.engine_options(), progress)
    with closing(engine):
        _announce(engine.info)
        yield _InProcess(engine.info, engine)


def served_model(settings: Settings) -> ModelInfo | None:
    """The running service's model once it is ready, unless the settings ask for another."""
    home = Home(settings.home)
    if not Supervisor(home).pid():
        return None
    running = stored_settings(home)
    if any(
        getattr(running, n) != getattr(settings, n) for n in _DECISIVE & settings.model_fields_set
    ):
        return None
    with progress_line() as progress:
        model = asyncio.run(lifecycle.wait_for_model(home, progress))
    is_elsewhere = settings.device == "cuda" and model.device == "cpu"
    return None if is_elsewhere or (model.fallback_notice and not settings.fallback) else model


def _announce(model: ModelInfo) -> None:
    for warning in model.warnings:
        errors.print(f"WARNING: {warning}", style="yellow")
