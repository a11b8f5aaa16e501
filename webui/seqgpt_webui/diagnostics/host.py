"""CPU, memory, disk and open files, of the host and our processes, within a container's limits."""

import os
import resource
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from seqgpt.system.cgroup import Cgroup, allowed_cpus, usable_cores
from seqgpt_supervisor.rpc import WEB

# Walking every process is the costly part, so it is done only when somebody must be named.
_NAME_CPU_USERS_ABOVE = 0.8
_NAME_USERS_EVERY_S = 4.0


@dataclass(frozen=True)
class ProcessUse:
    name: str
    pid: int
    cpu_cores: float | None
    memory_bytes: int
    open_files: int | None = None
    open_files_limit: int | None = None


@dataclass(frozen=True)
class Cpu:
    usable_cores: float
    quota_cores: float | None
    # Of the cores that we may run on. None until there are two readings.
    busy_share: float | None
    our_share: float | None
    others_share: float | None
    throttled_share: float | None


@dataclass(frozen=True)
class Memory:
    # A container's limit and use where there is one, and otherwise the host's.
    is_container: bool
    limit_bytes: int
    used_bytes: int
    our_bytes: int
    swap_used_bytes: int
    swapped_bytes_per_s: float | None
    oom_kills: int | None

    @property
    def share(self) -> float:
        return self.used_bytes / self.limit_bytes


@dataclass(frozen=True)
class Disk:
    """The one that holds the home. Not every file system limits its files."""

    total_bytes: int
    free_bytes: int
    free_files: int | None = None

    @classmethod
    def of(cls, path: Path) -> "Disk | None":
        with suppress(OSError):
            found = os.statvfs(path)
            total, free = (blocks * found.f_frsize for blocks in (found.f_blocks, found.f_bavail))
            return cls(total, free, found.f_favail if found.f_files else None) if total else None
        return None


@dataclass(frozen=True)
class Host:
    cpu: Cpu
    memory: Memory
    ours: list[ProcessUse]
    top_cpu: ProcessUse | None = None
    top_memory: ProcessUse | None = None


class HostReader:
    """Rates are differences between readings, so one reader is kept and one thread uses it."""

    def __init__(self, name_memory_users_above: float) -> None:
        self._name_memory_users_above = name_memory_users_above
        self._cgroup = Cgroup()
        self._counters: dict[object, tuple[float, float]] = {}
        self._previous: dict[object, tuple[float, float]] = {}
        self._others: list[ProcessUse] = []
        self._named_s = 0.0

    def read(self, programs: Mapping[str, int]) -> Host:
        self._previous, self._counters = self._counters, {}
        usage = self._cgroup.read()
        ours = [use for name, pid in programs.items() if (use := self._our_process(name, pid))]

        cores = usable_cores(usage)
        times = psutil.cpu_times(percpu=True)
        allowed = [times[number] for number in allowed_cpus() if number < len(times)] or times
        idle = self._rate("idle", sum(t.idle + getattr(t, "iowait", 0) for t in allowed))
        our_cores = sum(use.cpu_cores or 0 for use in ours)
        busy_cores = None if idle is None else max(0.0, len(allowed) - idle)
        periods = self._rate("periods", usage.cpu_periods)
        throttled = self._rate("throttled", usage.cpu_throttled_periods)
        cpu = Cpu(cores, usage.cpu_quota_cores, None, None, None, None)
        if busy_cores is not None:
            cpu = Cpu(
                cores,
                usage.cpu_quota_cores,
                busy_share=min(1.0, max(busy_cores / len(allowed), our_cores / cores)),
                our_share=min(1.0, our_cores / cores),
                others_share=max(0.0, busy_cores - our_cores) / len(allowed),
                throttled_share=throttled / periods if periods and throttled is not None else None,
            )

        host, swap = psutil.virtual_memory(), psutil.swap_memory()
        limit, used = host.total, host.total - host.available
        if usage.memory_limit_bytes and usage.memory_limit_bytes < limit:
            limit, used = usage.memory_limit_bytes, usage.memory_used_bytes or used
        memory = Memory(
            is_container=limit < host.total,
            limit_bytes=limit,
            used_bytes=used,
            our_bytes=sum(use.memory_bytes for use in ours),
            swap_used_bytes=swap.used,
            swapped_bytes_per_s=self._rate("swapped", swap.sin + swap.sout),
            oom_kills=usage.oom_kills,
        )

        is_crowded = (cpu.busy_share or 0) > _NAME_CPU_USERS_ABOVE and (cpu.others_share or 0) > 0.2
        if not is_crowded and memory.share <= self._name_memory_users_above:
            return Host(cpu, memory, ours)
        others = self._other_processes(set(programs.values()))
        busiest = max(others, key=lambda use: use.cpu_cores or 0, default=None)
        largest = max(others, key=lambda use: use.memory_bytes, default=None)
        return Host(cpu, memory, ours, busiest if busiest and busiest.cpu_cores else None, largest)

    def _our_process(self, name: str, pid: int) -> ProcessUse | None:
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            # The web process's heavy work is in its children, those that have ended too.
            children = process.children() if name == WEB else []
            times = [process.cpu_times()]
            for child in children:
                with suppress(psutil.Error):
                    times.append(child.cpu_times())
            has_limits = hasattr(process, "rlimit")
            return ProcessUse(
                name,
                pid,
                self._rate(pid, sum(sum(own[:4]) for own in times)),
                process.memory_info().rss,
                process.num_fds(),
                process.rlimit(resource.RLIMIT_NOFILE)[0] if has_limits else None,
            )
        return None

    def _other_processes(self, our_pids: set[int]) -> list[ProcessUse]:
        is_measured = any(use.cpu_cores for use in self._others)
        if not is_measured or time.monotonic() - self._named_s > _NAME_USERS_EVERY_S:
            self._named_s = time.monotonic()
            # process_iter keeps its objects, so cpu_percent covers the time since the last walk.
            infos = (
                p.info for p in psutil.process_iter(["pid", "name", "cpu_percent", "memory_info"])
            )
            self._others = [
                ProcessUse(
                    i["name"] or "?", i["pid"], (i["cpu_percent"] or 0) / 100, i["memory_info"].rss
                )
                for i in infos
                if i["pid"] not in our_pids and i["memory_info"]
            ]
        return self._others

    def _rate(self, key: object, counter: float | None) -> float | None:
        """How much a counter has grown each second since the last reading."""
        if counter is None:
            return None
        now_s = time.monotonic()
        self._counters[key] = (now_s, counter)
        if key not in self._previous:
            return None
        then_s, before = self._previous[key]
        return max(0.0, counter - before) / (now_s - then_s)
