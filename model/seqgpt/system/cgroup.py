"""The CPU and memory limits of a container, which neither psutil nor torch knows about."""

import os
from dataclasses import dataclass
from pathlib import Path

_UNLIMITED_BYTES = 2**60  # cgroup v1 writes "no limit" as a number close to 2**63


@dataclass(frozen=True)
class Usage:
    """One reading. Counters are cumulative, and `None` is a figure that the kernel did not give."""

    cpu_quota_cores: float | None = None
    cpu_periods: int | None = None
    cpu_throttled_periods: int | None = None
    memory_limit_bytes: int | None = None
    memory_used_bytes: int | None = None
    oom_kills: int | None = None


class Cgroup:
    """This process's control groups, v1, v2 or a mix. `root` stands for `/` in tests."""

    def __init__(self, root: Path = Path("/")) -> None:
        self._cpu = _folders(root, "cpu")
        self._memory = _folders(root, "memory")

    def read(self) -> Usage:
        """The tightest limits among the ancestors, each with the usage of the group that has it."""
        quotas = [(cores, folder) for folder in self._cpu if (cores := _quota_cores(folder))]
        limits = [(size, folder) for folder in self._memory if (size := _limit_bytes(folder))]
        cores, cpu_folder = min(quotas) if quotas else (None, None)
        limit, memory_folder = min(limits) if limits else (None, None)
        cpu = _table(cpu_folder / "cpu.stat") if cpu_folder else {}
        events: dict[str, int] = {}
        for folder in self._memory[:1]:
            events = _table(folder / "memory.events") or _table(folder / "memory.oom_control")
        return Usage(
            cpu_quota_cores=cores,
            cpu_periods=cpu.get("nr_periods"),
            cpu_throttled_periods=cpu.get("nr_throttled"),
            memory_limit_bytes=limit,
            memory_used_bytes=_working_set_bytes(memory_folder) if memory_folder else None,
            oom_kills=events.get("oom_kill"),
        )


def allowed_cpus() -> list[int]:
    """The numbers of the cores that this process may be scheduled on."""
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def usable_cores(usage: Usage) -> float:
    """How many cores this process can keep busy, given its affinity and its quota."""
    return min(len(allowed_cpus()), usage.cpu_quota_cores or float("inf"))


def _folders(root: Path, controller: str) -> list[Path]:
    """The group's folder, then its ancestors. A v1 controller wins over the v2 mount."""
    groups: dict[str, str] = {}
    for line in _text(root / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        groups.update(dict.fromkeys(controllers.split(","), path))
    is_v1 = controller in groups
    for line in _text(root / "proc/self/mountinfo").splitlines():
        words = line.split()
        mounted, mount_point, kind, flags = words[3], words[4], words[-3], words[-1].split(",")
        if (kind == "cgroup" and controller in flags) if is_v1 else kind == "cgroup2":
            group = Path(groups.get(controller if is_v1 else "", "/"))
            inside = group.relative_to(mounted) if group.is_relative_to(mounted) else Path()
            return [root / mount_point.lstrip("/") / part for part in (inside, *inside.parents)]
    return []


def _quota_cores(folder: Path) -> float | None:
    words = _text(folder / "cpu.max").split() or [
        _text(folder / "cpu.cfs_quota_us"),
        _text(folder / "cpu.cfs_period_us"),
    ]
    return int(words[0]) / int(words[1]) if words[0].isdigit() else None


def _limit_bytes(folder: Path) -> int | None:
    text = _text(folder / "memory.max") or _text(folder / "memory.limit_in_bytes")
    return int(text) if text.isdigit() and int(text) < _UNLIMITED_BYTES else None


def _working_set_bytes(folder: Path) -> int | None:
    used = _text(folder / "memory.current") or _text(folder / "memory.usage_in_bytes")
    stat = _table(folder / "memory.stat")
    reclaimable = stat.get("total_inactive_file", stat.get("inactive_file", 0))
    return max(0, int(used) - reclaimable) if used.isdigit() else None


def _table(path: Path) -> dict[str, int]:
    rows = (line.split() for line in _text(path).splitlines())
    return {row[0]: int(row[1]) for row in rows if len(row) == 2 and row[1].isdigit()}


def _text(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""
