"""The program `seqgpt-web`."""

import os
import shutil
import socket
import sys
import tempfile
from contextlib import suppress

import uvicorn

from seqgpt.system.garbage import lasting_objects
from seqgpt_supervisor.programs.child import begin
from seqgpt_webui.pages.type_stubs import skip_type_stubs

# An open page holds a stream for ever, and uvicorn would wait for it.
_GRACEFUL_SHUTDOWN_S = 2
_BACKLOG = 2048


def main() -> None:
    settings = begin()
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:  # before the slow imports, so that supervisord sees a failed start and gives up
        listener = socket.create_server(
            (settings.host, settings.port), family=family, backlog=_BACKLOG
        )
    except OSError as error:
        sys.exit(f"Cannot listen on {settings.host}:{settings.port}: {error.strerror}")
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    scratch = settings.home / "tmp"
    shutil.rmtree(scratch, ignore_errors=True)
    with suppress(OSError):  # on a full disk clicks are still answered
        scratch.mkdir(0o700, exist_ok=True)
    # Or Python would pass over a folder that is full, and put users' files in /tmp.
    tempfile.tempdir = str(scratch)
    os.environ.update(
        TMPDIR=str(scratch),
        GRADIO_TEMP_DIR=str(scratch / "gradio"),
        GRADIO_ANALYTICS_ENABLED="False",
        # Even with analytics off, Gradio summarises its history after every queued event.
        GRADIO_ANALYTICS_CACHE_FREQUENCY="1000000000",
        GRADIO_ANALYTICS_MAX_EVENTS="100",
    )
    skip_type_stubs()
    with lasting_objects():
        from seqgpt_webui.app import create_app  # Gradio reads those variables at import

        app = create_app(settings)
    config = uvicorn.Config(
        app,
        root_path=settings.sub_path,
        access_log=False,
        log_config=None,
        timeout_graceful_shutdown=_GRACEFUL_SHUTDOWN_S,
    )
    uvicorn.Server(config).run([listener])


if __name__ == "__main__":
    main()
