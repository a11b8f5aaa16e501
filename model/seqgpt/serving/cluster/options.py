"""Which Ray to use, and what each replica gets there. Plain data and arithmetic."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from seqgpt.loading.options import Options


@dataclass(frozen=True)
class ClusterOptions:
    # The name of our application in Ray Serve.
    app: str
    # None starts a Ray on this machine, which keeps its files in `folder`.
    address: str | None
    folder: Path
    replicas: int
    replica_gpus: float | None
    hung_after_s: float


@dataclass(frozen=True)
class Share:
    """What one replica reserves."""

    cores: int
    gpus: float

    def fits(self, nodes: Sequence[Mapping[str, float]]) -> int:
        """How many such replicas the nodes have room for, given as Ray's resources."""

        def on(node: Mapping[str, float]) -> int:
            by_cores = int(node.get("CPU", 0) // self.cores)
            if not self.gpus:
                return by_cores
            # A share never spans two GPUs.
            return min(by_cores, int(node.get("GPU", 0)) * int(1 / self.gpus + 1e-6))

        return sum(map(on, nodes))


def choose_share(
    nodes: Sequence[Mapping[str, float]], cluster: ClusterOptions, options: Options
) -> Share:
    """Whatever was not given spreads the replicas over all the GPUs, or else all the cores."""
    gpus = cluster.replica_gpus
    if gpus is None:
        count = sum(node.get("GPU", 0) for node in nodes)
        if options.device == "cpu" or not count:
            gpus = float(options.device == "cuda")
        else:  # Ray counts in ten-thousandths
            gpus = (10_000 // math.ceil(cluster.replicas / count)) / 10_000
    if options.threads or gpus:
        return Share(options.threads or 1, gpus)
    most = int(max((node.get("CPU", 0) for node in nodes), default=0))
    shares = (Share(cores, 0) for cores in range(most, 0, -1))
    return next((s for s in shares if s.fits(nodes) >= cluster.replicas), Share(1, 0))
