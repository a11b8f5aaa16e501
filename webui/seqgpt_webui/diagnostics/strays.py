"""Find the processes that hold the GPU, and end only those that it is safe to end.

A pid from NVML may belong to another namespace and name an innocent process here. So a process
can be picked only on local evidence: it carries our marker, or it has a GPU device open.
"""

import os
import re
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import psutil

from seqgpt_supervisor.home import MARKER, Home
from seqgpt_supervisor.lifecycle import is_alive
from seqgpt_supervisor.rpc import Supervisor
from seqgpt_webui import units
from seqgpt_webui.diagnostics import messages
from seqgpt_webui.diagnostics.gpu import GpuReport

Kind = Literal["orphan", "other", "live", "unidentifiable"]

DEVICE_PREFIX = "/dev/nvidia"
_PROTECTED_NAME = re.compile(
    r"X|Xorg|Xwayland|gnome-shell|mutter.*|kwin.*|sway|weston|[gsx]d?dm.*|lightdm|plasmashell"
    r"|nvidia-.*|nv-.*|dcgm.*|supervisord|systemd.*|sshd"
)
_TERM_S, _KILL_S = 3.0, 2.0
_DRIVERS_OWN_BYTES = 2**30
_ORDER: list[Kind] = ["orphan", "other", "live", "unidentifiable"]


@dataclass(frozen=True)
class Evidence:
    """What this machine says about a process. `holds_device` is None where we may not look."""

    name: str
    is_same_user: bool
    is_marked: bool
    is_in_service: bool
    is_ancestor: bool
    holds_device: bool | None


@dataclass(frozen=True)
class Target:
    """A pid alone may have been reused since the preview."""

    pid: int
    started_at: float | None


@dataclass(frozen=True)
class Stray(Target):
    kind: Kind
    may_end: bool
    gpu_bytes: int | None = None
    name: str | None = None
    user: str | None = None
    command: str | None = None


@dataclass(frozen=True)
class Cleared:
    ended: list[int]
    survived: list[int]
    refused: list[int]
    freed_bytes: int | None = None


def sort_process(found: Evidence) -> tuple[Kind, bool]:
    """Whose a process is, and whether an admin may end it."""
    if found.is_in_service:
        return "live", False
    is_protected = found.is_ancestor or bool(_PROTECTED_NAME.fullmatch(found.name))
    if found.is_marked and found.is_same_user:
        return "orphan", not is_protected
    if found.holds_device:
        return "other", not is_protected
    is_hidden = found.holds_device is None and not found.is_same_user
    return ("other" if is_hidden else "unidentifiable"), False


def doubt(report: GpuReport | None) -> str:
    """Why processes may hold a GPU although none is listed. Empty when that cannot be."""
    if report is None or report.state not in ("ok", "no_gpu", "no_driver"):
        return messages.STRAYS_UNKNOWN()
    for gpu in report.gpus:
        unaccounted = gpu.memory_split(set())["unaccounted"]
        if gpu.is_lost or gpu.processes is None or unaccounted is None:
            return messages.STRAYS_UNKNOWN()
        if unaccounted > _DRIVERS_OWN_BYTES:
            return messages.STRAYS_UNACCOUNTED(index=gpu.label, size=units.size(unaccounted))
    return ""


class Strays:
    def __init__(
        self, home: Home, device_prefix: str = DEVICE_PREFIX, replica_pids: Collection[int] = ()
    ) -> None:
        self._home = home
        self._replica_pids = replica_pids
        self._device_prefix = device_prefix

    def preview(self, report: GpuReport | None) -> list[Stray]:
        return [stray for stray, _ in self._survey(report)]

    def end(self, targets: Sequence[Target]) -> Cleared:
        """TERM, then KILL. Each target is checked again, and must still be what was previewed."""
        allowed = {
            Target(stray.pid, stray.started_at): process
            for stray, process in self._survey(None)
            if stray.may_end and process
        }
        chosen = [allowed[target] for target in dict.fromkeys(targets) if target in allowed]
        alive = chosen
        for send, wait_s in ((psutil.Process.terminate, _TERM_S), (psutil.Process.kill, _KILL_S)):
            for process in alive:
                with suppress(psutil.Error):  # psutil checks the start time again as it signals
                    send(process)
            deadline_s = time.monotonic() + wait_s
            while (alive := list(filter(is_alive, alive))) and time.monotonic() < deadline_s:
                time.sleep(0.05)
        return Cleared(
            ended=[process.pid for process in chosen if process not in alive],
            survived=[process.pid for process in alive],
            refused=[target.pid for target in targets if target not in allowed],
        )

    def _survey(self, report: GpuReport | None) -> list[tuple[Stray, psutil.Process | None]]:
        on_gpu: dict[int, int | None] = {}
        for gpu in report.gpus if report else []:
            for listed in gpu.processes or []:
                size = listed.memory_bytes
                on_gpu[listed.pid] = None if size is None else size + (on_gpu.get(listed.pid) or 0)
        # If supervisord is too slow to say, it is this process's parent.
        service_pid = Supervisor(self._home).pid() or (
            os.getppid() if MARKER in os.environ else None
        )
        ancestors = {1, os.getpid(), *(parent.pid for parent in psutil.Process().parents())}

        found: list[tuple[Stray, psutil.Process | None]] = []
        for pid in psutil.pids():
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                is_marked, holds_device = self._is_marked(process), self._holds_device(pid)
                if not (is_marked or holds_device or pid in on_gpu):
                    continue
                evidence = Evidence(
                    process.name(),
                    is_same_user=process.uids().real == os.getuid(),
                    is_marked=is_marked,
                    is_in_service=pid in self._replica_pids
                    or service_pid in (pid, *(p.pid for p in process.parents())),
                    is_ancestor=pid in ancestors,
                    holds_device=holds_device,
                )
                if pid in on_gpu or not evidence.is_in_service:
                    found.append((_describe(process, evidence, on_gpu.get(pid)), process))
        seen = {stray.pid for stray, _ in found}
        unseen = [(pid, size) for pid, size in on_gpu.items() if pid not in seen]
        found += [(Stray(pid, None, "unidentifiable", False, size), None) for pid, size in unseen]
        return sorted(found, key=lambda entry: _ORDER.index(entry[0].kind))

    def _is_marked(self, process: psutil.Process) -> bool:
        with suppress(psutil.AccessDenied):
            return process.environ().get(MARKER) == str(self._home.path)
        return False

    def _holds_device(self, pid: int) -> bool | None:
        try:
            for descriptor in Path(f"/proc/{pid}/fd").iterdir():
                with suppress(FileNotFoundError):
                    if str(descriptor.readlink()).startswith(self._device_prefix):
                        return True
        except OSError:
            return None
        return False


def _describe(process: psutil.Process, evidence: Evidence, gpu_bytes: int | None) -> Stray:
    kind, may_end = sort_process(evidence)
    if kind == "unidentifiable":  # whatever has this pid here is not the GPU's user
        return Stray(process.pid, None, kind, may_end, gpu_bytes)
    command = " ".join(process.cmdline())[:300].encode(errors="replace").decode()
    name = evidence.name.encode(errors="replace").decode()
    started_at = round(process.create_time(), 2)
    return Stray(
        process.pid, started_at, kind, may_end, gpu_bytes, name, process.username(), command
    )
