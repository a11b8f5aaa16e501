"""What starting and stopping the service has to do about Ray."""

import json
import logging
import shutil
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec

from seqgpt.serving.cluster import connection
from seqgpt.serving.cluster.options import ClusterOptions
from seqgpt_supervisor.errors import ServiceError
from seqgpt_supervisor.home import Home, write_private
from seqgpt_supervisor.settings import Settings

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
_REMOVE_S = 60.0


def check(settings: Settings) -> None:
    if settings.cluster_options() is None:
        return
    if settings.engine_url:
        raise ServiceError("Replicas run a local model, so they cannot go with --engine-url.")
    if not find_spec("ray"):
        raise ServiceError(
            "Replicas need Ray. In the project's folder, run: "
            ".venv/bin/pip install -c constraints.txt -e '.[cluster]'"
        )
    if settings.ray_address and not connection.is_reachable(settings.ray_address):
        raise ServiceError(f"No Ray answers at {settings.ray_address}: check --ray-address.")


def note_deployment(home: Home, cluster: ClusterOptions) -> None:
    """A user's Ray outlives us, so `clean_up` must know of it whatever the settings are by then."""
    if cluster.address:
        noted = {"version": FORMAT_VERSION, "address": cluster.address, "app": cluster.app}
        # A restart finds it there, and so works on a full disk.
        if not home.deployed.exists() or home.deployed.read_text() != json.dumps(noted):
            write_private(home.deployed, json.dumps(noted))


def clean_up(home: Home) -> None:
    """Remove what a stopped service has left, however it ended."""
    shutil.rmtree(home.ray, ignore_errors=True)
    if not home.deployed.exists():
        return
    noted = json.loads(home.deployed.read_bytes())
    if cause := _undeploy(noted["address"], noted["app"]):
        logger.warning(
            "Our replicas may still be on the Ray at %s (%s). Run seqgpt down again once it can "
            "be reached, or delete %s if it is gone for good.",
            noted["address"],
            cause,
            home.deployed,
        )
    else:
        home.deployed.unlink(missing_ok=True)


def _undeploy(address: str, app: str) -> str:
    """Why it failed. In a process of its own, because Ray may hang or exit when in trouble."""
    command = [sys.executable, "-P", "-m", "seqgpt_supervisor.programs.undeploy", address, app]
    if connection.is_reachable(address):
        with suppress(subprocess.TimeoutExpired):
            done = subprocess.run(command, capture_output=True, text=True, timeout=_REMOVE_S)
            lines = done.stderr.strip().splitlines() or ["it gave no reason"]
            return lines[-1][:200] if done.returncode else ""
    return "it does not answer"
