"""The real service, driven as an admin would drive it."""

import asyncio
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil

from seqgpt.serving.client import WorkerClient
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.rpc import WORKER, Supervisor

BIN = Path(sys.executable).parent


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, timeout_s=60):
    """The first true value of `condition`. The limit only keeps a broken test from hanging."""
    deadline_s = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline_s, "the condition never came true"
        time.sleep(0.1)
    return value


class Service:
    def __init__(self, home, model):
        self.home = Home(home)
        self.bin = BIN
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, timeout=120, trust_env=False)
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("SEQGPT_")}
        self.env |= {
            "SEQGPT_HOME": str(home),
            "SEQGPT_PORT": str(self.port),
            "SEQGPT_MODEL": str(model or ""),
            "SEQGPT_DEVICE": "cpu",
            "SEQGPT_THREADS": "1",
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()
        self.run("down")

    def run(self, *words, program="seqgpt", stdin=None, cwd="/"):
        command = [self.bin / program, *map(str, words)]
        return subprocess.run(
            command, env=self.env, input=stdin, capture_output=True, text=True, timeout=600, cwd=cwd
        )

    def up(self, *flags):
        self.started = self.run("up", *flags)
        assert self.started.returncode == 0, self.started.stderr
        return self

    def post(self, path, **body):
        return self.http.post(path, json=body)

    def process(self, program):
        def running():
            with suppress(psutil.NoSuchProcess):  # it can end just after supervisord names it
                pid = Supervisor(self.home).programs()[program].pid
                return pid and psutil.Process(pid)

        return wait_for(running)

    def state(self):
        try:
            return self.http.get("/health").json()["state"]
        except httpx.TransportError:
            return None

    def wait_until_ready(self):
        wait_for(lambda: self.state() == "ready", timeout_s=120)

    @contextmanager
    def giving_up_a_click(self):
        """Begins once the model works on a classification, and ends once it has dropped that."""
        worker = WorkerClient(self.home.worker_socket)

        def running():
            status = asyncio.run(worker.status(timeout_s=5))
            oldest = status and status.oldest
            return oldest and oldest.kind == "classify" and oldest

        with ThreadPoolExecutor(1) as aside:  # Playwright has a loop on this thread
            click = aside.submit(wait_for, running).result()
        yield
        wait_for(lambda: f"{click.id} classify left" in self.home.log(WORKER).read_text())

    @property
    def admin(self):
        return {"Authorization": f"Bearer {self.home.admin_token()}"}

    def findings(self):
        """By cause, the verdict first. Empty while the web process cannot answer."""
        try:
            body = self.http.get("/v1/diagnostics", headers=self.admin, timeout=5).json()
        except httpx.TransportError:
            return {}
        listed = [body["verdict"], *body["findings"]] if "verdict" in body else []
        return {finding["cause"]: finding for finding in listed}

    def wait_for_verdict(self, cause):
        """The verdict, once it is `cause`. With -s, pytest shows how long that took."""
        started_s, seen = time.monotonic(), {}

        def is_verdict():
            seen.update(last=self.findings())
            return next(iter(seen["last"]), None) == cause

        try:
            wait_for(is_verdict, timeout_s=45)
        except AssertionError:
            raise AssertionError(f"expected {cause}, found {seen['last']}") from None
        print(f"\nverdict {cause} after {time.monotonic() - started_s:.1f} s")
        return seen["last"][cause]
