"""Commands that measure speed: bench and trace."""

from collections import Counter
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from seqgpt.codebook.names import split_each, split_labels
from seqgpt.codebook.notation import read_fields
from seqgpt.codebook.questions import Choice, Values
from seqgpt.engine.probes import USUAL_LABELS, USUAL_TEXT
from seqgpt.engine.request import Request
from seqgpt.errors import InvalidInputError
from seqgpt_supervisor.errors import ServiceError
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.settings import Settings
from seqgpt_supervisor.settings_file import stored_settings
from seqgpt_webui.cli.answerer import served_model
from seqgpt_webui.cli.console import output, print_json, print_latencies, progress_line
from seqgpt_webui.cli.files import writable
from seqgpt_webui.cli.flags import MODEL_FLAGS, Json, with_settings
from seqgpt_webui.cli.texts import Fields, Labels
from seqgpt_webui.cli.traffic import Outcome, run_clients
from seqgpt_webui.diagnostics.latency import Percentiles, by_stage

_MAX_CLIENTS = 1_000

Text = Annotated[str, typer.Option(help="The text to send.", show_default=False)]


@with_settings("home")
def bench(
    settings: Settings,
    clients: Annotated[str, typer.Option(help="Concurrencies, with commas.")] = "1,4,16",
    seconds: Annotated[float, typer.Option(min=0.1, max=600, help="For each of them.")] = 10,
    text: Text = USUAL_TEXT,
    labels: Labels = None,
    fields: Fields = None,
    as_json: Json = False,
) -> None:
    """Load the running service, and print its throughput and latency by stage."""
    counts = split_labels(clients)
    if not counts or not all(
        count.isdecimal() and 0 < int(count) <= _MAX_CLIENTS for count in counts
    ):
        raise InvalidInputError(
            f"--clients takes numbers from 1 to {_MAX_CLIENTS}, such as 1,4,16."
        )
    if (model := served_model(settings)) is None:
        raise ServiceError("The service is not running. Start it with: seqgpt up")
    running = stored_settings(Home(settings.home))
    task = _request(text, labels, fields).task
    body = {"text": text, "cache": False} | (
        {"fields": read_fields(fields)}
        if fields
        else {"labels": split_each(labels) or USUAL_LABELS}
    )

    rows = []
    for count in map(int, counts):
        outcomes, elapsed_s = run_clients(
            running, count, seconds, lambda client: client.call(f"/v1/{task}", body)
        )
        rows.append(_summarize(count, outcomes, elapsed_s))
        if not as_json:
            _print_row(model.name, rows[-1])
    if as_json:
        print_json({"model": model.name, "runs": rows})


@with_settings(*MODEL_FLAGS)
def trace(
    settings: Settings,
    out: Annotated[Path, typer.Option(help="Where the trace goes.")] = Path("trace.json"),
    text: Text = USUAL_TEXT,
    labels: Labels = None,
    fields: Fields = None,
) -> None:
    """Load the model here and profile one request, as a Chrome trace."""
    from seqgpt.backends import device
    from seqgpt.loading.loader import load_engine

    request, out = _request(text, labels, fields), writable(out)
    with progress_line() as progress:
        engine = load_engine(settings.engine_options(), progress)
    with closing(engine), device.trace(out):
        engine.submit(request).result()
    output.print(f"Wrote {out}. Open it in chrome://tracing or in Perfetto.")


def _request(text: str, labels: list[str] | None, fields: list[str] | None) -> Request:
    choice = Choice(tuple(split_each(labels)) or USUAL_LABELS)
    return Request.of(
        Values.from_form({"fields": read_fields(fields)}) if fields else choice,
        text,
        use_cache=False,
    )


def _summarize(clients: int, outcomes: list[Outcome], elapsed_s: float) -> dict[str, Any]:
    timings = [outcome.timing for outcome in outcomes if outcome.timing]
    outside = Percentiles.of(o.wall_ms - o.timing.total for o in outcomes if o.timing)
    return {
        "clients": clients,
        "requests_per_s": round(len(timings) / elapsed_s, 2),
        "statuses": dict(Counter(outcome.status for outcome in outcomes)),
        "latency_ms": {s: asdict(p) for s, p in (by_stage(timings) | {"http": outside}).items()},
    }


def _print_row(model: str, row: dict[str, Any]) -> None:
    statuses = ", ".join(f"{n} × {status or 'no answer'}" for status, n in row["statuses"].items())
    output.print(
        f"{row['clients']} clients on {model}: {row['requests_per_s']} a second ({statuses})",
        style="bold",
    )
    print_latencies(row["latency_ms"])
