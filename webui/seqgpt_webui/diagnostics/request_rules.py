"""The runbook's rules about where the time of recent requests went."""

from statistics import median

from seqgpt.serving.protocol import Record
from seqgpt_webui import units
from seqgpt_webui.diagnostics import gpu_rules
from seqgpt_webui.diagnostics import messages as say
from seqgpt_webui.diagnostics.facts import Facts, Finding, steady_mean
from seqgpt_webui.diagnostics.host_rules import BUSY_SHARE
from seqgpt_webui.diagnostics.latency import Percentiles, shares

_BURST_REQUESTS = 8
_JOBS_SHARE, _QUEUED_SHARE = 0.2, 0.25
_LONG_CHARS = 2_000
_NOTICEABLE_MS = 250
_NETWORK_SHARE = 0.8


def file_job(facts: Facts) -> Finding | None:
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


def queue_backlog(facts: Facts) -> Finding | None:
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


def long_inputs(facts: Facts) -> Finding | None:
    slow, worker = _slowest_click(facts), facts.now.worker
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


def too_little_power(facts: Facts) -> Finding | None:
    busy = steady_mean(sample.host.cpu.our_share for sample in facts.moment)
    gpu = gpu_rules.model_gpu(facts)
    gpu_busy = gpu_rules.busy_share(facts, gpu) if gpu else None
    if busy > BUSY_SHARE and gpu_busy is not None and gpu_busy < 0.3:
        return Finding("cpu_bound", say.GPU_STARVED(busy=units.percent(busy)), say.MORE_POWER())
    slow = _slowest_click(facts)
    if not (slow and slow.timing_ms and facts.model) or long_inputs(facts):
        return None
    if facts.model.backend == "remote":  # more power here would not help
        evidence = say.REMOTE_SLOW(time=units.duration(slow.timing_ms.generate), chars=slow.chars)
        return Finding("path_slow", evidence, say.RELIEVE_REMOTE())
    evidence = say.MODEL_SLOW(
        time=units.duration(slow.timing_ms.generate), chars=slow.chars, device=facts.model.device
    )
    return Finding("gpu_saturated" if gpu else "cpu_bound", evidence, say.MORE_POWER())


def web_layer(facts: Facts) -> Finding | None:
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


def network(facts: Facts) -> Finding | None:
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


def _slowest_click(facts: Facts) -> Record | None:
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
