"""Stands in the worker where an engine would, and answers from replicas."""

import logging
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from seqgpt.engine.pending import Served
from seqgpt.engine.request import Request
from seqgpt.engine.status import EncoderState, Load, Replicas
from seqgpt.errors import LoadError, NotReadyError, SeqGPTError, first_line
from seqgpt.loading.loader import fetch_or_fall_back
from seqgpt.loading.options import Options
from seqgpt.loading.sources import Progress, fingerprint
from seqgpt.serving.cluster import connection
from seqgpt.serving.cluster.dispatcher import Dispatcher
from seqgpt.serving.cluster.options import ClusterOptions
from seqgpt.serving.cluster.roster import Roster
from seqgpt.wording import messages

if TYPE_CHECKING:
    from seqgpt.serving.cluster.deployment import Deployment

logger = logging.getLogger(__name__)

_LOOK_EVERY_S = 1.0
_LEAST_PATIENCE_S = 120.0


class ClusterEngine:
    """The constructor returns once one replica is ready."""

    def __init__(self, cluster: ClusterOptions, options: Options, progress: Progress) -> None:
        # The model is chosen here, once, so that no replica falls back to another by itself.
        name, self._folder, notice = fetch_or_fall_back(options, progress)
        if notice:
            logger.warning("%s", notice)
        self._fingerprint = fingerprint(self._folder)
        self._roster = Roster(cluster.replicas)
        self._lock = threading.Lock()

        started: Future[Deployment] = Future()
        arguments = (cluster, replace(options, model=name), progress, started)
        threading.Thread(target=self._run, args=arguments, name="seqgpt-ray", daemon=True).start()
        ask, started_s = started.result().ask, time.monotonic()
        while not (reports := self._roster.view.reports):
            if self.outage:
                raise LoadError(self.outage)
            progress(self.replicas.detail)
            time.sleep(0.1)
        self.info = replace(reports[0].model, fallback_notice=notice, replicas=cluster.replicas)
        self.baseline = reports[0].baseline
        self._dispatcher = Dispatcher(ask, name, cluster.replicas, options.max_queue)
        self._patience_s = max(_LEAST_PATIENCE_S, 3 * (time.monotonic() - started_s))

    @property
    def replicas(self) -> Replicas:
        with self._lock:
            return self._roster.replicas(time.monotonic())

    @property
    def outage(self) -> str:
        view = self._roster.view
        return view.problem if view.has_failed and not view.running else ""

    @property
    def encoder(self) -> EncoderState | None:
        """Each replica has its own. This is the one that has most to tell."""
        order = ("failed", "loading", "ready", "unloaded")
        states = (report.encoder for report in self._roster.view.reports if report.encoder)
        return min(states, key=lambda encoder: order.index(encoder.state), default=None)

    def submit(self, request: Request, request_id: str) -> Future[Served]:
        if not self._roster.view.running:
            raise NotReadyError(messages.STILL_LOADING(detail=self.replicas.detail))
        return self._dispatcher.submit(request, request_id)

    def load(self) -> Load:
        loads = [report.load for report in self._roster.view.reports]
        held = self._dispatcher.held
        running = min(held.total(), sum(load.running for load in loads))
        # Serve replaces a replica that is stuck. The watchdog is for when all of them are.
        stalled_s = min((load.stalled_s for load in loads), default=0.0)
        return Load(
            waiting=held.total() - running,
            running=running,
            jobs=held["job"],
            stalled_s=stalled_s,
            busy_s=stalled_s - min((load.stall.idle_s for load in loads), default=0.0),
            batch_tokens=min((load.batch_tokens for load in loads), default=0),
            **self._roster.totals,
        )

    def has_started(self, request_id: str) -> bool:
        """Only the replicas know, so any request may have."""
        return True

    def roll(self) -> None:
        """Begin a rolling restart, unless it would put two models side by side."""
        with self._lock, suppress(OSError, ValueError, KeyError):
            if fingerprint(self._folder) == self._fingerprint:
                self._roster.begin_roll(time.monotonic(), self._patience_s)

    def _run(
        self,
        cluster: ClusterOptions,
        options: Options,
        progress: Progress,
        started: Future["Deployment"],
    ) -> None:
        """Never ends once Ray is up, since a local Ray ends with it."""
        try:
            progress(messages.WAITING_FOR_RAY(address=cluster.address or "127.0.0.1"))
            while cluster.address and not connection.is_reachable(cluster.address):
                time.sleep(_LOOK_EVERY_S)
            if cluster.address:
                connection.join(cluster.address)
            else:
                connection.start_local(cluster.folder, cluster.replicas * (options.threads or 1))
            from seqgpt.serving.cluster.deployment import Deployment

            deployment = Deployment(cluster, options, self._fingerprint)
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
                if (generation := self._roster.generation) > deployed:
                    deployment.deploy(generation)
                    deployed = generation
                view = deployment.look()
                with self._lock:
                    self._roster.note(view, time.monotonic())
            except Exception as error:  # such as while Serve's controller restarts
                logger.warning("Ray Serve does not answer: %s", first_line(error))
            time.sleep(_LOOK_EVERY_S)
