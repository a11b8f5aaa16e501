"""What is known about the GPUs. `None` is a figure that the driver did not give."""

from dataclasses import dataclass, field
from typing import Any, Literal

# The first four are calm. The last three are faults of the driver.
GpuState = Literal["ok", "no_gpu", "no_driver", "no_permission", "mismatch", "hung", "failed"]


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


@dataclass(frozen=True)
class GpuReport:
    state: GpuState
    gpus: list[Gpu] = field(default_factory=list)
    # How long the driver took to give this, or has been silent.
    call_s: float = 0.0

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "GpuReport":
        for gpu in data["gpus"]:
            if gpu["processes"] is not None:
                gpu["processes"] = [GpuProcess(**process) for process in gpu["processes"]]
        return cls(data["state"], [Gpu(**gpu) for gpu in data["gpus"]], data["call_s"])
