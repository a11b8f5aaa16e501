"""The terminal. Markup is off, so that brackets in a user's text stay text."""

import asyncio
import json
import re
import time
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.text import Text

from seqgpt.loading.sources import Progress
from seqgpt_webui import units, work

output = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
errors = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

T = TypeVar("T")

_REPEAT_AFTER_S = 5.0


def print_destination(engine_address: str, engine_notice: str = "") -> None:
    """Prints nothing unless texts go to a remote engine."""
    if engine_address:
        output.print(f"Texts are sent to {engine_address}. {engine_notice}".rstrip())


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2))


def printable(text: str) -> str:
    """Without the control characters that would steer a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


@contextmanager
def progress_line() -> Iterator[Progress]:
    """One line that updates in a terminal. In a log, a line for each step and few in between."""
    if errors.is_terminal:
        with errors.status("") as spinner:
            yield lambda detail: spinner.update(Text(detail))
        return
    last_step, last_line, last_s = "", "", 0.0

    def report(detail: str) -> None:
        nonlocal last_step, last_line, last_s
        step = re.sub(r"[\d.,]+", "", detail)[:12]
        is_due = step != last_step or time.monotonic() - last_s > _REPEAT_AFTER_S
        if is_due and detail != last_line:
            errors.print(detail)
            last_step, last_line, last_s = step, detail, time.monotonic()

    yield report


def print_latencies(by_stage: dict[str, dict[str, float | None]]) -> None:
    output.print(f"{'':<10}{'P50':>9}{'P90':>9}{'P99':>9}")
    for stage, times in by_stage.items():
        output.print(f"{stage:<10}" + "".join(f"{units.duration(ms):>9}" for ms in times.values()))


async def showing_work(doing: Awaitable[T]) -> T:
    """With a line that says how far its long steps have come."""
    task = asyncio.ensure_future(doing)
    with progress_line() as progress:
        while (await asyncio.wait([task], timeout=1))[1]:
            for piece in work.under_way()[-1:]:
                progress(piece.title)
    return task.result()
