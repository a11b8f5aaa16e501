"""`up` outwaits a web process that is migrating, and gives up on one that is stuck."""

import subprocess
import sys
import time
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from seqgpt_supervisor.errors import ServiceError
from seqgpt_supervisor.home import Home
from seqgpt_webui.cli import service


@pytest.mark.long
@pytest.mark.parametrize(
    ("program", "outcome"),
    [
        ("while True: pass", nullcontext()),
        ("input()", pytest.raises(ServiceError, match="did not come up")),
    ],
    ids=["working", "stuck"],
)
def test_the_page_is_waited_for_while_its_process_works(tmp_path, monkeypatch, program, outcome):
    command = [sys.executable, "-c", f"print(flush=True)\n{program}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as web:
        web.stdout.readline()
        answers_at_s = time.monotonic() + 5
        monkeypatch.setattr(service, "_WEB_IDLE_S", 2.0)
        monkeypatch.setattr(service, "_WORK_CPU_S", 0.01)
        monkeypatch.setattr(service, "_answers", lambda *_, **__: time.monotonic() > answers_at_s)
        monkeypatch.setattr(service.Settings, "stored", lambda _: SimpleNamespace(url=""))
        monkeypatch.setattr(service.lifecycle, "check_program", lambda *_: web)
        try:
            with outcome:
                service._wait_for_page(Home(tmp_path))
        finally:
            web.kill()
