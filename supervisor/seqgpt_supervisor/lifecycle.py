"""Start, stop and restart the service."""

import asyncio
import errno
import fcntl
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial

import psutil

from seqgpt.engine.probes import tiny_probe
from seqgpt.engine.status import ModelInfo
from seqgpt.errors import NotReadyError
from seqgpt.loading.sources import Progress, local_folder
from seqgpt.serving.client import WorkerClient
from seqgpt.serving.protocol import is_remote_outage
from seqgpt.system.parent import die_with_parent
from seqgpt.wording import messages
from seqgpt.wording.phrase import joined
from seqgpt_supervisor import cluster
from seqgpt_supervisor.carrying_over import carried_over, changes, kept_flags
from seqgpt_supervisor.config import point_supervisorctl_at, write_config
from seqgpt_supervisor.errors import ServiceError
from seqgpt_supervisor.home import MARKER, Home
from seqgpt_supervisor.rpc import WORKER, Program, Supervisor
from seqgpt_supervisor.settings import Settings
from seqgpt_supervisor.settings_file import store_settings, stored_settings

_SUPERVISORD = "seqgpt_supervisor.programs.supervisord"
_POLL_S = 0.1
_START_S = 30.0
_STOP_S = 30.0
_DRAIN_S = 5.0
_PROBE_S = 120.0


def start(
    given: Settings,
    tell: Progress = print,
    *,
    foreground: bool = False,
    reset: bool = False,
    unset: Collection[str] = (),
) -> subprocess.Popen[bytes] | None:
    """Start supervisord. Returns None when it already runs with these settings.

    A service that runs with other settings, or whose model failed to load, is replaced.
    """
    home = Home(given.home)
    home.create()
    with _one_at_a_time(home):
        before = _before(home, given, reset=reset)
        settings = carried_over(before or given, given, reset=reset, unset=unset)
        if kept := kept_flags(given, settings):
            tell(f"Kept from before: {', '.join(kept)}. To drop one: --unset NAME")
        _check(settings)
        if before and Supervisor(home).pid():
            # This mends a damaged file from its copy, and finds a full disk before anything stops.
            store_settings(before)
            if not foreground and _already_serves(before, settings):
                point_supervisorctl_at(home)
                return None
            if settings.port != before.port:  # find out before stopping what works
                _check_port(settings)
        if stop(home):
            tell("Stopped the running service, to start it anew.")
        _check_port(settings)
        for change in changes(before, settings) if before else ():
            tell(change)
        store_settings(settings)
        write_config(home, settings.open_files)
        process = _spawn(home, foreground=foreground)
        point_supervisorctl_at(home)
        return process


def stop(home: Home) -> bool:
    """Stop supervisord, its programs and our replicas. Returns whether it was running."""
    if pid := Supervisor(home).pid():
        _stop_supervisord(home, pid)
    cluster.clean_up(home)
    return pid is not None


def _stop_supervisord(home: Home, pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        daemon = psutil.Process(pid)
        everyone = [daemon, *daemon.children(recursive=True)]
        daemon.terminate()
        deadline_s = time.monotonic() + _STOP_S
        while (alive := list(filter(is_alive, everyone))) and time.monotonic() < deadline_s:
            time.sleep(0.05)
        for process in alive:
            process.kill()
    if not home.run.is_relative_to(home.path):
        for leftover in home.run.iterdir():
            leftover.unlink()


async def restart_worker(home: Home, actor: str, progress: Progress) -> ModelInfo:
    """Restart the model, or each of its replicas in turn, and wait for an answer."""
    worker = WorkerClient(home.worker_socket)
    if await worker.roll(_DRAIN_S):
        await _wait_for_roll(worker, progress)
    else:
        if await worker.drain(_DRAIN_S):
            progress(messages.STARTING())
        worker.excuse_requests()
        await asyncio.to_thread(Supervisor(home).restart, WORKER, actor)
    return await wait_until_ready(home, progress)


async def _wait_for_roll(worker: WorkerClient, progress: Progress) -> None:
    """A worker that stays silent is restarted by the watchdog, and all its replicas with it."""
    while True:
        if status := await worker.status(timeout_s=5):
            if (replicas := status.replicas) is None or not replicas.outdated:
                return
            if not replicas.is_rolling:
                cause = (replicas.problem or replicas.detail).rstrip(".")
                raise ServiceError(messages.ROLL_STOPPED(count=replicas.outdated, cause=cause))
            progress(replicas.detail)
        await asyncio.sleep(_POLL_S)


async def wait_until_ready(home: Home, progress: Progress) -> ModelInfo:
    """Returns once a real inference has succeeded."""
    while True:
        model = await wait_for_model(home, progress)
        with suppress(NotReadyError):
            await WorkerClient(home.worker_socket).infer(tiny_probe(model), _PROBE_S)
            return model


async def wait_for_model(home: Home, progress: Progress) -> ModelInfo:
    """Has no time limit while the worker is loading: a download can take hours."""
    worker = WorkerClient(home.worker_socket)
    while True:
        status = await worker.status(timeout_s=5)
        if status and is_remote_outage(status.detail):
            raise ServiceError(joined([status.detail, messages.KEEPS_TRYING()]))
        if status and status.state == "failed":
            raise ServiceError(status.detail)
        if status and status.state == "ready" and status.model:
            return status.model
        if status and status.state == "loading":
            progress(status.detail)
        else:
            await asyncio.to_thread(check_program, home, WORKER)
        await asyncio.sleep(_POLL_S)


def check_program(home: Home, name: str) -> Program:
    """Raise the cause when supervisord has gone, or has given up on a program."""
    programs = Supervisor(home).programs()
    if programs and programs[name].state == "STOPPED":  # a restart passes through this state
        time.sleep(1)
        programs = Supervisor(home).programs()
    if not programs:
        raise ServiceError(f"supervisord has stopped. See {home.log('supervisord')}")
    if programs[name].state == "STOPPED" and programs[name].started_at:
        raise ServiceError(f"{name} was stopped. Start it with: supervisorctl start {name}")
    if programs[name].state == "FATAL":
        cause = "".join(home.log_tail(name, 1)).rstrip(".")
        raise ServiceError(f"{name} cannot start ({cause}). See {home.log(name)}")
    return programs[name]


def is_alive(process: psutil.Process) -> bool:
    """psutil counts a zombie as running, and in a container nobody may ever reap it."""
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _before(home: Home, given: Settings, *, reset: bool) -> Settings | None:
    if not (home.settings.exists() or home.settings_copy.exists()):
        return None
    try:
        return stored_settings(home)
    except ServiceError:
        # What cannot be read may have had an access key, so it is replaced only knowingly.
        if reset and (given.access_key or given.open_access):
            return None
        raise


def _check(settings: Settings) -> None:
    if settings.access_problem:
        raise ServiceError(settings.access_problem)
    for name in () if settings.engine_url else filter(None, (settings.model, settings.encoder)):
        local_folder(name)
    cluster.check(settings)


def _check_port(settings: Settings) -> None:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        socket.create_server((settings.host, settings.port), family=family).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ServiceError(
                f"Port {settings.port} is taken by another program: choose another with --port."
            ) from None
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown name"
        raise ServiceError(
            f"Cannot listen on {settings.host}:{settings.port} ({cause}): check --host and --port."
        ) from None


def _already_serves(running: Settings, wanted: Settings) -> bool:
    if changes(running, wanted):
        return False
    home = Home(running.home)
    states = {program.state for program in Supervisor(home).programs().values()}
    status = asyncio.run(WorkerClient(home.worker_socket).status(timeout_s=5))
    return states <= {"RUNNING", "STARTING"} and not (status and status.state == "failed")


def _spawn(home: Home, *, foreground: bool) -> subprocess.Popen[bytes]:
    # The programs read the stored settings, so the variables that made them are left behind.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("SEQGPT_")}
    environment |= {
        MARKER: str(home.path),
        "SEQGPT_PYTHON": sys.executable,
        "PYTHONUNBUFFERED": "1",
    }
    (start_log := home.log("supervisord-start")).touch(0o600)
    with start_log.open("wb") as output:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", _SUPERVISORD, "-n", "-c", home.config],
            env=environment,
            cwd=home.path,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            umask=0o077,  # supervisord applies its own setting only when it makes itself a daemon
            preexec_fn=partial(die_with_parent, signal.SIGTERM) if foreground else None,
        )
    deadline_s = time.monotonic() + _START_S
    while Supervisor(home).pid() is None:
        if process.poll() is not None or time.monotonic() > deadline_s:
            process.kill()
            cause = next(iter(home.log_tail("supervisord-start", 2)), "it gave no reason")
            raise ServiceError(f"supervisord did not start ({cause.rstrip('.')}).")
        time.sleep(0.05)
    return process


@contextmanager
def _one_at_a_time(home: Home) -> Iterator[None]:
    (path := home.path / "start.lock").touch(0o600)  # whoever can open it can hold it
    with path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
