"""A user's Ray on this machine: each node is a `ray start` of its own."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress

import psutil

from tests.support.namespace import is_isolated
from tests.support.service import BIN, free_port, wait_for

ENV = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": "a-token-for-tests",
}


class RayNodes:
    def __init__(self):
        assert is_isolated(), "Ray runs only in a namespace that has loopback alone"
        self.port = free_port()
        self.address = f"127.0.0.2:{self.port}"
        self._folder = tempfile.TemporaryDirectory(prefix="ray-", dir="/tmp")
        self._nodes = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for node in reversed(self._nodes):
            self.kill(node)
        self._folder.cleanup()

    def add(self, cores=1):
        """The first node is the head."""
        role = ["--address", self.address] if self._nodes else [
            "--head", f"--port={self.port}", "--include-dashboard=false",
            f"--temp-dir={self._folder.name}",
        ]  # fmt: skip
        command = [
            BIN / "ray", "start", "--block", *role, f"--num-cpus={cores}", "--num-gpus=0",
            f"--node-ip-address=127.0.0.{2 + len(self._nodes)}",
            f"--object-store-memory={100 * 2**20}",
            "--min-worker-port=0", "--max-worker-port=0", "--dashboard-agent-listen-port=0",
        ]  # fmt: skip
        env = os.environ | ENV | {"PYTHONUNBUFFERED": "1"}
        with tempfile.TemporaryFile() as log:
            node = psutil.Popen(command, env=env, stdout=log, stderr=log)
            self._nodes.append(node)
            wait_for(
                lambda: node.poll() is not None or b"--block" in os.pread(log.fileno(), 10**5, 0)
            )
            assert node.poll() is None, os.pread(log.fileno(), 10**5, 0)
        return node

    def kill(self, node):
        """As if its power failed."""
        if node.poll() is None:
            for process in [node, *node.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            node.wait()

    def ask(self, expression):
        """What another user of the cluster would print."""
        script = (
            f"import ray; from ray import serve; ray.init({self.address!r}); print({expression})"
        )
        done = subprocess.run(
            [sys.executable, "-c", script],
            env=os.environ | ENV,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()[-1]
