"""Our application in Ray Serve: deploy it, ask it, look at it, and remove it."""

import asyncio
import logging
import os
import re
from dataclasses import replace
from typing import Any

import ray
from ray import serve
from ray.exceptions import RayError
from ray.serve.exceptions import RayServeException

from seqgpt.engine.pending import Served
from seqgpt.engine.request import Request
from seqgpt.errors import LoadError, NotReadyError, SeqGPTError
from seqgpt.loading.options import Options
from seqgpt.serving.cluster.dispatcher import BATCHES_A_REPLICA
from seqgpt.serving.cluster.options import ClusterOptions, choose_share
from seqgpt.serving.cluster.replica import EngineReplica
from seqgpt.serving.cluster.roster import Report, View
from seqgpt.wording import messages

logger = logging.getLogger(__name__)

_NAME = "engine"
_ORIGINS = 3
# More tries would let a text that kills its replica take them all.
_TRIES = 2
_REPORT_S = 2.0
_DRAIN_S = 5.0
# Serve gives up on a replica after this many checks in a row.
_FAILED_CHECKS = 3


class Deployment:
    def __init__(self, cluster: ClusterOptions, options: Options, fingerprint: str) -> None:
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        share = choose_share(nodes, cluster, options)
        # A user's cluster may yet grow.
        if not cluster.address and (room := share.fits(nodes)) < cluster.replicas:
            raise LoadError(messages.TOO_FEW_GPUS(count=room, wanted=cluster.replicas))
        # The dispatcher bounds the queue. A second one in Serve would hold clicks behind jobs.
        most_batches = _ORIGINS * options.max_queue * BATCHES_A_REPLICA * cluster.replicas
        replica_options = replace(
            options,
            device="cuda" if share.gpus else "cpu" if cluster.replica_gpus == 0 else options.device,
            threads=share.cores,
            gpu_memory_share=options.gpu_memory_share * (share.gpus or 1),
            max_queue=most_batches,
        )
        passed_on = ("HF_ENDPOINT",) if cluster.address else ("HOME",)
        self._app = cluster.app
        self._arguments = (cluster, replica_options, fingerprint)
        self._deployment: Any = serve.deployment(
            name=_NAME,
            num_replicas=cluster.replicas,
            max_ongoing_requests=2 * most_batches,
            max_constructor_retry_count=2 * cluster.replicas,
            health_check_period_s=1,
            health_check_timeout_s=max(_REPORT_S, cluster.hung_after_s / _FAILED_CHECKS),
            graceful_shutdown_wait_loop_s=0.5,
            graceful_shutdown_timeout_s=_DRAIN_S,
            logging_config={"enable_access_log": False},
            ray_actor_options={
                "num_cpus": share.cores,
                "num_gpus": share.gpus,
                "runtime_env": {
                    "env_vars": {name: os.environ[name] for name in passed_on if name in os.environ}
                },
            },
        )(EngineReplica)
        # Serve would otherwise open an HTTP port on every node.
        serve.start(proxy_location="Disabled")
        logging.getLogger("ray.serve").setLevel(logging.ERROR)  # a lost node would flood the log
        remove(self._app)  # left by a worker that was killed, perhaps with another model
        self._handle: Any = self.deploy(generation=0)

    def deploy(self, generation: int) -> Any:
        """Returns at once. Serve replaces the replicas that there are, a fifth at a time."""
        app = self._deployment.bind(*self._arguments, generation)
        target = serve.RunTarget(app, self._app, route_prefix=None)
        return serve.run_many(
            [target], wait_for_ingress_deployment_creation=True, wait_for_applications_running=False
        )[0]

    async def ask(self, request: Request) -> Served:
        for _ in range(_TRIES):
            response = self._handle.infer.remote(request)
            try:
                answer: Served | SeqGPTError = await response
            except asyncio.CancelledError:
                response.cancel()
                raise
            except (RayError, RayServeException) as error:
                logger.warning("A replica gave no answer: %s", type(error).__name__)
                continue
            if isinstance(answer, SeqGPTError):
                raise answer
            return answer
        raise NotReadyError(messages.REPLICA_DIED())

    def look(self) -> View:
        app = serve.status().applications.get(self._app)
        if app is None:
            return View(0, [], messages.APP_REMOVED(app=self._app), has_failed=True)
        status = app.deployments.get(_NAME)
        counts = {str(state): n for state, n in status.replica_states.items()} if status else {}
        return View(
            running := counts.get("RUNNING", 0),
            self._reports() if running else [],
            problem=_cause(status.message if status else app.message),
            # One bad node can use up all the tries while a good one is still loading.
            has_failed=app.status == "DEPLOY_FAILED" and not counts.get("STARTING"),
        )

    def _reports(self) -> list[Report]:
        try:
            answers = self._handle.broadcast("report").results(
                timeout_s=_REPORT_S, return_exceptions=True
            )
        except (TimeoutError, RayServeException):
            return []
        return [answer for answer in answers if isinstance(answer, Report)]


def remove(app: str) -> None:
    """Other applications, Serve and Ray go on."""
    if app in serve.status().applications:
        serve.delete(app)


def _cause(message: str) -> str:
    """Serve's message may end in a traceback, whose last line is the cause."""
    lines = re.sub(r"\x1b\[\d+m", "", message).strip().splitlines() or [""]
    return lines[-1].removeprefix(f"{LoadError.__module__}.{LoadError.__name__}: ")[:500]
