"""The one-minute check: one tiny request by ever longer ways, to see where time jumps."""

import asyncio
import time
from collections.abc import Awaitable
from dataclasses import dataclass
from urllib.parse import urlsplit

import httpx

from seqgpt.engine.probes import tiny_probe, usual_probe
from seqgpt.errors import NotReadyError, SeqGPTError
from seqgpt.serving.client import WorkerClient
from seqgpt.wording import messages
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.diagnostics import messages as say

_STEP_S = 15.0
_JUMP_FACTOR = 3
_JUMP_MS = 250


@dataclass(frozen=True)
class Step:
    name: str
    # None when the step failed.
    ms: float | None
    # The start-up baseline, or the step before.
    expected_ms: float | None

    @property
    def is_fine(self) -> bool:
        expected_ms = self.expected_ms or 0
        return self.ms is not None and self.ms <= max(
            _JUMP_FACTOR * expected_ms, expected_ms + _JUMP_MS
        )


@dataclass(frozen=True)
class Check:
    steps: list[Step]
    passed: bool
    conclusion: str


@dataclass(frozen=True)
class BrowserTimes:
    probe_ms: float | None
    # None when the page was reached by address.
    lookup_ms: float | None


async def run_check(settings: Settings, browser: BrowserTimes | None = None) -> Check:
    home = Home(settings.home)
    worker = WorkerClient(home.worker_socket)
    status = await worker.status(_STEP_S)
    if not (status and status.model and status.baseline):
        raise NotReadyError(status.detail if status else messages.WORKER_SILENT())
    address = urlsplit(settings.url)

    async def connect() -> None:
        _, writer = await asyncio.open_connection(address.hostname, address.port)
        writer.close()

    async def through_http() -> None:
        (await client.post("/v1/admin/probe")).raise_for_status()

    direct_ms = await _time(worker.infer(tiny_probe(status.model), _STEP_S))
    token = {"Authorization": f"Bearer {home.admin_token()}"}
    # Plain HTTP on this machine: loading certificates would only block the loop.
    async with httpx.AsyncClient(
        base_url=settings.url, headers=token, timeout=_STEP_S, trust_env=False, verify=False
    ) as client:
        loopback_ms = await _time(through_http())
    steps = [
        Step(say.STEP_WORKER(), direct_ms, status.baseline.tiny_ms),
        Step(say.STEP_PORT(address=address.netloc), await _time(connect()), None),
        Step(say.STEP_LOOPBACK(), loopback_ms, direct_ms),
    ]
    if browser:
        if browser.lookup_ms is not None:
            steps.append(Step(say.STEP_NAME(), browser.lookup_ms, None))
        steps.append(Step(say.STEP_BROWSER(), browser.probe_ms, loopback_ms))
    usual_ms = await _time(worker.infer(usual_probe(status.model), _STEP_S))
    steps.append(Step(say.STEP_USUAL(), usual_ms, status.baseline.usual_ms))

    if (culprit := next((step for step in steps if not step.is_fine), None)) is None:
        return Check(steps, True, say.CHECK_PASSED())
    conclusion = say.CHECK_FAILS if culprit.ms is None else say.CHECK_JUMPS
    return Check(steps, False, conclusion(step=culprit.name))


async def _time(work: Awaitable[object]) -> float | None:
    started_s = time.perf_counter()
    try:
        await asyncio.wait_for(work, _STEP_S)
    except (SeqGPTError, OSError, httpx.HTTPError):
        return None
    return (time.perf_counter() - started_s) * 1000
