"""Ways to bring about real faults. All are bounded, and touch only what they started."""

import asyncio
import os
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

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
    """Yields a port on loopback that leads to `port`, and holds back the page's pings."""

    async def pipe(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                await asyncio.sleep(delay_s if b"/v1/" in data[:40] else 0)
                writer.write(data)
                await writer.drain()
        writer.close()

    async def relay(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

    with asyncio.Runner() as runner:
        server = runner.run(asyncio.start_server(relay, "127.0.0.1", 0))
        loop = runner.get_loop()
        thread = threading.Thread(target=loop.run_forever)
        thread.start()
        try:
            yield server.sockets[0].getsockname()[1]
        finally:
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            server.close()
