"""`up` outwaits a web process that is migrating, and gives up on one that is stuck."""

import time
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from seqgpt_supervisor.errors import ServiceError
from seqgpt_supervisor.home import Home
from seqgpt_webui.cli import service
from tests.support.faults import bystander, cpu_hog


@pytest.mark.long
@pytest.mark.parametrize(
    ("start", "outcome"),
    [(cpu_hog, nullcontext()), (bystander, pytest.raises(ServiceError, match="did not come up"))],
    ids=["working", "stuck"],
)
def test_the_page_is_waited_for_while_its_process_works(tmp_path, monkeypatch, start, outcome):
    with start() as web:
        answers_at_s = time.monotonic() + 5
        monkeypatch.setattr(service, "_WEB_IDLE_S", 2.0)
        monkeypatch.setattr(service, "_WORK_CPU_S", 0.01)
        monkeypatch.setattr(service, "_answers", lambda *_, **__: time.monotonic() > answers_at_s)
        monkeypatch.setattr(service, "stored_settings", lambda _: SimpleNamespace(url=""))
        monkeypatch.setattr(service.lifecycle, "check_program", lambda *_: web)
        with outcome:
            service._wait_for_page(Home(tmp_path))
