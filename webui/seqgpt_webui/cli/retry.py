"""The command that runs the failed rows of one of the service's jobs again."""

import time
from typing import Annotated, Any

import httpx
import typer

from seqgpt.errors import InvalidInputError, SeqGPTError, first_line
from seqgpt_supervisor.errors import ServiceError
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.rpc import Supervisor
from seqgpt_supervisor.settings import Settings
from seqgpt_supervisor.settings_file import stored_settings
from seqgpt_webui.cli.console import output, print_json, printable, progress_line
from seqgpt_webui.cli.flags import Json, with_settings

_POLL_S = 0.5
_ANSWER_S = 120.0


@with_settings("home")
def retry(
    settings: Settings,
    job: Annotated[str, typer.Argument(help="The job's id, as on its card.")],
    as_json: Json = False,
) -> None:
    """Run the failed rows of a job of the service again, and wait for them."""
    home = Home(settings.home)
    if not (job.isascii() and job.isalnum()):
        raise InvalidInputError("Give a job's id. For a file, repeat its `seqgpt run` command.")
    if not Supervisor(home).pid():
        raise ServiceError("The service is not running. Start it with: seqgpt up")
    address = f"{stored_settings(home).url}/v1/jobs/{job}"
    token = {"Authorization": f"Bearer {home.admin_token()}"}
    with (
        httpx.Client(headers=token, timeout=_ANSWER_S, trust_env=False) as client,
        progress_line() as progress,
    ):
        status = _call(client, "POST", f"{address}/retry")
        while status["state"] == "running":
            if status["message"]:
                progress(f"Waiting: {printable(status['message'])}")
            else:
                progress(f"Failed rows: {status['rows_failed']:,}")
            time.sleep(_POLL_S)
            status = _call(client, "GET", address)
    if status["state"] not in ("done", "cancelled"):
        raise ServiceError(f"The job is {status['state']}. {printable(status['message'])}".strip())
    if as_json:
        print_json(status)
    elif status["rows_failed"]:
        output.print(f"Rows that failed again: {status['rows_failed']:,}. Their notes say why.")
    else:
        output.print("No failed rows are left.")


def _call(client: httpx.Client, method: str, url: str) -> dict[str, Any]:
    try:
        response = client.request(method, url)
    except httpx.TransportError as error:
        raise ServiceError(
            f"The web process does not answer ({first_line(error)}). "
            "A retry that has begun goes on when it is back."
        ) from None
    body: dict[str, Any] = response.json()
    if response.is_error:
        raise SeqGPTError(body["error"]["message"])
    return body
