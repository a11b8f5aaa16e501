"""Findings from outcomes alone, for the faults that no rule knows."""

from collections.abc import Collection, Iterator

from seqgpt.wording.messages import DEADLINE
from seqgpt.wording.phrase import joined
from seqgpt_webui import units
from seqgpt_webui.diagnostics import messages as say
from seqgpt_webui.diagnostics.facts import Cause, Facts, Finding, PathName, Probed
from seqgpt_webui.jobs.messages import SERVICE_FULL
from seqgpt_webui.store.messages import LOCKED

_WORKER: set[Cause] = {"service_down", "loading", "worker_hung", "open_files"}
_EXPLAINED_BY: dict[PathName, set[Cause]] = {
    "model": {*_WORKER, "queue_backlog"},
    "encoder": {*_WORKER, "queue_backlog", "encoder_down"},
    "database": {"disk_full", "open_files"},
    "child": {"disk_full", "open_files"},
}
_EXPLAINS_ERRORS: set[Cause] = {*_WORKER, "encoder_down", "disk_full"}
_EXPLAINS_SLOWNESS: set[Cause] = {
    *_WORKER,
    "gpu_saturated",
    "cpu_bound",
    "memory_pressure",
    "queue_backlog",
    "long_inputs",
    "web_layer",
}
_STALE_S = 10.0


def failures(facts: Facts, known: Collection[Cause]) -> Iterator[Finding]:
    for path in facts.paths:
        if _is_remote(facts, path) and _is_unanswered(path):
            if _EXPLAINED_BY[path.name].isdisjoint(known):  # a busy CPU here explains nothing
                silent = say.REMOTE_LATE(time=_ago(facts, path.since))
                yield Finding("path_failing", silent, say.CHECK_REMOTE())
        elif path.state == "failed" and not _is_explained(
            path.error, _EXPLAINED_BY[path.name], known
        ):
            yield _failing(facts, path)
    for route in facts.routes:
        if route.errors.since and SERVICE_FULL.matches(route.last_error):
            yield Finding("disk_full", route.last_error, say.RAISE_DISK_QUOTA())
        elif route.errors.since and not _is_explained(route.last_error, _EXPLAINS_ERRORS, known):
            evidence = say.ROUTE_FAILS(
                route=route.name,
                count=route.errors.count,
                requests=route.requests,
                time=_ago(facts, route.errors.since),
                error=route.last_error,
            )
            yield Finding("path_failing", evidence, say.READ_WEB_LOG())


def delays(facts: Facts, known: Collection[Cause]) -> Iterator[Finding]:
    if not _EXPLAINS_SLOWNESS.isdisjoint(known):
        return
    for path in facts.paths:
        if path.state == "late" and not _is_remote(facts, path):
            yield _late(facts, path)
    for route in facts.routes:
        if route.slow.since:
            evidence = say.ROUTE_SLOW(
                route=route.name,
                count=route.slow.count,
                requests=route.requests,
                time=_ago(facts, route.slow.since),
                longest=units.duration(route.slowest_s * 1000),
            )
            yield Finding("path_slow", evidence, say.RESTART_WEB())


def all_clear(facts: Facts) -> Finding:
    """Where nothing is found. That is healthy only if every path has just passed."""
    if (age_s := facts.at - facts.now.at) > _STALE_S:
        stale = say.READINGS_OLD(time=units.duration(age_s * 1000))
        return Finding("unchecked", stale, say.READ_WEB_LOG())
    if waiting := [path for path in facts.paths if path.state == "unchecked"]:
        names = (say.PATH_UNCHECKED(path=path.title) for path in waiting)
        return Finding("unchecked", joined(names), say.LOOK_AGAIN())
    host = facts.now.host
    healthy = say.HEALTHY(
        waiting=facts.waiting,
        cpu=units.percent(host.cpu.busy_share),
        memory=units.percent(host.memory.share),
    )
    return Finding("healthy", healthy, say.NOTHING_TO_DO())


def _is_explained(error: str, causes: set[Cause], known: Collection[Cause]) -> bool:
    """A missed deadline is also explained by whatever explains slowness."""
    if DEADLINE.matches(error):
        causes = causes | _EXPLAINS_SLOWNESS
    return not causes.isdisjoint(known)


def _is_remote(facts: Facts, path: Probed) -> bool:
    return path.name == "model" and bool(facts.model and facts.model.backend == "remote")


def _is_unanswered(path: Probed) -> bool:
    return path.state == "late" or DEADLINE.matches(path.error)


def _late(facts: Facts, path: Probed) -> Finding:
    time, worker = _ago(facts, path.since), facts.now.worker
    if path.name == "encoder" and worker and worker.encoder and worker.encoder.state == "loading":
        return Finding("path_slow", say.ENCODER_LOADING(time=time), say.WAIT())
    return Finding("path_slow", say.PATH_LATE(path=path.title, time=time), _action(facts, path))


def _failing(facts: Facts, path: Probed) -> Finding:
    time = _ago(facts, path.since)
    if LOCKED.matches(path.error):  # it names a process
        return Finding("database_locked", say.IS_LOCKED(time=time), say.END_HOLDER(), path.error)
    evidence = say.PATH_FAILS(path=path.title, time=time, error=path.error)
    return Finding("path_failing", evidence, _action(facts, path))


def _action(facts: Facts, path: Probed) -> str:
    if _is_remote(facts, path):
        return say.CHECK_REMOTE()
    if path.name in ("model", "encoder"):
        return say.READ_LOG()
    return say.CHECK_HOME() if path.name == "database" else say.READ_WEB_LOG()


def _ago(facts: Facts, since: float | None) -> str:
    return units.duration(since and max(0.0, facts.at - since) * 1000)
