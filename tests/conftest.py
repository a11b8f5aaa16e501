"""Fixtures. Imports wait until they are needed, because tests/gpu runs with few packages."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

if find_spec("hypothesis"):
    from hypothesis import HealthCheck, settings

    settings.register_profile(
        "seeded",
        derandomize=True,
        database=None,
        deadline=None,
        max_examples=60,
        suppress_health_check=list(HealthCheck),
    )
    settings.load_profile("seeded")

if "PYTEST_XDIST_WORKER" in os.environ:  # torch's idle threads would spin on other runs' cores
    os.environ["OMP_NUM_THREADS"] = "1"

# Whatever a test does with ModelScope's client, it must not look for a cloud's internal network.
os.environ.update(MODELSCOPE_DOWNLOAD_INTRA_CLOUD="false", INTRA_CLOUD_ACCELERATION="false")

# Processes that the tests start find the packages even where they are not installed.
_PACKAGES = [str(Path(__file__).parents[1] / name) for name in ("model", "supervisor", "webui")]
if not find_spec("seqgpt_webui"):
    sys.path += _PACKAGES
    os.environ["PYTHONPATH"] = os.pathsep.join(_PACKAGES)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        # Every service needs the first of these.
        if {"_keep_supervisorctl_pointer", "chromium", "t5"} & set(item.fixturenames):
            item.add_marker("outside")


@pytest.fixture(scope="session")
def tiny_folder():
    from tests.support.examples import TINY_MODEL

    return TINY_MODEL


@pytest.fixture(scope="session")
def random_folder(tmp_path_factory):
    from tests.support.networks import random_bloom

    return random_bloom(tmp_path_factory.mktemp("random-bloom"))


@pytest.fixture(scope="session")
def tiny(tiny_folder):
    import seqgpt

    with seqgpt.load(tiny_folder, device="cpu", threads=1) as model:
        yield model


@pytest.fixture(scope="session")
def _keep_supervisorctl_pointer():
    """Plain supervisorctl should lead to the developer's own instance again afterwards."""
    pointer = Path(sys.prefix) / "etc" / "supervisord.conf"
    before = pointer.read_bytes() if pointer.exists() else None
    yield
    if before is not None:
        pointer.write_bytes(before)


@pytest.fixture(scope="session")
def service(tiny_folder, tmp_path_factory, _keep_supervisorctl_pointer):
    """One real service on the tiny model, for tests that leave it as they found it."""
    from tests.support.service import Service

    with Service(tmp_path_factory.mktemp("状态 folder"), tiny_folder) as running:
        yield running.up()


@pytest.fixture
def own_service(tiny_folder, tmp_path, _keep_supervisorctl_pointer):
    """A service that has not been started."""
    from tests.support.service import Service

    with Service(tmp_path / "home", tiny_folder) as stopped:
        yield stopped


@pytest.fixture
def nvml(tmp_path):
    from tests.support.faults import FakeNvml

    return FakeNvml(tmp_path)
