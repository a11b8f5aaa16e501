"""Replicas on a local Ray, and the ceilings of the parts that there is only one of."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.report import table
from benchmarks.serving import TEXTS, click, p95
from benchmarks.workload import EN
from seqgpt_supervisor.rpc import WEB, WORKER
from seqgpt_supervisor.settings_file import stored_settings
from seqgpt_webui.cli.traffic import Client, run_clients
from tests.support import jobs, namespace
from tests.support.examples import TINY_MODEL
from tests.support.service import Service, wait_for

ROWS = 250


def run(folder):
    if reason := namespace.why_impossible():
        print(f"\nThe cluster benchmark is left out, for want of a network namespace: {reason}")
    else:
        subprocess.run(namespace.isolated(sys.executable, "-m", __name__, folder), check=True)


def _service(home, folder, *flags):
    return Service(Path(home), folder).up(*flags)


def _wait_for_replicas(service):
    def replicas():
        return service.http.get("/v1/diagnostics").json()["replicas"]

    wait_for(lambda: (now := replicas()) and now["ready"] == now["wanted"], timeout_s=300)


def _job(service, count, salt):
    lines = (f'"{TEXTS[n % len(TEXTS)]} {salt}{n}"' for n in range(count))
    content = "\n".join(["text", *lines]).encode()
    return jobs.create(service, content, labels=",".join(EN["labels"])).json()


def _rows_per_s(service, count, salt):
    started_s, job = time.monotonic(), _job(service, count, salt)
    while jobs.progress(service, job)["state"] != "done":
        time.sleep(0.5)
    return count / (time.monotonic() - started_s)


def _clicks(client):
    return [(time.sleep(0.2 + n % 7 / 20), click(client))[1] for n in range(20)]


def _replicas(folder):
    rates, rows = {1: [], 2: []}, {}
    for count in (1, 2, 2, 1):
        with (
            tempfile.TemporaryDirectory() as home,
            _service(home, folder, "--replicas", count) as service,
        ):
            _wait_for_replicas(service)
            rates[count].append(_rows_per_s(service, ROWS, "a"))
            if count not in rows:
                client = Client(stored_settings(service.home))
                idle = _clicks(client)
                _job(service, 10 * ROWS, "b")
                rows[count] = [
                    f"{p95([o.wall_ms for o in outcomes]):.0f}"
                    for outcomes in (idle, _clicks(client))
                ]
    table(
        f"A file job of {ROWS} rows on one-core replicas",
        ("Replicas", "Rows a second", "Times one", "Click P95, idle, ms", "During a job"),
        [
            (
                n,
                " and ".join(f"{r:.2f}" for r in rates[n]),
                f"{median(rates[n]) / median(rates[1]):.2f}",
                *rows[n],
            )
            for n in rates
        ],
    )


def _ceilings():
    """What a process can do on its one core is the inverse of the CPU time that it needs."""
    rows = []
    with (
        tempfile.TemporaryDirectory() as home,
        _service(home, TINY_MODEL, "--replicas", 2) as service,
    ):
        _wait_for_replicas(service)
        settings = stored_settings(service.home)
        processes = [service.process(name) for name in (WEB, WORKER)]

        def cpu_s():
            return [sum(process.cpu_times()[:2]) for process in processes]

        for what, work in (
            ("Row of a file job", lambda: (_rows_per_s(service, 20_000, ""), 20_000)[1]),
            ("Single request", lambda: len(run_clients(settings, 8, 20, click)[0])),
        ):
            before, count = cpu_s(), work()
            costs = [(b - a) / count for a, b in zip(before, cpu_s(), strict=True)]
            rows.append((what, *(f"{s * 1000:.2f} ms, {1 / s:,.0f} a second" for s in costs)))
    table("CPU time and ceiling", ("For each", "Web process, with SQLite", "Worker"), rows)


if __name__ == "__main__":
    assert namespace.is_isolated()
    _replicas(sys.argv[1])
    _ceilings()
