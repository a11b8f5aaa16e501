"""The facts boiled down: the body of `/v1/diagnostics`, and what the tab shows."""

import time
from dataclasses import dataclass, replace

from seqgpt.engine.request import STAGES
from seqgpt.engine.status import ModelInfo, Replicas
from seqgpt.serving.protocol import Record
from seqgpt_supervisor.messages import ADMIN_AT, AN_ADMIN
from seqgpt_supervisor.rpc import Program
from seqgpt_webui.diagnostics.distribution import Range
from seqgpt_webui.diagnostics.facts import Facts, Finding, Incident, Probed, Running
from seqgpt_webui.diagnostics.gpu import Gpu, GpuState
from seqgpt_webui.diagnostics.host import Cpu, Disk, Memory, ProcessUse
from seqgpt_webui.diagnostics.latency import Percentiles
from seqgpt_webui.diagnostics.routes import Route
from seqgpt_webui.diagnostics.verdict import diagnose

_ERRORS = ("internal_error", "model_failed", "deadline_exceeded")


@dataclass(frozen=True)
class Queue:
    """Rates, refusals and errors cover the last minute."""

    waiting: int | None
    running: int | None
    batch_size: float | None
    batch_tokens: float | None
    requests_per_s: float
    refusals: int
    errors: int


@dataclass(frozen=True)
class GpuOverview(Gpu):
    memory_bytes: dict[str, int | None] | None = None


@dataclass(frozen=True)
class Overview:
    age_s: float
    verdict: Finding
    findings: list[Finding]
    model: ModelInfo | None
    backend: str | None
    # What the figures from here to `slowest` cover.
    range: Range
    timed_requests: int
    latency_ms: dict[str, Percentiles]
    latency_shares: dict[str, float]
    web_ms: Percentiles
    browser_ms: Percentiles
    slowest: list[Record]
    queue: Queue
    cpu: Cpu
    memory: Memory
    processes: list[ProcessUse]
    programs: list[Program]
    replicas: Replicas | None
    gpu_state: GpuState | None
    gpus: list[GpuOverview]
    disk: Disk | None
    paths: list[Probed]
    routes: list[Route]
    work: list[Running]
    # The newest first.
    incidents: list[Incident]


def overview(facts: Facts, *, is_admin: bool, over: Range = "hour") -> Overview:
    """Only an admin learns which other processes there are."""
    now = facts.now
    findings = [finding if is_admin else replace(finding, detail="") for finding in diagnose(facts)]
    times = facts.latencies.over(over, now.at)
    our_pids = {use.pid for use in now.host.ours}
    gpus = [
        GpuOverview(
            **vars(gpu if is_admin else replace(gpu, processes=None)),
            memory_bytes=gpu.memory_split(our_pids),
        )
        for gpu in (now.gpu.gpus if now.gpu else [])
    ]
    return Overview(
        age_s=round(max(0.0, time.time() - now.at), 1),
        verdict=findings[0],
        findings=findings[1:],
        model=facts.model,
        backend=facts.model.backend if facts.model else None,
        range=over,
        timed_requests=times.count("total"),
        latency_ms={stage: times.percentiles(stage) for stage in (*STAGES, "total")},
        latency_shares=times.shares(),
        web_ms=times.percentiles("web"),
        browser_ms=times.percentiles("browser"),
        slowest=times.slowest,
        queue=_queue(facts),
        cpu=now.host.cpu,
        memory=now.host.memory,
        processes=now.host.ours,
        programs=list(now.programs.values()),
        replicas=facts.replicas and replace(facts.replicas, problem=""),
        gpu_state=now.gpu.state if now.gpu else None,
        gpus=gpus,
        disk=now.disk,
        paths=[path if is_admin else replace(path, error="") for path in facts.paths],
        routes=list(facts.routes),
        work=[own if is_admin else replace(own, owner="", file_name=None) for own in facts.work],
        incidents=[own if is_admin else _anonymous(own) for own in reversed(facts.incidents)],
    )


def _anonymous(incident: Incident) -> Incident:
    is_admins = ADMIN_AT.matches(incident.actor or "")
    return replace(incident, log=[], actor=AN_ADMIN() if is_admins else incident.actor)


def _queue(facts: Facts) -> Queue:
    minute = [r for r in facts.records if r.ended_at > facts.now.at - 60 and r.origin != "probe"]
    load, earlier = facts.load, facts.load_a_minute_ago
    batch_size = batch_tokens = None
    if load and earlier and (passes := load.passes - earlier.passes):
        batch_size = (load.pass_parts - earlier.pass_parts) / passes
        batch_tokens = (load.pass_tokens - earlier.pass_tokens) / passes
    return Queue(
        waiting=load.waiting if load else None,
        running=load.running if load else None,
        batch_size=batch_size,
        batch_tokens=batch_tokens,
        requests_per_s=sum(record.outcome == "ok" for record in minute) / 60,
        refusals=sum(record.outcome in ("queue_full", "not_ready") for record in minute),
        errors=sum(record.outcome in _ERRORS for record in minute),
    )
