"""Stands in the worker where an engine would, and answers from replicas."""

import logging
import threading
import time
from collections import Counter
from concurrent.futures import Future
from dataclasses import replace
from typing import TYPE_CHECKING

from seqgpt import messages
from seqgpt.cluster import connection
from seqgpt.cluster.dispatcher import Dispatcher
from seqgpt.cluster.options import ClusterOptions
from seqgpt.errors import LoadError, NotReadyError, SeqGPTError, first_line
from seqgpt.loader import fetch_or_fall_back
from seqgpt.options import ModelInfo, Options
from seqgpt.requests import Request
from seqgpt.sources import Progress, fingerprint
from seqgpt.stats import Baseline, Load, Replica, Replicas
from seqgpt.ticket import Served

if TYPE_CHECKING:
    from seqgpt.cluster.deployment import Deployment, View
    from seqgpt.cluster.replica import Report

logger = logging.getLogger(__name__)

_LOOK_EVERY_S = 1.0
_COUNTERS = ("passes", "pass_parts", "pass_tokens", "out_of_memory")


class ClusterEngine:
    """The constructor returns once one replica is ready."""

    info: ModelInfo
    baseline: Baseline | None

    def __init__(self, cluster: ClusterOptions, options: Options, progress: Progress) -> None:
        # The model is chosen here, once, so that no replica falls back to another by itself.
        name, folder, self._fallback_notice = fetch_or_fall_back(options, progress)
        self.replicas = Replicas(cluster.replicas, 0, detail=messages.LOADING(model=name))
        self.outage = ""
        self._lock = threading.Lock()
        self._generation = 0
        self._reports: dict[str, Report] = {}
        self._totals: Counter[str] = Counter()

        started: Future[Deployment] = Future()
        arguments = (cluster, replace(options, model=name), fingerprint(folder), progress, started)
        threading.Thread(target=self._run, args=arguments, name="seqgpt-ray", daemon=True).start()
        self._dispatcher = Dispatcher(
            started.result().ask, name, cluster.replicas, options.max_queue
        )
        while not self._reports:
            if self.outage:
                raise LoadError(self.outage)
            progress(self.replicas.detail)
            time.sleep(0.1)

    def submit(self, request: Request, request_id: str) -> Future[Served]:
        if not self.replicas.ready:
            raise NotReadyError(messages.STILL_LOADING(detail=self.replicas.detail))
        return self._dispatcher.submit(request, request_id)

    def load(self) -> Load:
        loads = [report.load for report in self._reports.values()]
        held = self._dispatcher.held
        running = min(held.total(), sum(load.running for load in loads))
        return Load(
            waiting=held.total() - running,
            running=running,
            jobs=held["job"],
            # Serve replaces a replica that is stuck. The watchdog is for when all of them are.
            stalled_s=min((load.stalled_s for load in loads), default=0.0),
            batch_tokens=min((load.batch_tokens for load in loads), default=0),
            **{name: self._totals[name] for name in _COUNTERS},
        )

    def roll(self) -> None:
        """Begin a rolling restart. Serve would never finish one while a replica is missing."""
        with self._lock:
            answering = sum(replica.state == "ready" for replica in self.replicas.members)
            if answering >= self.replicas.wanted and not self.replicas.is_rolling:
                self._generation += 1
                detail = messages.ROLLING(count=0, wanted=self.replicas.wanted)
                self.replicas = replace(self.replicas, is_rolling=True, detail=detail)

    def _run(
        self,
        cluster: ClusterOptions,
        options: Options,
        weights: str,
        progress: Progress,
        started: Future["Deployment"],
    ) -> None:
        """Never ends once Ray is up, since a local Ray ends with it."""
        try:
            progress(messages.WAITING_FOR_RAY(address=cluster.address or "127.0.0.1"))
            while cluster.address and not connection.is_reachable(cluster.address):
                time.sleep(_LOOK_EVERY_S)
            connection.connect(cluster, options.threads)
            from seqgpt.cluster.deployment import Deployment

            deployment = Deployment(cluster, options, weights)
        except Exception as error:
            logger.error("Ray did not start", exc_info=not isinstance(error, SeqGPTError))
            failure = LoadError(messages.RAY_FAILED(cause=first_line(error)))
            started.set_exception(error if isinstance(error, SeqGPTError) else failure)
            return
        started.set_result(deployment)
        self._watch(deployment)

    def _watch(self, deployment: "Deployment") -> None:
        deployed = 0
        while True:
            try:
                if (generation := self._generation) > deployed:
                    deployment.deploy(generation)
                    deployed = generation
                view = deployment.look()
                with self._lock:
                    self._note(view)
            except Exception as error:  # such as while Serve's controller restarts
                logger.warning("Ray Serve does not answer: %s", first_line(error))
            time.sleep(_LOOK_EVERY_S)

    def _note(self, view: "View") -> None:
        for report in view.reports:
            before = self._reports.get(report.replica.id)
            for name in _COUNTERS:
                self._totals[name] += getattr(report.load, name) - (
                    getattr(before.load, name) if before else 0
                )
        fresh = {report.replica.id: report for report in view.reports}
        running, wanted = view.counts.get("RUNNING", 0), self.replicas.wanted
        silent = [
            replace(report, replica=replace(report.replica, state="silent"))
            for name, report in self._reports.items()
            if name not in fresh
        ][: max(0, running - len(fresh))]
        if view.reports:
            self.info = replace(
                view.reports[0].model, fallback_notice=self._fallback_notice, replicas=wanted
            )
            self.baseline = max(
                filter(None, (report.baseline for report in view.reports)),
                key=lambda baseline: baseline.usual_ms,
            )
        self._reports = fresh | {report.replica.id: report for report in silent}

        renewed = sum(report.generation == self._generation for report in view.reports)
        is_rolling = self.replicas.is_rolling and renewed < wanted and not view.has_failed
        counts = {"count": renewed if is_rolling else len(fresh), "wanted": wanted}
        detail = (messages.ROLLING if is_rolling else messages.REPLICAS_READY)(**counts)
        if view.problem and not running:
            detail = f"{detail} {view.problem}"
        members = [self._reports[name].replica for name in sorted(self._reports)]
        members += [Replica("starting")] * max(0, wanted - len(members))
        self.outage = view.problem if view.has_failed and not running else ""
        self.replicas = Replicas(wanted, running, members, is_rolling, detail, view.problem)
