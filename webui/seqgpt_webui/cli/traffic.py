"""Load a running service with a fixed number of clients, for a fixed time."""

import http.client
import json
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from seqgpt.engine.request import Timing
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.settings import Settings

NO_ANSWER = 0


@dataclass(frozen=True)
class Outcome:
    status: int
    wall_ms: float
    timing: Timing | None = None
    retry_after_s: float = 0.0


class Client:
    """One kept-alive connection. The standard client, because it adds the least time of its own."""

    def __init__(self, settings: Settings) -> None:
        address = urlsplit(settings.url).netloc
        self._connection = http.client.HTTPConnection(address, timeout=settings.timeout_s + 5)
        self._headers = {
            "Authorization": f"Bearer {Home(settings.home).admin_token()}",
            "Content-Type": "application/json",
        }

    def call(self, path: str, body: dict[str, Any] | None = None) -> Outcome:
        started_s = time.perf_counter()
        try:
            content = json.dumps(body).encode() if body else None
            self._connection.request("POST" if body else "GET", path, content, self._headers)
            response = self._connection.getresponse()
            data = response.read()
        except (OSError, http.client.HTTPException):
            self.close()
            return Outcome(NO_ANSWER, (time.perf_counter() - started_s) * 1000, retry_after_s=1)
        wall_ms = (time.perf_counter() - started_s) * 1000
        timing = (
            Timing(**json.loads(data)["timing_ms"]) if body and response.status == 200 else None
        )
        return Outcome(
            response.status, wall_ms, timing, float(response.getheader("Retry-After", 0))
        )

    def close(self) -> None:
        self._connection.close()


def run_clients(
    settings: Settings, clients: int, seconds: float, ask: Callable[[Client], Outcome]
) -> tuple[list[Outcome], float]:
    """Every outcome, and the seconds until the last one. Clients heed `Retry-After`."""
    started_s, is_over = time.monotonic(), threading.Event()

    def one_client(_: int) -> list[Outcome]:
        outcomes = []
        with closing(Client(settings)) as client:
            while time.monotonic() - started_s < seconds and not is_over.is_set():
                outcomes.append(ask(client))
                time.sleep(outcomes[-1].retry_after_s)
        return outcomes

    with ThreadPoolExecutor(clients) as pool:
        try:
            outcomes = [one for each in pool.map(one_client, range(clients)) for one in each]
        finally:
            is_over.set()  # so that Ctrl-C need not wait for the time to be up
    return outcomes, time.monotonic() - started_s
