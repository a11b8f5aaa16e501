"""The runbook's rules about the GPU."""

from statistics import fmean

from seqgpt.serving.protocol import Status
from seqgpt.wording.messages import CPU_BUILD, CPU_CHOSEN, NO_KERNELS
from seqgpt_webui import units
from seqgpt_webui.diagnostics import messages as say
from seqgpt_webui.diagnostics.facts import Facts, Finding
from seqgpt_webui.diagnostics.gpu import Gpu, Holding
from seqgpt_webui.diagnostics.gpu_watch import SLOW_CALL_S

_FULL_SHARE = 0.9
_SATURATED_SHARE = 0.95


def gpu_memory(facts: Facts) -> Finding | None:
    our_pids = {use.pid for use in facts.now.host.ours}
    for gpu in _our_gpus(facts):
        if (gpu.memory_share or 0) > _FULL_SHARE:
            split = gpu.memory_split(our_pids)
            evidence = say.GPU_FULL(
                index=gpu.label,
                used=units.size(gpu.memory_used_bytes),
                total=units.size(gpu.memory_total_bytes),
                **{name: units.size(size) for name, size in split.items()},
            )
            is_ours = (split["ours"] or 0) > (gpu.memory_used_bytes or 0) / 2
            return Finding(
                "gpu_memory", evidence, say.LOWER_BATCH() if is_ours else say.CLEAR_STRAYS()
            )
    if facts.model and facts.model.gpu_uuid and facts.out_of_memory:
        return Finding("gpu_memory", say.RAN_OUT(count=facts.out_of_memory), say.LOWER_BATCH())
    return None


def gpu_unused(facts: Facts) -> Finding | None:
    gpus = [gpu for gpu in _our_gpus(facts) if not gpu.is_lost]
    if not (gpus and facts.model and facts.model.cpu_reason):
        return None
    reason = facts.model.cpu_reason
    action = (
        say.INSTALL_CUDA()
        if CPU_BUILD.matches(reason) or NO_KERNELS.matches(reason)
        else say.FREE_THE_GPU()
    )
    return Finding("gpu_unused", say.GPU_UNUSED(name=gpus[0].name or "?", reason=reason), action)


def gpu_saturated(facts: Facts) -> Finding | None:
    for gpu in _our_gpus(facts):
        if (busy := busy_share(facts, gpu)) is None or busy < _SATURATED_SHARE:
            continue
        figures = {"index": gpu.label, "busy": units.percent(busy)}
        if "heat" in (gpu.throttled_by or ()):
            evidence = say.GPU_HOT(**figures, temperature=gpu.temperature_c or units.MISSING)
            return Finding("gpu_saturated", evidence, say.CHECK_COOLING())
        # Any busy GPU touches its power limit, so that counts only while people wait.
        if facts.least_waiting:
            if "power" in (gpu.throttled_by or ()):
                return Finding("gpu_saturated", say.GPU_CAPPED(**figures), say.CHECK_COOLING())
            evidence = say.GPU_BUSY(**figures, count=facts.waiting)
            return Finding("gpu_saturated", evidence, say.ADD_REPLICA())
    return None


def gpu_driver(facts: Facts) -> Finding | None:
    report = facts.now.gpu
    if report is None or _wants_no_gpu(facts):
        return None
    slowest_s = max(sample.gpu.call_s for sample in facts.moment if sample.gpu)
    lost = [gpu.index for gpu in report.gpus if gpu.is_lost]
    evidence = {"failed": say.DRIVER_FAILED(), "mismatch": say.DRIVER_MISMATCH()}.get(report.state)
    if slowest_s >= SLOW_CALL_S:
        evidence = say.DRIVER_SLOW(time=units.duration(slowest_s * 1000))
    elif lost:
        evidence = say.GPU_LOST(index=lost[0])
    return Finding("gpu_driver", evidence, say.CHECK_DRIVER()) if evidence else None


def holdings(worker: Status | None) -> list[Holding]:
    """Of our processes on this host."""
    if worker and worker.replicas:
        here = worker.replicas.pids_here().values()
        said = [(r.pid, r.gpu_uuid, r.gpu_bytes) for r in worker.replicas.members if r.pid in here]
    elif worker and worker.model and worker.load:
        said = [(worker.pid, worker.model.gpu_uuid, worker.load.gpu_bytes)]
    else:
        said = []
    return [Holding(pid, uuid, size) for pid, uuid, size in said if pid and uuid and size]


def model_gpu(facts: Facts) -> Gpu | None:
    uuid = facts.model.gpu_uuid if facts.model else None
    gpus = facts.now.gpu.gpus if facts.now.gpu else []
    return next((gpu for gpu in gpus if gpu.is_named(uuid)), None)


def busy_share(facts: Facts, gpu: Gpu) -> float | None:
    readings = [
        other.busy_share
        for sample in facts.moment
        for other in (sample.gpu.gpus if sample.gpu else ())
        if other.label == gpu.label and other.busy_share is not None
    ]
    return fmean(readings) if len(readings) > 1 else None


def _our_gpus(facts: Facts) -> list[Gpu]:
    """The model's GPUs on this host. If it has none but wants one, all that it might have had."""
    if facts.now.gpu is None or _wants_no_gpu(facts):
        return []
    if facts.replicas:
        uuids = {replica.gpu_uuid for replica in facts.replicas.members if replica.gpu_uuid}
        if uuids or not facts.replicas.pids_here():
            return [gpu for gpu in facts.now.gpu.gpus if any(map(gpu.is_named, uuids))]
    return [gpu] if (gpu := model_gpu(facts)) else facts.now.gpu.gpus


def _wants_no_gpu(facts: Facts) -> bool:
    model = facts.model
    return bool(model and (CPU_CHOSEN.matches(model.cpu_reason) or model.backend == "remote"))
