"""Keeps the requests' times in `latency.json`, so that they outlast a restart."""

import json
import logging
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter

from seqgpt.serving.protocol import Record
from seqgpt_supervisor.home import Home, write_private
from seqgpt_webui.diagnostics.distribution import RANGES_S, Distribution, Latencies
from seqgpt_webui.diagnostics.facts import Facts, Timed

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
_STORE_EVERY_S = 10.0


@dataclass(frozen=True)
class _Stored:
    version: int
    # When the last request that is counted ended.
    until: float
    latencies: Latencies


_STORED = TypeAdapter(_Stored)


class LatencyHistory:
    def __init__(self, home: Home, *, may_store: bool) -> None:
        self._path, self._may_store = home.path / "latency.json", may_store
        self._stored = self._current = self._load()
        # A worker that outlived the last web process gives all its records once more.
        self._counted_before = min(self._current.until, time.time())
        self._web_until = self._browser_until = self._stored_at = 0.0
        self._storing = threading.Lock()

    def note(self, facts: Facts, new_records: Sequence[Record]) -> Latencies:
        """For the sampler's thread."""
        now = facts.now.at
        # Those are as old as the web process was down for, and must not pass for this hour's.
        after = max(self._counted_before, now - RANGES_S["hour"])
        records = [record for record in new_records if record.ended_at > after]
        web_ms, self._web_until = _newer(facts.web_times, self._web_until)
        browser_ms, self._browser_until = _newer(facts.round_trips, self._browser_until)
        new = Distribution.of(records, web_ms, browser_ms)
        if new.bins:
            until = max([self._current.until, *(record.ended_at for record in records)])
            latencies = self._current.latencies.with_added(new, now)
            self._current = _Stored(FORMAT_VERSION, min(until, now), latencies)
        if abs(now - self._stored_at) >= _STORE_EVERY_S:
            self._stored_at = now
            self.store()
        return self._current.latencies

    def store(self) -> None:
        """For any thread."""
        with self._storing:
            current = self._current
            if not self._may_store or current is self._stored:
                return
            try:
                write_private(self._path, _STORED.dump_json(current).decode())
                self._stored = current
            except OSError as error:
                logger.warning("Could not write latency.json: %s", error.strerror)

    def _load(self) -> _Stored:
        try:
            data = json.loads(self._path.read_bytes())
            if data["version"] <= FORMAT_VERSION:
                return _STORED.validate_python(data)
            self._may_store = False
        except FileNotFoundError:
            pass
        except (OSError, ValueError, LookupError, TypeError) as error:
            logger.warning("latency.json cannot be read: %s", type(error).__name__)
        return _Stored(FORMAT_VERSION, 0.0, Latencies())


def _newer(series: Sequence[Timed], until: float) -> tuple[list[float], float]:
    """The times that came after `until`, and when the last one came."""
    return [ms for at, ms in series if at > until], series[-1][0] if series else until
