"""Each route's last minute: how many requests failed or were slow, and whether that goes on."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from seqgpt_webui.jobs.messages import VISITOR_FULL
from seqgpt_webui.outcomes import Outcome

WINDOW_S = 60.0
_USERS_ROUTE = re.compile("/v1/(?!ping|diagnostics)|/page/panels/")
# A route is off while its newest request is, or this many of its newest few, until as many in a
# row have gone well.
_SOME, _NEWEST = 3, 10


@dataclass(frozen=True)
class Rate:
    count: int
    # When the first of them ended, while the route is still off.
    since: float | None


@dataclass(frozen=True)
class Route:
    name: str
    requests: int
    errors: Rate
    slow: Rate
    last_error: str
    slowest_s: float

    @property
    def is_of_note(self) -> bool:
        """What loads the page or polls is not, while it goes well."""
        return bool(self.errors.count or self.slow.count or _USERS_ROUTE.search(self.name))


def by_route(outcomes: Sequence[Outcome], now: float, slow_s: float) -> list[Route]:
    """Those in trouble first, and then the busiest.

    A request that is still under way counts once it is slow.
    """
    grouped = defaultdict[str, list[Outcome]](list)
    for outcome in outcomes:
        is_counted = outcome.at > now - WINDOW_S if outcome.at else outcome.idle_s > slow_s
        if is_counted and not VISITOR_FULL.matches(outcome.error):
            grouped[outcome.route].append(outcome)
    routes = [
        Route(
            name,
            len(found),
            _rate(found, lambda outcome: bool(outcome.error), now),
            _rate(found, lambda outcome: outcome.idle_s > slow_s, now),
            next((outcome.error for outcome in reversed(found) if outcome.error), ""),
            round(max(outcome.idle_s for outcome in found), 1),
        )
        for name, found in grouped.items()
    ]
    return sorted(
        routes, key=lambda route: (-route.errors.count - route.slow.count, -route.requests)
    )


def _rate(outcomes: Sequence[Outcome], is_off: Callable[[Outcome], bool], now: float) -> Rate:
    off = list(filter(is_off, outcomes))
    newest = list(map(is_off, outcomes[-_NEWEST:]))
    goes_on = newest[-1] or (sum(newest) >= _SOME and any(newest[-_SOME:]))
    return Rate(len(off), (off[0].at or now) - off[0].idle_s if goes_on else None)
