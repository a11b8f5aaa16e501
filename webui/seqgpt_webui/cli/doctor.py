"""`seqgpt doctor`: the Diagnostics tab's verdict, also when there is no page to show it."""

import asyncio
import logging
import time
from contextlib import closing, suppress
from dataclasses import asdict, replace
from typing import Annotated, Any

import httpx
import typer

from seqgpt.engine.status import SelfTest
from seqgpt.system.cpu import multiplies_bf16, multiplies_int8
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.rpc import WORKER, Supervisor
from seqgpt_supervisor.settings import Settings
from seqgpt_supervisor.settings_file import stored_settings
from seqgpt_webui import units
from seqgpt_webui.cli.console import (
    output,
    print_destination,
    print_json,
    print_latencies,
    printable,
    progress_line,
)
from seqgpt_webui.cli.flags import Json, with_settings
from seqgpt_webui.diagnostics.check import run_check
from seqgpt_webui.diagnostics.overview import overview
from seqgpt_webui.diagnostics.sampler import INTERVAL_S, Sampler

_FRESH_S = 10.0
_LOG_LINES = 10


@with_settings("home")
def doctor(
    settings: Settings,
    check: Annotated[
        bool, typer.Option("--check", help="Also time each step, and test the scores.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Why is it slow or down? Exits with 1 when something is wrong."""
    home = Home(settings.home)
    is_up = Supervisor(home).pid() is not None
    settings = stored_settings(home) if is_up else settings
    body = (_from_web(settings) if is_up else None) or _sampled_here(settings, 3 if is_up else 1)
    if check and body["model"]:
        body["check"] = asdict(asyncio.run(run_check(settings)))
        if not settings.engine_url:
            body["check"]["self_test"] = asdict(test := _self_test(settings, body["model"]["name"]))
            body["check"]["passed"] &= test.outcome == "passed"
    body["advice"] = _faster_mode(settings, body["model"])
    if as_json:
        print_json(body)
    else:
        _describe(body, settings)
    if body["verdict"]["cause"] != "healthy" or not body.get("check", {"passed": True})["passed"]:
        raise typer.Exit(1)


def _faster_mode(settings: Settings, model: dict[str, Any] | None) -> str:
    if not model or (model["backend"], model["device"], settings.precision) != (
        "tuned",
        "cpu",
        "full",
    ):
        return ""
    if multiplies_bf16():
        return (
            "This CPU has two faster modes: --precision bf16, which seldom changes an answer, and "
            "--precision int8, which may be faster still and changes more. "
            "Check them on your own rows: seqgpt eval FILE --compare bf16 (or int8)"
        )
    if multiplies_int8():
        return (
            "This CPU has a faster mode, --precision int8, which can change answers. "
            "Check it on your own rows: seqgpt eval FILE --compare int8"
        )
    return ""


def _self_test(settings: Settings, model: str) -> SelfTest:
    """In this process, where two more copies of the model cannot take the service down."""
    from seqgpt.loading.loader import load_engine

    logging.getLogger("seqgpt.loading.loader").disabled = True
    options = replace(settings.engine_options(), model=model)
    with progress_line() as progress:
        engine = load_engine(options, progress, always_compare=True)
    with closing(engine):
        return engine.info.self_test or SelfTest("unknown", "")


def _from_web(settings: Settings) -> dict[str, Any] | None:
    """The web process has an hour of samples and the browsers' times, so it is asked first."""
    token = {"Authorization": f"Bearer {Home(settings.home).admin_token()}"}
    with suppress(httpx.HTTPError), httpx.Client(trust_env=False, timeout=3) as client:
        address = f"{settings.url}/v1/diagnostics"
        client.get(address, headers=token)  # a probe must fail twice
        time.sleep(INTERVAL_S)  # so that the sample is newer than whatever made the admin ask
        body = client.get(address, headers=token).raise_for_status().json()
        return dict(body) if body["age_s"] < _FRESH_S else None
    return None


def _sampled_here(settings: Settings, count: int) -> dict[str, Any]:
    sampler = Sampler(settings)
    with closing(sampler.gpus):
        facts = asyncio.run(sampler.sample())
        for _ in range(count - 1):
            time.sleep(INTERVAL_S)
            facts = asyncio.run(sampler.sample())
    return asdict(overview(asyncio.run(sampler.checked(facts)), is_admin=True))


def _describe(body: dict[str, Any], settings: Settings) -> None:
    home = Home(settings.home)
    for finding in (body["verdict"], *body["findings"]):
        colour = "green" if finding["cause"] == "healthy" else "red"
        output.print(finding["cause"], style=f"bold {colour}")
        output.print(
            printable(f"  {finding['evidence']} {finding['detail']}\n  {finding['action']}")
        )
    notice = body["model"]["engine_notice"] if body["model"] else ""
    print_destination(settings.engine_address, notice)
    if body["advice"]:
        output.print(body["advice"])
    if body["timed_requests"]:
        print_latencies(body["latency_ms"])
    if check := body.get("check"):
        steps = (f"{units.duration(step['ms']):>9}  {step['name']}" for step in check["steps"])
        output.print("\n".join(["", *steps, check["conclusion"]]))
        if test := check.get("self_test"):
            output.print(test["detail"], style="" if test["outcome"] == "passed" else "bold red")
    if body["verdict"]["cause"] == "service_down" and (lines := home.log_tail(WORKER, _LOG_LINES)):
        output.print(printable("\n".join(["", f"End of {home.log(WORKER)}:", *lines])))
