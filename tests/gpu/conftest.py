"""These tests need only torch, transformers, psutil, pynvml and pytest, and a real GPU."""

import pytest
import torch


@pytest.fixture(scope="session", autouse=True)
def _needs_a_gpu():
    if not torch.cuda.is_available():
        pytest.skip("no CUDA device")
