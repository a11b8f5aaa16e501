"""Commands for the service's life: up, down, restart, status, logs."""

import asyncio
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from enum import StrEnum
from typing import Annotated

import httpx
import psutil
import typer

from seqgpt.serving.client import WorkerClient
from seqgpt.serving.protocol import Status
from seqgpt_supervisor import audit, cluster, lifecycle, messages
from seqgpt_supervisor.errors import ServiceError
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.rpc import WATCHDOG, WEB, WORKER, Supervisor
from seqgpt_supervisor.settings import Settings
from seqgpt_supervisor.settings_file import stored_settings
from seqgpt_webui.cli.console import (
    errors,
    output,
    print_destination,
    print_json,
    printable,
    progress_line,
)
from seqgpt_webui.cli.flags import Json, with_settings

_WEB_IDLE_S = 120.0
_WEB_SLOW_S = 30.0
_WORK_CPU_S = 1.0
_WEB_TRIES = 6
_NOT_RUNNING = 3  # as supervisorctl and systemctl exit


class Log(StrEnum):
    worker = WORKER
    web = WEB
    watchdog = WATCHDOG
    supervisord = "supervisord"
    actions = audit.LOG


@with_settings()
def up(
    settings: Settings,
    foreground: Annotated[
        bool, typer.Option("--foreground", help="Stay attached, for containers and systemd.")
    ] = False,
    reset: Annotated[
        bool,
        typer.Option("--reset/--keep", help="Start from the defaults. The access key stays."),
    ] = False,
    unset: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Put this setting back to its default.")
    ] = None,
) -> None:
    """Start the service, and return once the model has answered. Settings stay until changed."""
    home = Home(settings.home)
    daemon = lifecycle.start(
        settings, errors.print, foreground=foreground, reset=reset, unset=unset or ()
    )
    if daemon is None:
        errors.print("The service is already running.")
    if daemon and foreground:
        _stay_attached(home, daemon)
    else:
        _announce(home)


@with_settings("home")
def down(settings: Settings) -> None:
    """Stop the service."""
    was_running = lifecycle.stop(Home(settings.home))
    output.print("Stopped." if was_running else "The service is not running.")


@with_settings("home")
def restart(
    settings: Settings,
    web: Annotated[bool, typer.Option("--web", help="Restart the web process instead.")] = False,
) -> None:
    """Restart the model, and return once it has answered. The page stays up."""
    home, action = Home(settings.home), messages.RESTART(program=WEB if web else WORKER)
    stored = stored_settings(home)  # which the new process must be able to read
    audit.record(home, messages.COMMAND_LINE(), action, messages.BEGUN())
    with progress_line() as progress:
        if web:
            Supervisor(home).restart(WEB, messages.COMMAND_LINE())
            _wait_for_page(home)
        else:
            asyncio.run(lifecycle.restart_worker(home, messages.COMMAND_LINE(), progress))
    audit.record(home, messages.COMMAND_LINE(), action, messages.DONE())
    output.print("Restarted.")
    if _says_it_refuses(stored):
        raise typer.Exit(_NOT_RUNNING)


@with_settings("home")
def status(settings: Settings, as_json: Json = False) -> None:
    """Show the programs and the model. Exits with 3 unless all is ready."""
    home = Home(settings.home)
    programs = Supervisor(home).programs()
    worker = asyncio.run(WorkerClient(home.worker_socket).status(timeout_s=5))
    stored = stored_settings(home) if programs else None
    url = stored.url if stored else None
    has_page = bool(url and _answers(url, timeout_s=5))
    if as_json:
        states = {name: program.state for name, program in programs.items()}
        about = asdict(worker) if worker else None
        print_json({"url": url, "page_answers": has_page, "programs": states, "worker": about})
    elif not programs:
        output.print("The service is not running. Start it with: seqgpt up")
    else:
        for program in programs.values():
            output.print(f"{program.name:<17}{program.state:<10}{program.pid or ''}")
        for replica in worker.replicas.members if worker and worker.replicas else ():
            place = f"{replica.pid} on {replica.host}, {replica.device}" if replica.pid else ""
            output.print(f"replica {replica.id:<9}{replica.state:<10}{place}")
        silent = f"The page at {url} does not answer. See: seqgpt logs {WEB}"
        output.print(f"{_describe(worker)}\nPage: {url}" if has_page else silent)
        print_destination(stored.engine_address if stored else "")
    is_running = programs and all(program.pid for program in programs.values())
    is_ready = is_running and has_page and worker and worker.state == "ready"
    if (stored and _says_it_refuses(stored)) or not is_ready:
        raise typer.Exit(_NOT_RUNNING)


@with_settings("home")
def logs(
    settings: Settings,
    program: Annotated[Log, typer.Argument()] = Log.worker,
    lines: Annotated[int, typer.Option("--lines", "-n", min=1)] = 50,
    follow: Annotated[bool, typer.Option("--follow", "-f")] = False,
) -> None:
    """Show the end of a log."""
    home = Home(settings.home)
    if not home.log(program).exists():
        raise ServiceError(f"There is no log yet at {home.log(program)}")
    output.print(printable("\n".join(home.log_tail(program, lines))))
    if follow:
        _follow(home, [program], lambda: True)


def _says_it_refuses(stored: Settings) -> bool:
    """Settings that an earlier release stored have not been through `up`."""
    if stored.access_problem:
        errors.print(f"Visitors are refused until you run seqgpt up. {stored.access_problem}")
    return bool(stored.access_problem)


def _announce(home: Home) -> None:
    settings = stored_settings(home)
    _wait_for_page(home)
    output.print(f"The page is at {settings.public_url or settings.url}", style="bold")
    with progress_line() as progress:
        model = asyncio.run(lifecycle.wait_until_ready(home, progress))
    for warning in model.warnings:
        errors.print(f"\nWARNING: {warning}\n", style="bold yellow")
    if model.plain_reason and not model.fallback_notice:
        errors.print(model.plain_reason)
    print_destination(settings.engine_address, model.engine_notice)
    output.print(_describe(Status("ready", model=model)))
    output.print(
        f"For admin actions, paste the token from {home.token_file} in the Diagnostics tab."
    )
    output.print(f"Open {settings.public_url or settings.url}", style="bold green")


def _stay_attached(home: Home, daemon: subprocess.Popen[bytes]) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            _announce(home)
            _follow(home, [WORKER, WEB, WATCHDOG], lambda: daemon.poll() is None)
            if daemon.returncode:
                raise ServiceError(f"supervisord has died. See {home.log('supervisord')}")
    finally:
        daemon.terminate()
        daemon.wait()
        cluster.clean_up(home)


def _wait_for_page(home: Home) -> None:
    """For as long as the web process works, since a migration of many rows takes minutes."""
    url = stored_settings(home).url
    began_s = worked_s = time.monotonic()
    cpu_s_by_pid: dict[int, float] = {}
    with progress_line() as progress:
        while time.monotonic() - worked_s < _WEB_IDLE_S and len(cpu_s_by_pid) <= _WEB_TRIES:
            pid = lifecycle.check_program(home, WEB).pid
            if _answers(url, timeout_s=2):
                return
            if pid and (cpu_s := _cpu_s(pid)) > cpu_s_by_pid.setdefault(pid, 0) + _WORK_CPU_S:
                cpu_s_by_pid[pid], worked_s = cpu_s, time.monotonic()
            if time.monotonic() - began_s > _WEB_SLOW_S:
                progress("Waiting for the page. After an upgrade, it first migrates the jobs.")
            time.sleep(0.2)
    raise ServiceError(f"The page did not come up. See {home.log(WEB)}")


def _cpu_s(pid: int) -> float:
    try:
        times = psutil.Process(pid).cpu_times()
    except psutil.NoSuchProcess:
        return 0.0
    return times.user + times.system


def _answers(url: str, timeout_s: float) -> bool:
    try:  # plain HTTP on this machine, so no certificates are loaded
        httpx.get(f"{url}/health", timeout=timeout_s, trust_env=False, verify=False)
    except httpx.TransportError:
        return False
    return True


def _describe(worker: Status | None) -> str:
    if worker is None:
        return "The model does not answer. See: seqgpt doctor"
    if worker.state != "ready" or worker.model is None:
        return f"{worker.state.capitalize()}: {worker.detail}"
    model = worker.model
    stand_in = ", standing in for SeqGPT" if model.fallback_notice else ""
    return f"Ready: {model.in_short}{stand_in}"


def _follow(home: Home, programs: list[str], goes_on: Callable[[], bool]) -> None:
    offsets = {path: path.stat().st_size for path in map(home.log, programs) if path.exists()}
    while goes_on():
        for path, offset in offsets.items():
            with suppress(FileNotFoundError), path.open("rb") as file:
                file.seek(offset if path.stat().st_size >= offset else 0)  # shorter once rotated
                print(printable(file.read().decode(errors="replace")), end="", flush=True)
                offsets[path] = file.tell()
        time.sleep(0.3)
