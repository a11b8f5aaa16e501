"""Ways to bring about real faults. All are bounded, and touch only what they started."""

import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from socketserver import BaseRequestHandler, ThreadingTCPServer

import pytest

GB = 2**30


class FakeNvml:
    """Compiles the stand-in library. `env` makes a new process's real pynvml load it."""

    def __init__(self, folder):
        if not shutil.which("cc"):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("no C compiler")
        source = Path(__file__).with_name("fake_nvml.c")
        subprocess.run(
            ["cc", "-shared", "-fPIC", "-o", folder / "libnvidia-ml.so.1", source], check=True
        )
        self._state = folder / "nvml-state"
        self.env = {"LD_LIBRARY_PATH": str(folder), "FAKE_NVML": str(self._state)}
        self.set()

    def set(self, **figures):
        unfinished = self._state.with_suffix(".tmp")
        unfinished.write_text("".join(f"{name} {value}\n" for name, value in figures.items()))
        unfinished.replace(self._state)


@contextmanager
def bystander(code="", env=None, arguments=()):
    """A process that runs `code`, and then waits for at most two minutes."""
    script = f"import signal, time; signal.alarm(120)\n{code}\nprint(flush=True); time.sleep(120)"
    command = [sys.executable, "-c", script, *arguments]
    with subprocess.Popen(command, env=os.environ | (env or {}), stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            yield process
        finally:
            process.kill()


class FakeAssert:
    """With `env`, a new process's passes fail as CUDA's do after a device-side assert.

    A text with `~` in it sets that off, until `mend` is called. Every later pass then fails too.
    """

    def __init__(self, folder, model):
        self._armed = folder / "armed"
        self._armed.touch()
        self.env = {"PYTHONPATH": str(folder)}
        code = _FAKE_ASSERT.format(armed=str(self._armed), model=str(model))
        (folder / "sitecustomize.py").write_text(code)

    def mend(self):
        self._armed.unlink()


_FAKE_ASSERT = """
import os, sys
if {{"seqgpt_supervisor.programs.worker", "run"}} & set(sys.orig_argv):
    from seqgpt.backends.tuned import TunedBackend
    from seqgpt.loading.loader import load_format
    from pathlib import Path

    folder = Path({model!r})
    (poison,), usual = load_format(folder).vocabulary.encode("~"), TunedBackend.run

    def run(self, work):
        if os.path.exists({armed!r}) and any(poison in t.peek(n).tokens for t, n in work):
            self.is_poisoned = True
        if hasattr(self, "is_poisoned"):
            raise RuntimeError("CUDA error: device-side assert triggered")
        usual(self, work)

    TunedBackend.run = run
"""


def cpu_hog():
    return bystander("print(flush=True)\nwhile True: pass")


@contextmanager
def repeating(action, threads=1, most=100_000):
    """Call `action` again and again while the block runs."""
    stop = threading.Event()

    def loop():
        for _ in range(most // threads):
            if not stop.is_set():
                action()

    running = [threading.Thread(target=loop) for _ in range(threads)]
    for thread in running:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in running:
            thread.join()


@contextmanager
def delaying_proxy(port, delay_s):
    """Yields a port on loopback that leads to `port`, and holds back calls to `/v1/`."""

    def pipe(source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                time.sleep(delay_s if b"/v1/" in data[:40] else 0)
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    class Relay(BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as far:
                threading.Thread(target=pipe, args=(far, self.request), daemon=True).start()
                pipe(self.request, far)

    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


class SmallDisk:
    """A file system of the test's own, in memory, that can be filled."""

    def __init__(self, path):
        self.path = path
        self._ballast = path / "ballast"

    def fill(self, leave_bytes=0):
        with suppress(OSError), self._ballast.open("ab", buffering=0) as file:
            while True:
                file.write(bytes(2**20))
        os.truncate(self._ballast, max(0, self._ballast.stat().st_size - leave_bytes))

    def free(self):
        self._ballast.unlink(missing_ok=True)


@contextmanager
def small_disk(path, megabytes=32):
    """Mounted on the new folder `path`. Skips the test where that is not allowed."""
    path.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m,mode=700", "tmpfs", path]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("cannot mount a tmpfs")
    try:
        yield SmallDisk(path)
    finally:
        subprocess.run(["umount", "--lazy", path], check=True)
