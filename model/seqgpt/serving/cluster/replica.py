"""One engine inside a Ray Serve replica."""

import asyncio
import gc
import os
import socket
import sys
from collections import deque
from statistics import median

import ray
from ray import serve

from seqgpt.engine.pending import Served
from seqgpt.engine.request import Request
from seqgpt.engine.status import Replica
from seqgpt.errors import LoadError, SeqGPTError
from seqgpt.loading.loader import load_engine
from seqgpt.loading.options import Options
from seqgpt.serving.cluster.options import ClusterOptions
from seqgpt.serving.cluster.roster import Report
from seqgpt.wording import messages

_TIMED_REQUESTS = 100


class EngineReplica:
    def __init__(
        self, cluster: ClusterOptions, options: Options, fingerprint: str, generation: int
    ) -> None:
        if not cluster.address:
            _keep_to_loopback()
        self._engine = load_engine(options)
        if self._engine.info.fingerprint != fingerprint:
            raise LoadError(messages.OTHER_WEIGHTS(model=options.model, host=socket.gethostname()))
        # As after any other death, its requests go to another replica and Serve starts a new one.
        self._engine.breakdown.add_done_callback(lambda _: os._exit(1))
        self._hung_after_s = cluster.hung_after_s
        self._generation = generation
        self._texts = 0
        self._text_ms: deque[float] = deque(maxlen=_TIMED_REQUESTS)
        gc.freeze()  # as in the worker

    async def infer(self, request: Request) -> Served | SeqGPTError:
        """Errors are returned, because Ray would rewrite a raised one's message."""
        try:
            served = await asyncio.wrap_future(self._engine.submit(request))
        except SeqGPTError as error:
            return error
        if request.origin != "probe":
            timing = served.reply.timing_ms
            self._texts += len(request.texts)
            self._text_ms.append((timing.total - timing.queue) / len(request.texts))
        return served

    async def report(self) -> Report:
        model = self._engine.info
        replica = Replica(
            "ready",
            id=serve.get_replica_context().replica_id.unique_id,
            host=socket.gethostname(),
            node=ray.get_runtime_context().get_node_id()[:8],
            pid=os.getpid(),
            device=model.device,
            threads=model.threads,
            gpu_uuid=model.gpu_uuid,
            gpu_bytes=self._engine.backend.gpu_bytes(),
            texts=self._texts,
            text_ms=round(median(self._text_ms), 2) if self._text_ms else None,
        )
        engine = self._engine
        return Report(
            replica, self._generation, model, engine.load(), engine.baseline, engine.encoder
        )

    async def check_health(self) -> None:
        """Serve replaces a replica whose check raises or hangs."""
        if self._engine.load().stall.is_hung(self._hung_after_s):
            raise SeqGPTError(messages.WORKER_SILENT())


def _keep_to_loopback() -> None:
    """After the constructor, Serve opens a port on every interface, and has no setting for it."""
    module = vars(sys.modules["ray.serve._private.replica"])
    if add_port := module.get("add_port_to_grpc_server"):
        module["add_port_to_grpc_server"] = lambda server, _: add_port(server, "127.0.0.1:0")
