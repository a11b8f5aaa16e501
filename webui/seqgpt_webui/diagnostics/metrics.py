"""Prometheus metrics. A reading that is missing is left out, and never zero."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily

from seqgpt.serving.protocol import Record
from seqgpt_webui.diagnostics.facts import Cause
from seqgpt_webui.diagnostics.overview import Overview

_BUCKETS_S = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        self._requests = Counter(
            "seqgpt_requests",
            "Requests that ended.",
            ["task", "origin", "outcome"],
            registry=self._registry,
        )
        self._seconds = Histogram(
            "seqgpt_request_seconds",
            "Time of a request in the worker, apart from file jobs and probes.",
            ["stage"],
            buckets=_BUCKETS_S,
            registry=self._registry,
        )

    def count(self, records: list[Record]) -> None:
        for record in records:
            self._requests.labels(record.kind, record.origin, record.outcome).inc()
            if record.timing_ms and record.origin == "click":
                for stage, ms in asdict(record.timing_ms).items():
                    self._seconds.labels(stage).observe(ms / 1000)

    def text(self, current: Overview) -> bytes:
        return generate_latest(self._registry) + generate_latest(_Gauges(current))


class _Gauges:
    def __init__(self, current: Overview) -> None:
        self._current = current

    def collect(self) -> Iterator[GaugeMetricFamily]:
        now, replicas = self._current, self._current.replicas
        causes = {finding.cause for finding in (now.verdict, *now.findings)}
        yield _gauge(
            "finding", "1 while a cause holds.", "cause", {c: c in causes for c in get_args(Cause)}
        )
        for name, meaning, value in (
            (
                "ready",
                "1 while the model answers.",
                not causes & {"service_down", "loading", "worker_hung"},
            ),
            ("sample_age_seconds", "Age of these readings.", now.age_s),
            ("queue_waiting", "Requests waiting.", now.queue.waiting),
            ("queue_running", "Requests under way.", now.queue.running),
            (
                "replicas_ready",
                "Replicas that take requests.",
                replicas.ready if replicas else None,
            ),
            ("replicas_wanted", "Replicas asked for.", replicas.wanted if replicas else None),
            ("cpu_busy_ratio", "Use of the cores that the service may run on.", now.cpu.busy_share),
            ("memory_used_bytes", "Memory in use in the container or host.", now.memory.used_bytes),
            ("memory_limit_bytes", "Memory of the container or host.", now.memory.limit_bytes),
        ):
            if value is not None:
                yield GaugeMetricFamily(f"seqgpt_{name}", meaning, value)
        for name, meaning, attribute in (
            ("process_memory_bytes", "Resident memory.", "memory_bytes"),
            ("process_open_files", "Open files.", "open_files"),
            ("process_open_files_limit", "Limit on open files.", "open_files_limit"),
        ):
            yield _gauge(
                name, meaning, "program", {p.name: getattr(p, attribute) for p in now.processes}
            )
        for name, meaning, attribute in (
            ("gpu_busy_ratio", "GPU utilisation.", "busy_share"),
            ("gpu_memory_used_bytes", "GPU memory in use.", "memory_used_bytes"),
            ("gpu_memory_total_bytes", "GPU memory.", "memory_total_bytes"),
            ("gpu_temperature_celsius", "GPU temperature.", "temperature_c"),
            ("gpu_power_watts", "GPU power draw.", "power_w"),
        ):
            yield _gauge(name, meaning, "gpu", {g.label: getattr(g, attribute) for g in now.gpus})


def _gauge(
    name: str, meaning: str, label: str, values: dict[str, float | None]
) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"seqgpt_{name}", meaning, labels=[label])
    for key, value in values.items():
        if value is not None:
            family.add_metric([key], value)
    return family
