"""A network namespace that has loopback only. Ray is started nowhere else.

`python -m tests.support.namespace COMMAND…` is the first process inside one.
"""

import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys

import psutil

_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1


def is_isolated():
    return [name for name, stats in psutil.net_if_stats().items() if stats.isup] == ["lo"]


def isolated(*command):
    return ["unshare", "--map-root-user", "--net", sys.executable, "-m", __name__, *command]


def why_impossible():
    """Empty where a namespace can be made."""
    if not shutil.which("unshare"):
        return "there is no unshare command"
    trial = subprocess.run(isolated("true"), capture_output=True, text=True)
    return (trial.stderr.strip() or "unshare failed") if trial.returncode else ""


if __name__ == "__main__":
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    os.execvp(sys.argv[1], sys.argv[1:])
