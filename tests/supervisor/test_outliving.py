"""The parts by which the service outlives a slow machine, a full disk and a deleted socket."""

import asyncio
import threading
from contextlib import closing
from pathlib import Path

import pytest
from supervisor.loggers import LevelsByName, LogRecord

from seqgpt.codebook.questions import Embed
from seqgpt.engine.request import Request, Timing
from seqgpt.engine.status import Load
from seqgpt.errors import NotReadyError
from seqgpt.serving.client import WorkerClient
from seqgpt.serving.listener import Listener
from seqgpt.serving.pauses import with_waiting
from seqgpt.serving.protocol import Status, read_call
from seqgpt.system.thread_clock import ThreadClock
from seqgpt.wording import messages
from seqgpt_supervisor import lifecycle
from seqgpt_supervisor.errors import ServiceError
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.programs.supervisord import LossyLog
from seqgpt_supervisor.programs.watchdog import Watch
from seqgpt_supervisor.settings import Settings
from seqgpt_supervisor.settings_file import store_settings
from tests.support.faults import small_disk
from tests.support.service import free_port, wait_for


def in_a_pass(stalled_s, busy_s):
    return Status("ready", load=Load(0, 1, 0, stalled_s, 72, 0, 0, 0, 0, busy_s=busy_s)), 0.0


@pytest.mark.parametrize(
    ("worker_at", "restarted_s"),
    [
        pytest.param(lambda s: in_a_pass(s, 0), 30, id="deadlock"),
        pytest.param(lambda s: in_a_pass(s, min(s, 50)), 80, id="slow, then deadlock"),
        pytest.param(lambda s: in_a_pass(s, s), 300, id="endless loop"),
        pytest.param(lambda s: in_a_pass(s % 200, s % 200), None, id="slow passes"),
        pytest.param(lambda s: (None, 7.0), 30, id="frozen"),
        pytest.param(lambda s: (None, 0.01 * (s // 20)), 300, id="silent and starved"),
    ],
)
def test_when_the_watchdog_restarts(worker_at, restarted_s):
    watch = Watch(hung_after_s=30)
    restarts = (now for now in range(1000) if watch.should_restart(now, *worker_at(now)))
    assert next(restarts, None) == restarted_s


def test_a_thread_that_waits_is_not_busy_however_busy_its_process_is():
    clocks, done = [], threading.Event()
    thread = threading.Thread(target=lambda: (clocks.append(ThreadClock()), done.wait(60)))
    thread.start()
    (waiting,), working = wait_for(lambda: clocks), ThreadClock()

    def only_this_thread_was_busy():
        before = (waiting.last_busy_s(), working.last_busy_s())
        sum(range(2_000_000))
        return waiting.last_busy_s() == before[0] and working.last_busy_s() > before[1]

    wait_for(only_this_thread_was_busy, timeout_s=10)
    done.set()
    thread.join()


@pytest.mark.parametrize(
    ("total_ms", "paused_ms", "expected"),
    [
        (97_000, 0, Timing(96_100, 0, 800, 100, 97_000)),
        (1_000, 550, Timing(550, 0, 400, 50, 1_000)),
    ],
)
def test_all_waiting_is_queue_time(total_ms, paused_ms, expected):
    assert with_waiting(Timing(100, 0, 800, 100, 1_000), total_ms, paused_ms) == expected


def test_a_deleted_socket_is_made_again_and_an_excused_death_blames_no_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # a socket's path must be short
    socket = Path("worker.sock")
    client = WorkerClient(socket)

    async def die(reader, writer):
        with closing(writer):
            await read_call(reader)

    async def refusal():
        with pytest.raises(NotReadyError) as raised:
            await client.infer(Request.of(Embed(), "Hello"), None)
        return raised.value.message

    async def drill():
        with closing(Listener(lambda: socket, die)) as listener:
            await listener.open()
            socket.unlink()
            assert await refusal() == messages.WORKER_DOWN()
            await listener.mend()
            assert await refusal() == messages.WORKER_DIED()
            client.excuse_requests()
            assert await refusal() == messages.RESTARTING()

    asyncio.run(drill())


@pytest.mark.outside
def test_a_log_that_rotates_on_a_full_disk_goes_on_afterwards(tmp_path, capsys):
    with small_disk(tmp_path / "disk", megabytes=1) as disk:
        disk.fill()
        with closing(LossyLog(str(disk.path / "a.log"), maxBytes=1000, backupCount=1)) as log:
            for _ in range(300):
                log.emit(LogRecord(LevelsByName.INFO, b"lost" * 25))
            disk.free()
            log.emit(LogRecord(LevelsByName.INFO, b"kept"))
        assert any(path.read_bytes().endswith(b"kept") for path in disk.path.glob("a.log*"))
    assert not capsys.readouterr().err


def test_up_on_a_full_disk_leaves_the_running_service_alone(tmp_path, monkeypatch):
    stopped = []
    monkeypatch.setattr(lifecycle.Supervisor, "pid", lambda _: 1)
    monkeypatch.setattr(lifecycle, "stop", stopped.append)
    with small_disk(tmp_path / "d", megabytes=2) as disk:
        (home := Home(disk.path / "home")).create()
        store_settings(Settings(home=home.path, port=free_port()))
        disk.fill()
        with pytest.raises(ServiceError, match="No space left"):
            lifecycle.start(Settings(home=home.path, retention_days=1))
    assert not stopped
