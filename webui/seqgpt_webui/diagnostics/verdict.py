"""The runbook as pure functions of the facts. The order of the rules is the ranking."""

from collections.abc import Callable, Iterable
from statistics import fmean, median

from seqgpt.engine.status import Stall
from seqgpt.serving.protocol import Record, Status
from seqgpt.wording.messages import STARTING
from seqgpt.wording.phrase import joined
from seqgpt_supervisor.rpc import WATCHDOG, WORKER
from seqgpt_webui import units
from seqgpt_webui.diagnostics import gpu_rules, outcome_rules
from seqgpt_webui.diagnostics import messages as say
from seqgpt_webui.diagnostics.facts import Facts, Finding
from seqgpt_webui.diagnostics.latency import Percentiles, shares

_RESTARTS_A_MINUTE = 3
_FAILURES_IN_A_ROW = 3
# The worker answers on a thread of its own, so silence is telling sooner than a stall is.
_SILENT_S = 4.0
_BUSY_SHARE = 0.9
_OTHERS_SHARE = 0.4
_THROTTLED_SHARE = 0.25
_SWAPPING_BYTES_PER_S = 2 * 2**20
_FILES_SHARE = 0.8
_DISK_FULL_BYTES, _DISK_FULL_FILES = 2**20, 10
# Low is under both, so that neither a small disk nor a huge one raises an alarm for its size.
_DISK_LOW_SHARE, _DISK_LOW_BYTES = 0.1, 2 * 2**30
_FOLDERS_NAMED = 10
_BURST_REQUESTS = 8
_JOBS_SHARE, _QUEUED_SHARE = 0.2, 0.25
_LONG_CHARS = 2_000
_NOTICEABLE_MS = 250
_NETWORK_SHARE = 0.8


def diagnose(facts: Facts) -> list[Finding]:
    """One finding for each cause that holds, the weakest link first. Never empty."""
    outages = [finding for rule in _OUTAGES if (finding := rule(facts))]
    others = [finding for rule in _OTHERS if (finding := rule(facts))]
    known = {finding.cause for finding in (*outages, *others)}
    found: dict[str, Finding] = {}
    for finding in (
        *outages,
        *outcome_rules.failures(facts, known),
        *others,
        *outcome_rules.delays(facts, known),
    ):
        found.setdefault(finding.cause, finding)
    return list(found.values()) or [outcome_rules.all_clear(facts)]


def slowest_click(facts: Facts) -> Record | None:
    """The recent or running request that the model spent longest on, if that was slow."""

    def working_ms(record: Record) -> float:
        return record.timing_ms.total - record.timing_ms.queue if record.timing_ms else 0.0

    running = facts.now.worker.oldest if facts.now.worker else None
    is_long = running and running.chars > _LONG_CHARS
    worst = max(
        [*facts.recent_clicks, *([running] if running and is_long else [])],
        key=working_ms,
        default=None,
    )
    return worst if worst and working_ms(worst) > facts.thresholds.slow_ms else None


def _service_down(facts: Facts) -> Finding | None:
    worker, program = facts.now.worker, facts.now.programs.get(WORKER)
    if worker and worker.state == "failed":
        is_remote = worker.model and worker.model.backend == "remote"
        return Finding(
            "service_down", worker.detail, say.CHECK_REMOTE() if is_remote else say.READ_LOG()
        )
    if (count := len(facts.restarts(WORKER, 60))) >= _RESTARTS_A_MINUTE:
        return Finding("service_down", say.RESTART_LOOP(count=count), say.READ_LOG())
    outcomes = [record.outcome for record in facts.recent_clicks[-_FAILURES_IN_A_ROW:]]
    failures = [outcome for outcome in outcomes if outcome in ("internal_error", "model_failed")]
    if len(failures) == _FAILURES_IN_A_ROW:
        return Finding("service_down", say.ALL_FAIL(count=_FAILURES_IN_A_ROW), say.READ_LOG())
    if not worker or worker.state != "stopped":
        return None
    if program and program.state in ("STARTING", "EXITED"):
        return Finding("loading", STARTING(), say.WAIT())
    if program is None:
        return Finding("service_down", say.NOT_STARTED(), say.START_IT())
    return Finding("service_down", say.WORKER_STATE(state=program.state), say.READ_LOG())


def _loading(facts: Facts) -> Finding | None:
    # While it loads, the worker may be too busy to answer for a few seconds.
    heard = [s.worker for s in facts.window(facts.thresholds.stuck_s) if s.worker]
    is_loading = heard and heard[-1].state == "loading"
    return Finding("loading", heard[-1].detail, say.WAIT()) if is_loading else None


def _worker_hung(facts: Facts) -> Finding | None:
    """By the watchdog's rule, with less patience, so that it is named before it is restarted."""
    stuck_s = facts.thresholds.stuck_s
    if facts.now.worker is None:
        silence = _silence(facts)
        if (silence.is_hung(stuck_s) or silence.idle_s >= _SILENT_S) and not _loading(facts):
            silent = units.duration(silence.seconds * 1000)
            return Finding("worker_hung", say.SILENT(time=silent), say.RESTART())
    elif (load := facts.now.worker.load) and load.stall.is_hung(stuck_s):
        stalled = units.duration(load.stalled_s * 1000)
        return Finding(
            "worker_hung",
            say.STALLED(count=load.waiting + load.running, time=stalled),
            say.RESTART(),
        )
    return None


def _silence(facts: Facts) -> Stall:
    heard = next((s for s in reversed(facts.samples) if s.worker), facts.samples[0])
    busy_at = (
        sample.at
        for sample in facts.samples
        if sample.at > heard.at
        and any(use.name == WORKER and use.cpu_cores for use in sample.host.ours)
    )
    return Stall(facts.now.at - heard.at, facts.now.at - max(busy_at, default=heard.at))


def _disk_full(facts: Facts) -> Finding | None:
    if not (disk := facts.now.disk):
        return None
    if disk.free_bytes < _DISK_FULL_BYTES:
        evidence = say.DISK_FULL(free=units.size(disk.free_bytes))
    elif disk.free_files is not None and disk.free_files < _DISK_FULL_FILES:
        evidence = say.NO_MORE_FILES()
    else:
        return None
    return Finding("disk_full", evidence, say.FREE_DISK())


def _disk_low(facts: Facts) -> Finding | None:
    disk = facts.now.disk
    if not disk or disk.free_bytes > min(_DISK_LOW_SHARE * disk.total_bytes, _DISK_LOW_BYTES):
        return None
    evidence = say.DISK_LOW(free=units.size(disk.free_bytes), total=units.size(disk.total_bytes))
    return None if _disk_full(facts) else Finding("disk_low", evidence, say.FREE_DISK())


def _damaged_data(facts: Facts) -> Finding | None:
    if not facts.damaged:
        return None
    evidence = say.UNOPENED(count=len(facts.damaged))
    detail = say.UNOPENED_ARE(folders=", ".join(facts.damaged[:_FOLDERS_NAMED]))
    return Finding("damaged_data", evidence, say.RESTORE_FOLDERS(), detail)


def _encoder_down(facts: Facts) -> Finding | None:
    encoder = facts.now.worker.encoder if facts.now.worker else None
    if not encoder or encoder.state != "failed":
        return None
    return Finding("encoder_down", joined([encoder.detail, say.NEED_ENCODER()]), say.MEND_ENCODER())


def _replicas_missing(facts: Facts) -> Finding | None:
    def is_short(worker: Status | None) -> bool:
        replicas = worker.replicas if worker and worker.state == "ready" else None
        if replicas is None or replicas.is_rolling:
            return False
        return any(replica.state != "ready" for replica in replicas.members)

    if facts.replicas and all(is_short(sample.worker) for sample in facts.moment[-2:]):
        replicas = facts.replicas
        return Finding("replicas_missing", replicas.detail, say.CHECK_RAY(), replicas.problem)
    return None


def _self_test(facts: Facts) -> Finding | None:
    test = facts.model.self_test if facts.model else None
    if test is None or test.outcome == "passed":
        return None
    action = say.REPORT_IT() if test.outcome == "failed" else say.FREE_MEMORY()
    return Finding("self_test", test.detail, action)


def _cpu_taken(facts: Facts) -> Finding | None:
    """The model fills the CPU whenever it works. That alone is no fault."""
    cpus = [sample.host.cpu for sample in facts.moment]
    if (throttled := _mean(cpu.throttled_share for cpu in cpus)) > _THROTTLED_SHARE:
        evidence = say.CPU_THROTTLED(
            cores=f"{cpus[-1].usable_cores:g}", share=units.percent(throttled)
        )
        return Finding("cpu_bound", evidence, say.RAISE_QUOTA())
    busy, others = _mean(cpu.busy_share for cpu in cpus), _mean(cpu.others_share for cpu in cpus)
    if busy <= _BUSY_SHARE or others < _OTHERS_SHARE:
        return None
    evidence = say.CPU_TAKEN(
        busy=units.percent(busy),
        others=units.percent(others),
        ours=units.percent(_mean(cpu.our_share for cpu in cpus)),
    )
    top = facts.now.host.top_cpu
    detail = say.BUSIEST(name=top.name, pid=top.pid, cores=f"{top.cpu_cores:.1f}") if top else ""
    return Finding("cpu_bound", evidence, say.STOP_OTHERS(), detail)


def _memory_pressure(facts: Facts) -> Finding | None:
    memory, top = facts.now.host.memory, facts.now.host.top_memory
    swapping = _mean(sample.host.memory.swapped_bytes_per_s for sample in facts.moment)
    kills = (memory.oom_kills or 0) - (facts.window(600)[0].host.memory.oom_kills or 0)
    if memory.share > facts.thresholds.memory_share:
        evidence = say.MEMORY_FULL(
            share=units.percent(memory.share),
            used=units.size(memory.used_bytes),
            limit=units.size(memory.limit_bytes),
            ours=units.size(memory.our_bytes),
        )
    elif swapping > _SWAPPING_BYTES_PER_S:
        evidence = say.SWAPPING(size=units.size(swapping))
    elif kills > 0:
        evidence = say.OOM_KILLED(count=kills)
    elif facts.out_of_memory and facts.model and not facts.model.gpu_uuid:
        evidence = say.RAN_OUT(count=facts.out_of_memory)
    else:
        return None
    detail = (
        say.LARGEST(name=top.name, pid=top.pid, size=units.size(top.memory_bytes)) if top else ""
    )
    return Finding("memory_pressure", evidence, say.FREE_MEMORY(), detail)


def _open_files(facts: Facts) -> Finding | None:
    if any(sample.is_out_of_files for sample in facts.moment):
        return Finding("open_files", say.OUT_OF_FILES(), say.RAISE_FILES())
    for use in facts.now.host.ours:
        if use.open_files_limit and (use.open_files or 0) > _FILES_SHARE * use.open_files_limit > 0:
            evidence = say.FILES_FULL(
                name=use.name, count=use.open_files, limit=use.open_files_limit
            )
            return Finding("open_files", evidence, say.RAISE_FILES())
    return None


def _file_job(facts: Facts) -> Finding | None:
    """A job yields to clicks, but each still waits for the end of the job's pass."""
    jobs = [own for own in facts.work if own.state == "running" and own.model_share]
    if not jobs or facts.least_waiting >= _BURST_REQUESTS:
        return None
    job = max(jobs, key=lambda own: own.model_share or 0)
    since = (r for r in facts.recent_clicks if r.ended_at > facts.now.at - job.seconds)
    timings = [record.timing_ms for record in since if record.timing_ms]
    queued = shares(timings).get("queue", 0.0)
    p90 = Percentiles.of(timing.total for timing in timings).p90 or 0
    is_heavy = sum(own.model_share or 0 for own in jobs) > _JOBS_SHARE
    if not (is_heavy and queued > _QUEUED_SHARE and p90 > facts.thresholds.slow_ms / 20):
        return None
    if not job.job:
        evidence = say.WORK_SLOWS(
            title=job.title, share=units.percent(job.model_share), time=units.duration(p90)
        )
        return Finding("queue_backlog", evidence, say.LET_IT_END())
    evidence = say.JOB_SLOWS(
        job=job.job,
        done=units.number(job.rows_done),
        rows=units.number(job.rows),
        share=units.percent(job.model_share),
        queued=units.percent(queued),
        time=units.duration(p90),
    )
    detail = say.JOB_IS(name=job.file_name, owner=job.owner)
    return Finding("queue_backlog", evidence, say.PAUSE_JOB(), detail)


def _watchdog_down(facts: Facts) -> Finding | None:
    programs = [sample.programs.get(WATCHDOG) for sample in facts.moment[-2:]]
    if programs[-1] and not any(program and program.pid for program in programs):
        return Finding(
            "watchdog_down", say.WATCHDOG_STATE(state=programs[-1].state), say.START_WATCHDOG()
        )
    return None


def _queue_backlog(facts: Facts) -> Finding | None:
    timings = [record.timing_ms for record in facts.recent_clicks if record.timing_ms]
    share = shares(timings).get("queue", 0.0)
    p90 = Percentiles.of(timing.total for timing in timings).p90 or 0
    if share > 0.5 and p90 > facts.thresholds.slow_ms / 5:
        evidence = say.QUEUE_TIME(
            share=units.percent(share), time=units.duration(p90), waiting=facts.waiting
        )
        return Finding("queue_backlog", evidence, say.SLOW_THE_BURST())
    is_refusing = any(record.outcome == "queue_full" for record in facts.recent_clicks)
    if is_refusing or facts.least_waiting >= _BURST_REQUESTS:
        minute = (record for record in facts.records if record.ended_at > facts.now.at - 60)
        refused = sum(record.outcome == "queue_full" for record in minute)
        evidence = say.QUEUE_DEEP(waiting=facts.waiting, refused=refused)
        return Finding("queue_backlog", evidence, say.SLOW_THE_BURST())
    return None


def _long_inputs(facts: Facts) -> Finding | None:
    slow, worker = slowest_click(facts), facts.now.worker
    if not (slow and slow.timing_ms and (slow.chars > _LONG_CHARS or slow.hit_token_limit)):
        return None
    evidence = (say.LONG_TEXT if slow.chars > _LONG_CHARS else say.LONG_ANSWER)(
        id=slow.id,
        time=units.duration(slow.timing_ms.total),
        chars=f"{slow.chars:,}",
        probe=units.duration(facts.probe_ms),
        baseline=units.duration(worker.baseline.tiny_ms if worker and worker.baseline else None),
    )
    return Finding("long_inputs", evidence, say.SHORTEN())


def _too_little_power(facts: Facts) -> Finding | None:
    busy = _mean(sample.host.cpu.our_share for sample in facts.moment)
    gpu = gpu_rules.model_gpu(facts)
    gpu_busy = gpu_rules.busy_share(facts, gpu) if gpu else None
    if busy > _BUSY_SHARE and gpu_busy is not None and gpu_busy < 0.3:
        return Finding("cpu_bound", say.GPU_STARVED(busy=units.percent(busy)), say.MORE_POWER())
    slow = slowest_click(facts)
    if not (slow and slow.timing_ms and facts.model) or _long_inputs(facts):
        return None
    evidence = say.MODEL_SLOW(
        time=units.duration(slow.timing_ms.generate), chars=slow.chars, device=facts.model.device
    )
    return Finding("gpu_saturated" if gpu else "cpu_bound", evidence, say.MORE_POWER())


def _web_layer(facts: Facts) -> Finding | None:
    if not facts.now.programs or facts.now.is_out_of_files:
        return None
    if len(facts.moment) > 1 and all(sample.loopback_ms is None for sample in facts.moment[-2:]):
        return Finding("web_layer", say.WEB_SILENT(), say.RESTART_WEB())
    # Medians, so that one collection or one page load raises no alarm.
    delays = [max(sample.loop_lag_ms, sample.loopback_ms or 0) for sample in facts.window(10)]
    added = [ms for at, ms in facts.web_times[-20:] if at > facts.now.at - 60]
    delay_ms = max(median(series) if len(series) > 2 else 0 for series in (delays, added))
    if delay_ms > _NOTICEABLE_MS:
        return Finding("web_layer", say.WEB_SLOW(time=units.duration(delay_ms)), say.RESTART_WEB())
    return None


def _network(facts: Facts) -> Finding | None:
    trips = [ms for at, ms in facts.round_trips[-5:] if at > facts.now.at - 30]
    totals = [record.timing_ms.total for record in facts.recent_clicks if record.timing_ms]
    baseline = facts.now.worker.baseline if facts.now.worker else None
    if len(trips) < 2 or baseline is None:
        return None
    trip_ms, server_ms = median(trips), median(totals or [baseline.usual_ms])
    if trip_ms <= _NOTICEABLE_MS or (share := trip_ms / (trip_ms + server_ms)) <= _NETWORK_SHARE:
        return None
    evidence = say.ROUND_TRIP(
        time=units.duration(trip_ms), share=units.percent(share), server=units.duration(server_ms)
    )
    return Finding("network", evidence, say.CHECK_NETWORK())


def _mean(readings: Iterable[float | None]) -> float:
    """Zero, which raises no alarm, until there are two readings."""
    known = [reading for reading in readings if reading is not None]
    return fmean(known) if len(known) > 1 else 0.0


_Rule = Callable[[Facts], Finding | None]
# A path that fails for no known cause ranks between these two, and one that is slow after both.
_OUTAGES: list[_Rule] = [_service_down, _loading, _worker_hung, _disk_full, _encoder_down]
_OTHERS: list[_Rule] = [
    _replicas_missing,
    gpu_rules.gpu_driver,
    _self_test,
    gpu_rules.gpu_memory,
    gpu_rules.gpu_unused,
    gpu_rules.gpu_saturated,
    _open_files,
    _cpu_taken,
    _memory_pressure,
    _file_job,
    _queue_backlog,
    _long_inputs,
    _too_little_power,
    _web_layer,
    _network,
    _disk_low,
    _damaged_data,
    _watchdog_down,
]
