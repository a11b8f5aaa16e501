"""The whole service under supervisord: overheads, memory, scaling, and overload."""

import asyncio
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from benchmarks.report import peak_memory_gb, table
from benchmarks.workload import EN, cases
from seqgpt.codebook.questions import Choice
from seqgpt.engine.request import Request
from seqgpt.serving.client import WorkerClient
from seqgpt_supervisor.rpc import WEB, WORKER
from seqgpt_supervisor.settings_file import stored_settings
from seqgpt_webui.cli.traffic import Client, run_clients
from tests.support.faults import repeating
from tests.support.service import Service

TEXTS = list(
    {case.text: 0 for case in cases("classify", 600, seed=2) if case.names == EN["labels"]}
)


def run(folder):
    with tempfile.TemporaryDirectory() as home, Service(Path(home), folder) as service:
        service.env |= {"SEQGPT_THREADS": "", "SEQGPT_DEVICE": ""}
        started_s = time.monotonic()
        service.up()
        rows = [("From `seqgpt up` to the first answer", f"{time.monotonic() - started_s:.0f} s")]
        settings = stored_settings(service.home)
        for measure in (_idle, _during_a_job, _scaling, _overload, _memory):
            rows += measure(service, settings)
        table("The service", ("Measure", "Figure"), rows)


def click(client, **body):
    body = body or {"text": TEXTS[0]}
    return client.call("/v1/classify", body | {"labels": EN["labels"], "cache": False})


def p95(values):
    return sorted(values)[round(0.95 * (len(values) - 1))]


def _idle(service, settings):
    client, peak_gb = Client(settings), peak_memory_gb(service.process(WORKER).pid)
    first, *steady = [click(client) for _ in range(31)]
    steady_ms = median(outcome.wall_ms for outcome in steady)
    yield "Worker's peak memory while loading", f"{peak_gb:.2f} GB"
    yield (
        "First request after ready",
        f"{first.wall_ms:.0f} ms, {first.wall_ms / steady_ms:.2f}× steady",
    )
    yield (
        "HTTP and socket overhead, median",
        f"{median(o.wall_ms - o.timing.total for o in steady):.1f} ms",
    )

    web = service.process(WEB)
    before = sum(web.cpu_times()[:2])
    time.sleep(20)
    yield (
        "Idle web process, sampler included",
        f"{(sum(web.cpu_times()[:2]) - before) / 20:.1%} of a core",
    )


def _during_a_job(service, settings):
    client, worker = Client(settings), WorkerClient(service.home.worker_socket)
    chunk = Request.of(Choice(EN["labels"]), TEXTS[:16], origin="job", use_cache=False)

    def clicks():
        return p95([(time.sleep(0.2 + n % 7 / 20), click(client).wall_ms)[1] for n in range(30)])

    idle_ms = clicks()
    with repeating(lambda: asyncio.run(worker.infer(chunk, None)), threads=2):
        busy_ms = clicks()
    yield "A click during a file job, P95", f"{busy_ms:.0f} ms, {busy_ms / idle_ms:.2f}× idle"


def _scaling(_, settings):
    client = Client(settings)
    for what, body, size in (
        ("rows", lambda n: {"texts": TEXTS[:n]}, 10),
        ("text", lambda n: {"text": " ".join(TEXTS[:n])}, 30),
    ):
        small = [click(client, **body(size))]
        large = click(client, **body(10 * size))
        small.append(click(client, **body(size)))
        ratio = large.wall_ms / median(outcome.wall_ms for outcome in small)
        yield f"Ten times the {what} ({size} to {10 * size} short texts)", f"{ratio:.1f}× the time"


def _overload(_, settings):
    def watch(path):
        return run_clients(settings, 1, 15, lambda client: (time.sleep(0.1), client.call(path))[1])[
            0
        ]

    with ThreadPoolExecutor() as pool:
        watching = {path: pool.submit(watch, path) for path in ("/health", "/v1/diagnostics")}
        outcomes, _ = run_clients(settings, 200, 15, click)
    statuses = Counter(outcome.status for outcome in outcomes)
    yield (
        "200 clients for 15 s",
        ", ".join(f"{n} × {status}" for status, n in sorted(statuses.items())),
    )
    for path, future in watching.items():
        times = [outcome.wall_ms for outcome in future.result()]
        yield f"`{path}` meanwhile", f"median {median(times):.0f} ms, worst {max(times):.0f} ms"


def _memory(service, _):
    yield (
        "Worker's resident memory after all this",
        f"{service.process(WORKER).memory_info().rss / 1e9:.2f} GB",
    )
