"""What is known about the GPUs. `None` is a figure that the driver did not give."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

# The first four are calm. The last three are faults of the driver.
GpuState = Literal["ok", "no_gpu", "no_driver", "no_permission", "mismatch", "hung", "failed"]

# torch does not count a process's CUDA context and kernels, and the driver does.
_CONTEXT_BYTES = 3 * 2**29


@dataclass(frozen=True)
class GpuProcess:
    """In a container the driver may give the host's pid, which names another process here."""

    pid: int
    memory_bytes: int | None


@dataclass(frozen=True)
class Gpu:
    index: int
    name: str | None = None
    uuid: str | None = None
    is_lost: bool = False
    busy_share: float | None = None
    memory_used_bytes: int | None = None
    memory_total_bytes: int | None = None
    temperature_c: int | None = None
    power_w: float | None = None
    power_limit_w: float | None = None
    throttled_by: list[str] | None = None
    processes: list[GpuProcess] | None = None
    # Under MIG, each instance of a card is a GPU of its own, with the card's `index`.
    mig_instance: int | None = None

    @property
    def label(self) -> str:
        if self.mig_instance is None:
            return str(self.index)
        return f"{self.index}/{self.mig_instance}"

    def is_named(self, uuid: str | None) -> bool:
        """CUDA gives the digits alone, before which NVML puts either `GPU-` or `MIG-`."""
        return bool(uuid and self.uuid and uuid.partition("-")[2] == self.uuid.partition("-")[2])

    @property
    def memory_share(self) -> float | None:
        if self.memory_used_bytes is None or not self.memory_total_bytes:
            return None
        return self.memory_used_bytes / self.memory_total_bytes

    def memory_split(self, our_pids: set[int]) -> dict[str, int | None]:
        """An empty process list does not mean a free GPU, so the remainder is named too."""
        listed = self.processes or []
        ours = sum(p.memory_bytes or 0 for p in listed if p.pid in our_pids)
        others = sum(p.memory_bytes or 0 for p in listed if p.pid not in our_pids)
        is_known = self.processes is not None and all(p.memory_bytes is not None for p in listed)
        used = self.memory_used_bytes
        return {
            "ours": ours if is_known else None,
            "others": others if is_known else None,
            "unaccounted": None if used is None else max(0, used - ours - others),
        }

    def with_our_process(self, pid: int, held_bytes: int, our_pids: set[int]) -> "Gpu":
        """List a process of ours under its own pid, given what it says that it holds here.

        In a container the driver lists it under the host's pid, or not at all.
        """
        listed = self.processes
        if listed is None or any(process.pid == pid for process in listed):
            return self
        alike = [
            process
            for process in listed
            if process.pid not in our_pids
            and held_bytes <= (process.memory_bytes or 0) <= held_bytes + _CONTEXT_BYTES
        ]
        if alike:
            ours = min(alike, key=lambda process: process.memory_bytes or 0)
            renamed = [replace(p, pid=pid) if p is ours else p for p in listed]
            return replace(self, processes=renamed)
        # If what no process accounts for is too little to be it, the split is unknown.
        is_unlisted = (self.memory_split(set())["unaccounted"] or 0) >= held_bytes
        added = GpuProcess(pid, held_bytes if is_unlisted else None)
        return replace(self, processes=[*listed, added])


@dataclass(frozen=True)
class Holding:
    """What a process of ours says that it has on a GPU."""

    pid: int
    uuid: str
    held_bytes: int


@dataclass(frozen=True)
class GpuReport:
    state: GpuState
    gpus: list[Gpu] = field(default_factory=list)
    # How long the driver took to give this, or has been silent.
    call_s: float = 0.0

    def with_holdings(self, holdings: list[Holding]) -> "GpuReport":
        gpus, pids = self.gpus, {holding.pid for holding in holdings}
        for holding in holdings:
            gpus = [
                gpu.with_our_process(holding.pid, holding.held_bytes, pids)
                if gpu.is_named(holding.uuid)
                else gpu
                for gpu in gpus
            ]
        return replace(self, gpus=gpus)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "GpuReport":
        for gpu in data["gpus"]:
            if gpu["processes"] is not None:
                gpu["processes"] = [GpuProcess(**process) for process in gpu["processes"]]
        return cls(data["state"], [Gpu(**gpu) for gpu in data["gpus"]], data["call_s"])
