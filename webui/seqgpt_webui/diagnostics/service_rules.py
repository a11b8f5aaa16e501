"""The runbook's rules about our own processes and what they load."""

from seqgpt.engine.status import Stall
from seqgpt.serving.protocol import Status, is_remote_outage
from seqgpt.wording.messages import STARTING
from seqgpt.wording.phrase import joined
from seqgpt_supervisor.rpc import WATCHDOG, WORKER
from seqgpt_webui import units
from seqgpt_webui.diagnostics import messages as say
from seqgpt_webui.diagnostics.facts import Facts, Finding

_RESTARTS_A_MINUTE = 3
_FAILURES_IN_A_ROW = 3
# The worker answers on a thread of its own, so silence is telling sooner than a stall is.
_SILENT_S = 4.0


def service_down(facts: Facts) -> Finding | None:
    worker, program = facts.now.worker, facts.now.programs.get(WORKER)
    if worker and worker.state == "failed":
        action = say.CHECK_REMOTE() if is_remote_outage(worker.detail) else say.READ_LOG()
        return Finding("service_down", worker.detail, action)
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


def loading(facts: Facts) -> Finding | None:
    # While it loads, the worker may be too busy to answer for a few seconds.
    heard = [s.worker for s in facts.window(facts.thresholds.stuck_s) if s.worker]
    is_loading = heard and heard[-1].state == "loading"
    return Finding("loading", heard[-1].detail, say.WAIT()) if is_loading else None


def worker_hung(facts: Facts) -> Finding | None:
    """By the watchdog's rule, with less patience, so that it is named before it is restarted."""
    stuck_s = facts.thresholds.stuck_s
    if facts.now.worker is None:
        silence = _silence(facts)
        if (silence.is_hung(stuck_s) or silence.idle_s >= _SILENT_S) and not loading(facts):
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


def encoder_down(facts: Facts) -> Finding | None:
    encoder = facts.now.worker.encoder if facts.now.worker else None
    if not encoder or encoder.state != "failed":
        return None
    return Finding("encoder_down", joined([encoder.detail, say.NEED_ENCODER()]), say.MEND_ENCODER())


def replicas_missing(facts: Facts) -> Finding | None:
    def is_short(worker: Status | None) -> bool:
        replicas = worker.replicas if worker and worker.state == "ready" else None
        if replicas is None or replicas.is_rolling:
            return False
        return any(replica.state != "ready" for replica in replicas.members)

    if facts.replicas and all(is_short(sample.worker) for sample in facts.moment[-2:]):
        replicas = facts.replicas
        return Finding("replicas_missing", replicas.detail, say.CHECK_RAY(), replicas.problem)
    return None


def self_test(facts: Facts) -> Finding | None:
    test = facts.model.self_test if facts.model else None
    if test is None or test.outcome == "passed":
        return None
    action = say.REPORT_IT() if test.outcome == "failed" else say.FREE_MEMORY()
    return Finding("self_test", test.detail, action)


def watchdog_down(facts: Facts) -> Finding | None:
    programs = [sample.programs.get(WATCHDOG) for sample in facts.moment[-2:]]
    if programs[-1] and not any(program and program.pid for program in programs):
        return Finding(
            "watchdog_down", say.WATCHDOG_STATE(state=programs[-1].state), say.START_WATCHDOG()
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
