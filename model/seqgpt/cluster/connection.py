"""Join a user's Ray, or start one on this machine with its unsafe defaults turned off."""

import logging
import os
import secrets
import shutil
import socket
import subprocess
from typing import Any

from seqgpt.cgroup import Cgroup, usable_cores
from seqgpt.cluster.options import ClusterOptions

_CONNECT_S = 3.0
# Requests and replies are small. Ray's default is 30% of the machine's memory.
_OBJECT_STORE_BYTES = 200 * 2**20


def is_reachable(address: str) -> bool:
    """Ray itself would try an address for minutes."""
    host, _, port = address.rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), _CONNECT_S).close()
    except (OSError, OverflowError, UnicodeError):
        return False
    return True


def connect(cluster: ClusterOptions, threads: int | None = None) -> None:
    """Call before Ray is imported, which reads variables. A local Ray dies with this thread."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    # Otherwise every stop leaves what looks like a crash in the log.
    os.environ["RAY_DISABLE_FAILURE_SIGNAL_HANDLER"] = "1"
    arguments = {"address": cluster.address} if cluster.address else _local(cluster, threads)
    home = os.environ.get("HOME", "")
    if not cluster.address:
        # Even with usage reports off, Ray asks the clouds' metadata addresses where it runs,
        # unless it finds this file in its home folder.
        (cluster.folder / "ray_bootstrap_config.yaml").write_text("{}")
        os.environ["HOME"] = str(cluster.folder)

    import ray

    try:
        ray.init(**arguments, logging_level=logging.ERROR, log_to_driver=False)
    finally:
        os.environ["HOME"] = home


def _local(cluster: ClusterOptions, threads: int | None) -> dict[str, Any]:
    os.environ |= {
        # Despite its name, this is what keeps Ray from swapping loopback for the outward address.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        # Other users of this machine can reach loopback too.
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
        # Ray would let every other process go before the model.
        "RAY_worker_niceness": "0",
        "RAY_ROTATION_MAX_BYTES": str(10 * 2**20),
    }
    _end_group_with_this_process()
    shutil.rmtree(cluster.folder, ignore_errors=True)
    cluster.folder.mkdir(mode=0o700)
    return {
        "address": "local",
        "num_cpus": max(int(usable_cores(Cgroup().read())), cluster.replicas * (threads or 1)),
        "object_store_memory": _OBJECT_STORE_BYTES,
        "include_dashboard": False,
        "_node_ip_address": "127.0.0.1",
        "_temp_dir": str(cluster.folder),
    }


def _end_group_with_this_process() -> None:
    """Ray's agents outlive a killed parent. They stay in the group that supervisord made for it."""
    if os.getpgrp() == os.getpid():
        reading, _held_until_exit = os.pipe()
        subprocess.Popen(["sh", "-c", "trap '' TERM; read _; kill -KILL 0"], stdin=reading)
        os.close(reading)
