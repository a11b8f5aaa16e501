"""A click on the real service while other programs, or our own work, share its cores."""

import asyncio
import os
import tempfile
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

from benchmarks.report import table
from benchmarks.scans import write_scan
from benchmarks.serving import TEXTS, click, p95
from benchmarks.workload import EN, cases
from seqgpt.codebook.questions import Embed
from seqgpt.engine.request import Request
from seqgpt.serving.client import WorkerClient
from seqgpt_supervisor.settings_file import stored_settings
from seqgpt_webui.cli.traffic import Client
from tests.support.faults import bystander, repeating
from tests.support.service import Service, wait_for

_CLICKS = 20
_EXAMPLES = 60


def run(model, name):
    with tempfile.TemporaryDirectory() as home, Service(Path(home), model) as service:
        service.env |= {"SEQGPT_THREADS": ""}
        service.env.pop("OMP_NUM_THREADS", None)
        client, rows = Client(stored_settings(service.up().home)), []
        for title, load in (
            ("A busy loop on each core", partial(_busy_loops, 1, False)),
            ("The same, each in its own session", partial(_busy_loops, 1, True)),
            ("Three on each core, likewise", partial(_busy_loops, 3, True)),
            ("The encoder", _encoding),
            ("Learning", _learning),
            ("Reading scans", _scanning),
        ):
            before = _clicks(client)
            with load(service):
                busy = _clicks(client)
            idle_ms = median(before + _clicks(client))
            ratios = (f"{figure(busy) / idle_ms:.1f}×" for figure in (median, p95))
            rows.append((title, f"{idle_ms:.0f}", f"{median(busy):.0f}", *ratios))
        header = ("Beside", "Idle, ms", "Busy, ms", "Times idle", "P95, times the idle median")
        table(f"A classification by {name}: medians of {_CLICKS}", header, rows)


def _clicks(client):
    client.close()  # the service may have dropped an idle connection
    times = []
    for number in range(_CLICKS):
        time.sleep(0.1 + number % 7 / 30)
        outcome = click(client)
        if outcome.status != 200:
            raise RuntimeError(f"A click got {outcome.status}")
        times.append(outcome.wall_ms)
    return times


@contextmanager
def _busy_loops(a_core, are_apart, _):
    """With `autogroup`, Linux shares the cores between sessions first, and the service is one."""
    with ExitStack() as stack:
        for core in [*os.sched_getaffinity(0)] * a_core:
            placing = f"import os; os.sched_setaffinity(0, [{core}])"
            if are_apart:
                placing += "; os.setsid()"
            stack.enter_context(bystander(f"{placing}; print(flush=True)\nwhile True: pass"))
        yield


@contextmanager
def _encoding(service):
    worker = WorkerClient(service.home.worker_socket)
    request = Request.of(Embed(), TEXTS[:128], origin="job", use_cache=False)
    asyncio.run(worker.infer(request, None))  # which loads the encoder
    with repeating(lambda: asyncio.run(worker.infer(request, None)), threads=2):
        yield


@contextmanager
def _learning(service):
    """Fields, which are the heavier to learn. Each lesson follows one more correction."""
    texts = {case.text: case for case in cases("extract", 40 * _EXAMPLES) if case.text.isascii()}
    examples = [_example(case) for case in texts.values()]
    question = {"name": "facts", "kind": "values", "fields": EN["fields"]}
    codebook = {"version": 1, "questions": [question]}
    made = service.post("/v1/projects", name="a", codebook=codebook, examples=examples[:_EXAMPLES])
    made = made.raise_for_status().json()
    path, headers = f"/v1/projects/{made['id']}", {"X-Visitor-Key": made["visitor_key"]}
    numbers = count(_EXAMPLES)

    def learn():
        body = {"examples": [examples[next(numbers)]]}
        service.http.post(f"{path}/examples", json=body, headers=headers).raise_for_status()
        service.http.post(f"{path}/learn", headers=headers, timeout=600).raise_for_status()

    learn()
    with repeating(learn):
        yield


def _example(case):
    lines = (line.split(": ") for line in case.answer.splitlines())
    return {"text": case.text, "answers": {"facts": {"values": {f: [v] for f, v in lines}}}}


@contextmanager
def _scanning(service):
    scan = write_scan(service.home.path / "scan.pdf", pages=40).read_bytes()
    job = service.http.post("/v1/jobs", files={"file": ("scan.pdf", scan)}, data={"fields": "city"})
    job = job.raise_for_status().json()
    path, headers = f"/v1/jobs/{job['id']}", {"X-Visitor-Key": job["visitor_key"]}
    wait_for(lambda: service.http.get(path, headers=headers).json()["pages_read"])
    yield
    if service.http.get(path, headers=headers).json()["pages_read"] == 40:
        raise RuntimeError("The scans were read before the clicks had ended")
    service.http.post(f"{path}/cancel", headers=headers).raise_for_status()
