"""Real OpenAI-compatible servers on loopback."""

import os
import shutil
import subprocess
from contextlib import contextmanager, suppress

import httpx
import pytest

from seqgpt.loading.sources import fetch
from tests.support.service import BIN, wait_for

CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def transformers_serve(port, model=CHAT_MODEL):
    fetch(model, "huggingface", print)
    command = [BIN / "transformers", "serve", model, "--device", "cpu", "--dtype", "float32"]
    return _running(command, port)


def llama_server(port):
    """`LLAMA_GGUF` names a GGUF file of `CHAT_MODEL`."""
    if not (shutil.which("llama-server") and (file := os.environ.get("LLAMA_GGUF"))):
        pytest.skip("It needs llama-server on PATH, and LLAMA_GGUF")
    return _running(["llama-server", "-m", file, "--alias", CHAT_MODEL, "--threads", "1"], port)


@contextmanager
def _running(command, port):
    def is_up():
        assert server.poll() is None, "the server has exited"
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/v1/models", trust_env=False).is_success

    env = os.environ | {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}
    address = ["--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen([*command, *address], env=env) as server:
        try:
            wait_for(is_up, timeout_s=180)
            yield
        finally:
            server.kill()
