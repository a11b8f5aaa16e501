"""Diagnostics inside the web process: runs the sampler, and hands out what it knows."""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from seqgpt.errors import NotReadyError
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.diagnostics.facts import Facts
from seqgpt_webui.diagnostics.metrics import Metrics
from seqgpt_webui.diagnostics.overview import Overview, overview
from seqgpt_webui.diagnostics.sampler import Sampler
from seqgpt_webui.gateway import Gateway


class Monitor:
    def __init__(self, settings: Settings, gateway: Gateway) -> None:
        self.metrics = Metrics()
        self.sampler = Sampler(settings, gateway.web_times, self.metrics.count)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        threading.Thread(target=self.sampler.run, name="seqgpt-sampler", daemon=True).start()
        watching = asyncio.create_task(self.sampler.watch_event_loop())
        try:
            yield
        finally:
            watching.cancel()
            self.sampler.stop()

    async def facts(self) -> Facts:
        """Waits only in the first moments after a start."""
        for _ in range(100):
            if self.sampler.facts:
                return self.sampler.facts
            await asyncio.sleep(0.1)
        raise NotReadyError("No readings could be taken. See: seqgpt logs seqgpt-web")

    async def overview(self, *, is_admin: bool) -> Overview:
        return overview(await self.facts(), is_admin=is_admin)
