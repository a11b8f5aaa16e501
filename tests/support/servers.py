"""A real OpenAI-compatible server on loopback."""

import os
import subprocess
from contextlib import contextmanager, suppress

import httpx

from seqgpt.loading.sources import fetch
from tests.support.service import BIN, wait_for

CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@contextmanager
def transformers_serve(port):
    def is_up():
        assert server.poll() is None, "transformers serve has exited"
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/v1/models", trust_env=False).is_success

    fetch(CHAT_MODEL, "huggingface", print)
    command = [
        BIN / "transformers",
        "serve",
        CHAT_MODEL,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    env = os.environ | {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}
    with subprocess.Popen([*command, "--device", "cpu", "--dtype", "float32"], env=env) as server:
        try:
            wait_for(is_up, timeout_s=180)
            yield
        finally:
            server.kill()
