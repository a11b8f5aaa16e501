"""Faults that no rule knows are found by probes, and by how each route fares."""

import asyncio
import errno
import os
import sqlite3
import threading
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial

import pytest

from seqgpt.engine.status import EncoderState
from seqgpt.errors import InvalidInputError, LoadError, ModelFailedError, TooLargeError, unquoting
from seqgpt.serving.protocol import Status
from seqgpt.wording.messages import DEADLINE, ENCODER_OFF
from seqgpt_supervisor.home import Home
from seqgpt_webui import outcomes
from seqgpt_webui.api.outcomes import OutcomeMiddleware
from seqgpt_webui.child import Child
from seqgpt_webui.diagnostics.facts import Facts, Probed
from seqgpt_webui.diagnostics.host import Disk
from seqgpt_webui.diagnostics.probes import Probe, Probes
from seqgpt_webui.diagnostics.routes import by_route
from seqgpt_webui.diagnostics.verdict import diagnose
from seqgpt_webui.jobs.messages import SERVICE_FULL, VISITOR_FULL
from seqgpt_webui.outcomes import Outcome
from seqgpt_webui.store import probe
from seqgpt_webui.store.database import DamagedError, DiskFullError, create
from tests.support.service import wait_for
from tests.webui.test_verdict import NOW, sample

GB = 2**30
OK, BAD = Outcome("POST /a", NOW - 9, 0.1), Outcome("POST /a", NOW - 7, 0.0, "KeyError")
FAILED = Probed("child", "failed", NOW, since=NOW - 7, error="No such file")
LATE = Probed("database", "late", NOW, since=NOW - 5)
TIMED_OUT = Probed("model", "failed", NOW, since=NOW - 30, error=DEADLINE(seconds="15"))
TOO_LATE = replace(BAD, error=DEADLINE(seconds="120"))
QUOTA = {"used": "2 GB", "limit": "2 GB"}


def findings(paths=(), ended=(), disk=None, read_at=NOW, **changes):
    samples = [replace(sample(NOW - ago, **changes), disk=disk) for ago in (4, 2, 0)]
    return diagnose(Facts(samples, paths=paths, routes=by_route(ended, NOW, 5), read_at=read_at))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"paths": [Probed("model", "passed"), Probed("encoder", "unused")]}, ["healthy"]),
        ({"paths": [Probed("model", "unchecked")]}, ["unchecked"]),
        ({"read_at": NOW + 30}, ["unchecked"]),
        ({"paths": [FAILED]}, ["path_failing"]),
        ({"paths": [FAILED], "cpu": {"throttled_share": 0.9}}, ["path_failing", "cpu_bound"]),
        ({"paths": [FAILED], "disk": Disk(GB, 0)}, ["disk_full"]),
        ({"paths": [LATE]}, ["path_slow"]),
        ({"paths": [LATE], "cpu": {"throttled_share": 0.9}}, ["cpu_bound"]),
        ({"paths": [TIMED_OUT]}, ["path_failing"]),
        ({"paths": [TIMED_OUT], "cpu": {"throttled_share": 0.9}}, ["cpu_bound"]),
        ({"ended": [TOO_LATE]}, ["path_failing"]),
        ({"ended": [TOO_LATE], "cpu": {"throttled_share": 0.9}}, ["cpu_bound"]),
        ({"disk": Disk(10 * GB, GB // 2)}, ["disk_low"]),
        ({"disk": Disk(1000 * GB, 50 * GB)}, ["healthy"]),
        ({"disk": Disk(GB, GB // 2)}, ["healthy"]),
        ({"disk": Disk(10 * GB, 5 * GB, free_files=0)}, ["disk_full"]),
        ({"ended": [OK, BAD]}, ["path_failing"]),
        ({"ended": [BAD, OK]}, ["healthy"]),
        ({"ended": [BAD, OK, BAD, OK, BAD, OK]}, ["path_failing"]),
        ({"ended": [replace(BAD, at=NOW - 61)]}, ["healthy"]),
        ({"ended": [replace(BAD, error=VISITOR_FULL(**QUOTA))]}, ["healthy"]),
        ({"ended": [replace(BAD, error=SERVICE_FULL(**QUOTA))]}, ["disk_full"]),
        ({"ended": [BAD, BAD, BAD, OK, OK, OK]}, ["healthy"]),
        ({"ended": [OK, Outcome("POST /a", None, 6)]}, ["path_slow"]),
        ({"ended": [OK, Outcome("POST /a", None, 1)]}, ["healthy"]),
    ],
)
def test_causes(given, expected):
    assert [finding.cause for finding in findings(**given)] == expected


def test_the_verdict_says_which_path_since_when_and_the_last_error():
    assert findings([FAILED])[0].evidence == (
        "Running a child process has been failing for 7.0 s. The last error: No such file"
    )
    assert findings(ended=[OK, BAD])[0].evidence == (
        "POST /a has failed 1 of 2 times, beginning 7.0 s ago. The last error: KeyError"
    )


def test_a_remote_engine_that_stalls_is_named_also_beside_a_busy_cpu():
    late, busy = replace(LATE, name="model"), {"throttled_share": 0.9}
    first, second = findings([late], model={"backend": "remote"}, cpu=busy)
    assert (first.cause, second.cause) == ("path_failing", "cpu_bound")
    assert "remote engine" in first.evidence


def test_a_childs_error_is_told_by_its_own_name_and_quotes_nothing():
    with closing(Child(GB)) as child, pytest.raises(RuntimeError, match="a secret") as raised:
        child.call(partial(int, "a secret"))
    assert unquoting(raised.value) == "ValueError"


def test_only_our_errors_count_and_none_quotes_a_users_text():
    def error_of(error):
        with outcomes.serving(lambda: "a test") as call:
            outcomes.note(error)
        return call.error

    assert error_of(InvalidInputError("a secret is no label")) == ""
    assert error_of(LoadError(ENCODER_OFF())) == ""
    assert error_of(KeyError("a secret")) == "KeyError"
    assert error_of(ModelFailedError("a secret")) == "ModelFailedError"
    denied = OSError(errno.EACCES, "Permission denied", "a secret.csv")
    assert error_of(denied) == "PermissionError: Permission denied"


@pytest.mark.parametrize(
    ("arrives", "error"),
    [({"type": "http.disconnect"}, ""), (None, ""), ({"type": "http.request"}, "HTTP 500")],
    ids=["cancelled", "too large", "whole"],
)
def test_an_upload_that_never_arrives_whole_is_no_error_of_ours(monkeypatch, arrives, error):
    async def receive():
        if not arrives:
            raise TooLargeError("too large")
        return arrives

    async def like_gradio(scope, receive, send):
        with suppress(TooLargeError):
            await receive()
        await send({"type": "http.response.start", "status": 500})
        await send({"type": "http.response.body"})
        raise RuntimeError("the response has already started")

    monkeypatch.setattr(outcomes, "_ended", {})
    scope = {"type": "http", "method": "POST"}
    with pytest.raises(RuntimeError):
        asyncio.run(OutcomeMiddleware(like_gradio)(scope, receive, lambda _: asyncio.sleep(0)))
    assert [outcome.error for outcome in outcomes.recent()] == [error]


def test_a_request_has_its_outcome_before_the_caller_has_the_answer(monkeypatch):
    seen = []

    async def download(scope, receive, send):
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body", "more_body": True})
        await send({"type": "http.response.body"})
        raise OSError(errno.EIO, "Input/output error")

    async def send(message):
        seen.append([outcome.error for outcome in outcomes.recent() if outcome.at])

    monkeypatch.setattr(outcomes, "_ended", {})
    with pytest.raises(OSError, match="Input/output"):
        asyncio.run(OutcomeMiddleware(download)({"type": "http", "method": "GET"}, None, send))
    assert seen == [[], [], [""]]
    answered, afterwards = outcomes.recent()
    assert answered.error == ""
    assert afterwards.error.startswith("OSError: Input/output error")


def test_an_encoder_that_is_loading_is_waited_for_and_not_passed_over(tmp_path, monkeypatch):
    probes, states = Probes(Home(tmp_path), list), ["loading", "loading", "unloaded"]
    monkeypatch.setattr(
        probes, "_status", lambda: Status("ready", "", encoder=EncoderState(states.pop(0)))
    )
    assert probes._ask_encoder() is None
    assert not states
    now = sample(NOW)
    now = replace(now, worker=replace(now.worker, encoder=EncoderState("loading")))
    [verdict] = diagnose(Facts([now], paths=[replace(LATE, name="encoder")]))
    assert verdict.evidence.startswith("The sentence encoder has been downloading or loading for 5")


def test_a_wait_for_the_model_or_for_listed_work_is_not_a_routes_time():
    with outcomes.serving(lambda: "a test") as call:
        with outcomes.excused():
            outcomes.count_time(is_excused=False)
        outcomes.count_time(is_excused=True)
        assert call.idle_s == 0
        outcomes.count_time(is_excused=False)
        assert call.idle_s > 0


def test_a_probe_fails_at_the_second_time_and_is_unknown_until_it_has_answered():
    errors, may_answer = [OSError(errno.EIO, "I/O error")] * 2, threading.Event()

    def check():
        may_answer.wait(60)
        if errors:
            raise errors.pop()
        return 1.0

    def tried():
        tiny.start(older_than_s=60)
        wait_for(lambda: tiny.running_s is None)
        return tiny.result

    (tiny := Probe("model", check)).start(60)
    assert tiny.result.state == "unchecked"
    may_answer.set()
    wait_for(lambda: tiny.running_s is None)
    assert (first := tiny.result).state == "unchecked"
    assert ((second := tried()).state, second.since) == ("failed", first.since)
    assert ((passed := tried()).state, passed.error, passed.since) == ("passed", "", None)
    assert tried() is passed


@pytest.mark.parametrize("holding", ["BEGIN IMMEDIATE", "BEGIN; SELECT * FROM t"])
def test_a_writer_or_a_reader_that_holds_a_database_is_named_unless_it_is_ours(tmp_path, holding):
    create(path := tmp_path / "a.sqlite3", "CREATE TABLE t AS SELECT 1", 1)
    before = path.read_bytes()
    probe.take_lock(path, ())
    with closing(sqlite3.connect(path, isolation_level=None)) as holder:
        holder.executescript(holding)
        with pytest.raises(probe.LockedError, match=rf"pid {os.getpid()}"):
            probe.take_lock(path, ())
        probe.take_lock(path, {os.getpid()})
    assert path.read_bytes() == before


def test_a_damaged_or_missing_database_fails_and_a_probe_leaves_nothing(tmp_path):
    probe.write_new(tmp_path)
    assert not list(tmp_path.iterdir())
    with pytest.raises(DiskFullError, match="unable to open"):
        probe.take_lock(tmp_path / "gone.sqlite3", ())
    (tmp_path / "a.sqlite3").write_bytes(b"x" * 4096)
    with pytest.raises(DamagedError):
        probe.take_lock(tmp_path / "a.sqlite3", ())
