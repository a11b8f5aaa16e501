"""The program `seqgpt560m`."""

import asyncio
import os
import signal
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from seqgpt.engine.engine import Engine
from seqgpt.errors import LoadError
from seqgpt.loading.loader import load_engine
from seqgpt.loading.options import Options
from seqgpt.loading.sources import Progress
from seqgpt.serving.cluster.engine import ClusterEngine
from seqgpt.serving.worker import Worker
from seqgpt.wording import messages
from seqgpt_supervisor.cluster import note_deployment
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.programs.child import begin

_MAX_DEATHS_WHILE_LOADING = 5


def load_unless_it_kills(deaths: Path, options: Options, progress: Progress) -> Engine:
    """supervisord would restart for ever a worker that the kernel kills while it loads."""
    count = deaths.stat().st_size if deaths.exists() else 0
    try:
        if count >= _MAX_DEATHS_WHILE_LOADING:
            raise LoadError(messages.DIED_LOADING(count=count))
        with suppress(OSError), deaths.open("ab") as file:
            file.truncate(count + 1)  # the size is the count, which takes no room on a full disk
        return load_engine(options, progress)
    finally:
        deaths.unlink(missing_ok=True)


def main() -> None:
    settings = begin()
    home = Home(settings.home)
    deaths = home.run / "loading"

    def leave() -> None:
        deaths.unlink(missing_ok=True)
        worker.take_leave(settings.hung_after_s)
        os._exit(0)  # at once: a pass or a download cannot be interrupted

    options = settings.engine_options()
    if cluster := settings.cluster_options():
        note_deployment(home, cluster)
        worker = Worker(partial(ClusterEngine, cluster, options))
    else:
        worker = Worker(partial(load_unless_it_kills, deaths, options))
    # The model's thread needs the interpreter after every operation, and so waits this long for a
    # thread that is planning a long text. Python's own 5 ms would add up to seconds.
    sys.setswitchinterval(0.0002)

    async def serve() -> None:
        # On the loop, and so never in the middle of something that holds the engine's lock.
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, leave)
        await worker.serve(lambda: home.worker_socket)
        os._exit(1)  # at once: a broken CUDA may hang the interpreter's shutdown

    asyncio.run(serve())


if __name__ == "__main__":
    main()
