"""Join a user's Ray, or start one on this machine with its unsafe defaults turned off."""

import logging
import os
import secrets
import shutil
import socket
import subprocess
from pathlib import Path
from typing import Any

from seqgpt.system.cgroup import Cgroup, usable_cores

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


def join(address: str) -> None:
    """Call before Ray is imported, which reads variables."""
    _init(address=address)


def start_local(folder: Path, least_cores: int) -> None:
    """Likewise. This Ray dies with the thread that started it."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=0o700)
    # Even with usage reports off, Ray asks the clouds' metadata addresses where it runs, unless it
    # finds this file in its home folder.
    (folder / "ray_bootstrap_config.yaml").write_text("{}")
    home = str(Path.home())
    os.environ |= {
        "HOME": str(folder),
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
    try:
        _init(
            address="local",
            num_cpus=max(least_cores, int(usable_cores(Cgroup().read()))),
            object_store_memory=_OBJECT_STORE_BYTES,
            include_dashboard=False,
            _node_ip_address="127.0.0.1",
            _temp_dir=str(folder),
        )
    finally:
        os.environ["HOME"] = home


def _init(**arguments: Any) -> None:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    # Otherwise every stop leaves what looks like a crash in the log.
    os.environ["RAY_DISABLE_FAILURE_SIGNAL_HANDLER"] = "1"
    import ray

    ray.init(**arguments, logging_level=logging.ERROR, log_to_driver=False)


def _end_group_with_this_process() -> None:
    """Ray's agents outlive a killed parent. They stay in the group that supervisord made for it."""
    if os.getpgrp() == os.getpid():
        reading, _held_until_exit = os.pipe()
        subprocess.Popen(["sh", "-c", "trap '' TERM; read _; kill -KILL 0"], stdin=reading)
        os.close(reading)
