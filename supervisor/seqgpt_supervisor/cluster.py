"""What starting and stopping the service has to do about Ray."""

import logging
import shutil
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec

from seqgpt.cluster import connection
from seqgpt_supervisor.errors import ServiceError
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.settings import Settings

logger = logging.getLogger(__name__)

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


def clean_up(home: Home) -> None:
    """Remove what a stopped service has left, however it ended."""
    shutil.rmtree(home.ray, ignore_errors=True)
    if not home.deployed.exists():
        return
    cluster = Settings.stored(home).cluster_options()
    if cluster and cluster.address and connection.is_reachable(cluster.address):
        # In a process of its own, because Ray may hang or exit when its cluster is in trouble.
        command = [sys.executable, "-P", "-m", "seqgpt_supervisor.programs.undeploy"]
        with suppress(subprocess.TimeoutExpired):
            subprocess.run([*command, home.path], capture_output=True, timeout=_REMOVE_S)
    if cluster and home.deployed.exists():
        logger.warning(
            "The Ray at %s does not answer. If it still runs, call ray.serve.delete(%r) there.",
            cluster.address,
            cluster.app,
        )
    home.deployed.unlink(missing_ok=True)
