"""What the Diagnostics tab shows below its verdict: percentiles, incidents, and their wording."""

import json
import random
import re
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import get_args, get_type_hints

import httpx
import pytest

from seqgpt.codebook import questions
from seqgpt.engine.request import STAGES, Timing
from seqgpt.engine.status import Replica
from seqgpt.serving.protocol import Record, WorkerState
from seqgpt_supervisor import messages as did
from seqgpt_supervisor.audit import Entry
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.rpc import WEB, WORKER
from seqgpt_webui.diagnostics import nvml, strays
from seqgpt_webui.diagnostics.distribution import RANGES_S, Distribution, Latencies
from seqgpt_webui.diagnostics.endings import endings
from seqgpt_webui.diagnostics.facts import Cause, Facts, Probed
from seqgpt_webui.diagnostics.gpu import GpuState
from seqgpt_webui.diagnostics.history import History
from seqgpt_webui.diagnostics.latency import Percentiles
from seqgpt_webui.diagnostics.latency_history import LatencyHistory
from seqgpt_webui.languages import LANGUAGES, catalogue
from seqgpt_webui.pages import page
from seqgpt_webui.store.progress import JobState
from tests.support.service import wait_for
from tests.webui.test_verdict import sample

NOW = 1_700_000_000.0


def click(ms, at=NOW, origin="click"):
    return Record("id", at, "classify", origin, 1, 9, "ok", Timing(ms / 4, 0, ms * 0.75, 0, ms))


def test_each_range_has_its_own_requests_and_no_older_one():
    latencies = Latencies()
    for hours_ago, ms in ((170, 8000), (100, 4000), (23, 2000), (1.01, 1000), (0.9, 100), (0, 10)):
        new = Distribution.of([click(ms), click(9e9, origin="job")], [ms], [])
        latencies = latencies.with_added(new, NOW - hours_ago * 3600)
    found = {name: latencies.over(name, NOW) for name in RANGES_S}
    assert {name: [r.timing_ms.total for r in times.slowest] for name, times in found.items()} == {
        "hour": [100, 10],
        "day": [2000, 1000, 100, 10],
        "week": [4000, 2000, 1000, 100, 10],
    }
    assert found["day"].percentiles("web") == Percentiles(100, 2000, 2000)
    assert found["day"].percentiles("browser") == Percentiles(None, None, None)
    assert found["week"].shares()["queue"] == 0.25
    assert latencies.over("hour", NOW + 3600).count("total") == 0


def test_percentiles_are_within_a_tenth_and_a_busy_week_stays_small(tmp_path):
    rng = random.Random(0)
    times = [rng.lognormvariate(5, 1.5) for _ in range(1000)]
    busy = Distribution.of(map(click, times), times, times)
    assert vars(busy.percentiles("total")) == pytest.approx(vars(Percentiles.of(times)), rel=0.1)

    history = LatencyHistory(Home(tmp_path), may_store=True)
    slices = {name: dict.fromkeys(range(24), busy) for name in RANGES_S}
    history._current = replace(history._current, latencies=Latencies(slices))
    history.store()
    assert (tmp_path / "latency.json").stat().st_size < 700_000


def test_a_new_web_process_has_the_times_and_counts_none_twice(tmp_path):
    def started(records):
        history = LatencyHistory(Home(tmp_path), may_store=True)
        facts = Facts([sample(NOW)], web_times=[(NOW, 3.0)])
        history.note(facts, records)
        times = history.note(facts, []).over("hour", NOW)
        return times.count("total"), times.count("web")

    assert started([click(10, NOW - 5)]) == (1, 1)
    assert started([click(10, NOW - 5), click(20, NOW - 1)]) == (2, 2)


@pytest.mark.parametrize(
    ("content", "is_kept"), [('{"version": 1, "until"', False), ('{"version": 99}', True)]
)
def test_a_damaged_file_is_begun_again_and_a_newer_one_left_alone(tmp_path, content, is_kept):
    (path := tmp_path / "latency.json").write_text(content)
    LatencyHistory(Home(tmp_path), may_store=True).note(Facts([sample(NOW)]), [click(10)])
    assert (path.read_text() == content) == is_kept


def test_the_range_is_a_parameter(service):
    assert service.http.get("/v1/diagnostics?range=week").json()["range"] == "week"
    assert service.http.get("/v1/diagnostics?range=year").status_code == 422


def ending(actor="watchdog", pid=7, ago_s=1):
    at = datetime.fromtimestamp(NOW - ago_s, UTC).isoformat()
    return Entry(at, actor, did.RESTART(program=WORKER), did.ENDING(pid=pid))


STOPPED = f"stopped: {WORKER} (exit status 0)"


@pytest.mark.parametrize(
    ("line", "actions", "expected"),
    [
        (STOPPED, [ending()], "watchdog"),
        (STOPPED, [], "unknown"),
        (STOPPED, [ending(pid=6)], "unknown"),
        (STOPPED, [ending(ago_s=-2)], "unknown"),
        (STOPPED, [ending(ago_s=60)], "unknown"),
        (STOPPED, [ending(), ending("command line")], "unknown"),
        (STOPPED, [replace(ending(), outcome=did.BEGUN())], "unknown"),
        (f"stopped: {WORKER} (exit status 1)", [], "unknown"),
        (f"exited: {WORKER} (terminated by SIGKILL; not expected)", [], "unknown"),
        (f"exited: {WORKER} (exit status 0; expected)", [], "unknown"),
        (f"exited: {WORKER} (exit status 1; not expected)", [], "crash"),
        (f"exited: {WORKER} (terminated by SIGSEGV (core dumped))", [ending()], "crash"),
        (f"exited: {WEB} (terminated by SIGTERM; not expected)", [ending("admin")], "admin"),
        (f"exited: {WEB} (terminated by SIGKILL; not expected)", [ending("admin")], "unknown"),
    ],
)
def test_an_actor_is_named_only_for_the_process_that_they_ended(line, actions, expected):
    at = f"{datetime.fromtimestamp(NOW):%Y-%m-%d %H:%M:%S},000 INFO"
    log = [f"{at} spawned: '{line.split()[1]}' with pid 7", f"{at} {line}"]
    (incident,) = endings(log, actions, 0)
    assert (incident.actor or ("crash" if incident.is_crash else "unknown")) == expected


def test_the_incidents_of_version_1_lose_their_guesses(tmp_path):
    common = {"at": NOW, "program": WORKER, "seconds": 2.0, "verdict": "healthy", "log": ["x"]}
    ends = [(1, None, "supervisorctl"), (None, "SIGKILL", None), (1, None, None)]
    incidents = [common | dict(zip(("exit_code", "signal", "actor"), e, strict=True)) for e in ends]
    stored = {"version": 1, "verdict": "healthy", "minutes": [], "incidents": incidents}
    (tmp_path / "history.json").write_text(json.dumps(stored))
    history = History(Home(tmp_path))
    assert [(own.actor, own.is_crash) for own in history.incidents] == [
        (None, False),
        (None, False),
        (None, True),
    ]
    history.note(Facts([sample(NOW)]), "loading")
    assert json.loads((tmp_path / "history.json").read_text())["version"] == 2
    assert History(Home(tmp_path)).incidents == history.incidents


@pytest.mark.slow
def test_figures_outlast_restarts_and_each_end_has_its_own_actor(own_service):
    service = own_service.up()

    def diagnostics():
        try:
            return service.http.get("/v1/diagnostics?range=day", headers=service.admin).json()
        except httpx.TransportError:
            return defaultdict(list)

    for _ in range(3):
        service.post("/v1/classify", text="I love it", labels="positive,negative", cache=False)
    wait_for(lambda: diagnostics()["timed_requests"] == 3)

    service.run("restart")
    service.run("-c", service.home.config, "restart", WORKER, program="supervisorctl")
    service.wait_until_ready()
    service.post("/v1/classify", text="I love it", labels="positive,negative", cache=False)
    wait_for(lambda: diagnostics()["timed_requests"] == 4)
    service.http.post("/v1/admin/restart", json={"program": "web"}, headers=service.admin)
    wait_for(lambda: len(diagnostics()["incidents"]) == 3)
    assert [(own["actor"], own["is_crash"]) for own in diagnostics()["incidents"]] == [
        ("admin at 127.0.0.1", False),
        (None, False),
        ("command line", False),
    ]
    assert diagnostics()["timed_requests"] == 4

    before = diagnostics()["latency_ms"]
    service.run("down")
    service.up()
    assert (diagnostics()["timed_requests"], diagnostics()["latency_ms"]) == (4, before)


def values_of(kind, name):
    return get_args(get_type_hints(kind)[name])


CAUSES = ["cause_loading" if cause == "loading" else cause for cause in get_args(Cause)]
TASKS = {kind.task for kind in vars(questions).values() if hasattr(kind, "task")}
# Each name that a template of the tab works out, and all that it can come to.
LOOKED_UP = {
    "record.kind": [*TASKS, "analyze"],
    "stage": STAGES,
    "finding.cause": CAUSES,
    "own.verdict": CAUSES,
    "status.state": get_args(WorkerState),
    '"job_" ~ own.state': [f"job_{state}" for state in get_args(JobState)],
    '"gpu_%s" % now.gpu_state': [f"gpu_{s}" for s in (*get_args(GpuState), None) if s != "ok"],
    '"throttled_" ~ reason': [f"throttled_{reason}" for reason in nvml._THROTTLES],
    '"replica_" ~ replica.state': [f"replica_{state}" for state in values_of(Replica, "state")],
    '"probe_" ~ path.state': [f"probe_{state}" for state in values_of(Probed, "state")],
    '"kind_" ~ stray.kind': [f"kind_{kind}" for kind in get_args(strays.Kind)],
}


@pytest.mark.parametrize("name", ["figures", "verdict", "outcomes", "status", "strays", "check"])
def test_all_that_the_tab_can_look_up_has_wording_in_each_language(name):
    template = (Path(page.__file__).parent / "templates" / f"{name}.html").read_text()
    names = set()
    for call in re.findall(r"say\(([^,)]+)", template):
        # Of `a if … else b`, both a and b.
        for choice in re.sub(r" if .*? else ", "\n", call).splitlines():
            is_literal = re.fullmatch(r"[\"']\w+[\"']", choice)
            names |= {choice[1:-1]} if is_literal else set(LOOKED_UP[choice])
    assert "embed" in TASKS
    assert [name for name in names if name.upper() not in page.PHRASES] == []
    phrases = {(page.PHRASES[n.upper()].context, page.PHRASES[n.upper()].english) for n in names}
    assert [phrases - catalogue(language).keys() for language in LANGUAGES[1:]] == [set()]
