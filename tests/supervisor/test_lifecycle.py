"""The real supervisord, through the commands that an admin types."""

import json
import resource
import shutil
import socket
import stat
import subprocess

import psutil
import pytest

from seqgpt_supervisor.lifecycle import is_alive
from seqgpt_supervisor.rpc import WEB, WORKER, Supervisor
from tests.support.service import BIN, wait_for


def test_up_is_harmless_the_second_time(service):
    worker = service.process(WORKER)
    again = service.run("up")
    assert (again.returncode, service.process(WORKER)) == (0, worker)
    assert "already running" in again.stderr
    assert service.url in again.stdout


@pytest.mark.alone  # any other start would take the place of the instance last started
def test_plain_supervisorctl_restarts_the_model_and_the_page_stays(service):
    service.run("up")  # makes it the instance last started
    status = service.run("status", program="supervisorctl")
    assert (status.returncode, status.stdout.count("RUNNING")) == (0, 3)
    worker, web = service.process(WORKER), service.process(WEB)
    assert service.run("restart", WORKER, program="supervisorctl").returncode == 0
    service.wait_until_ready()
    assert service.process(WORKER) != worker
    assert service.process(WEB) == web


def test_it_listens_on_loopback_only_with_private_files_and_a_raised_limit(service):
    programs = [service.process(name) for name in (WORKER, WEB)]
    sockets = [c for program in programs for c in program.net_connections("inet")]
    assert {own.laddr.ip for own in sockets if not own.raddr} == {"127.0.0.1"}
    assert stat.S_IMODE(service.home.token_file.stat().st_mode) == 0o600
    assert stat.S_IMODE(service.home.run.stat().st_mode) == 0o700
    soft, hard = programs[1].rlimit(resource.RLIMIT_NOFILE)
    assert soft >= min(4096, hard)
    assert not any("libtorch" in mapping.path for mapping in programs[1].memory_maps())
    assert not any("_raylet" in mapping.path for p in programs for mapping in p.memory_maps())


def test_status_and_logs(service):
    assert json.loads(service.run("status", "--json").stdout)["worker"]["state"] == "ready"
    assert "Ready:" in service.run("logs", "-n", 100_000).stdout


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        (["--port", "99999"], "--port (SEQGPT_PORT) is wrong"),
        (["--device", "tpu"], "'auto', 'cpu' or 'cuda'"),
        (["--model", "/no/such/folder"], "does not exist"),
        (["--model", "/"], "no config.json"),
        (["--home", "/tmp/100%"], "cannot use a folder with %"),
        (["--host", "0.0.0.0"], "SEQGPT_ACCESS_KEY"),
        (["--public-url", "https://box.example/"], "--public-url is for a proxy"),
        (["--ray-address", "ray://head:10001"], "--ray-address (SEQGPT_RAY_ADDRESS) is wrong"),
        (["--replicas", "2", "--engine-url", "http://127.0.0.1:1"], "cannot go with --engine-url"),
    ],
)
def test_a_bad_setting_is_one_sentence(own_service, flags, says):
    refused = own_service.run("up", *flags)
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert says in refused.stderr
    assert own_service.run("status").returncode == 3


def test_a_taken_port_is_one_sentence(own_service):
    with socket.create_server(("127.0.0.1", own_service.port)):
        refused = own_service.run("up")
    assert refused.stderr.startswith(f"Port {own_service.port} is taken")


@pytest.mark.slow
def test_a_damaged_model_is_shown_as_failed_and_up_tries_again(own_service, tiny_folder, tmp_path):
    folder = shutil.copytree(tiny_folder, tmp_path / "model")
    (folder / "pytorch_model.bin").write_bytes(b"damaged")
    failed = own_service.run("up", "--model", folder)
    assert failed.returncode == 1
    assert "Traceback" not in failed.stderr
    health = own_service.http.get("/health")
    assert (health.status_code, health.json()["state"]) == (503, "failed")
    refused = own_service.post("/run", data=["a", ["x", "y"]])
    assert (refused.status_code, refused.json()["error"]["type"]) == (503, "not_ready")
    assert "Could not load the model" in refused.json()["error"]["message"]

    shutil.copy(tiny_folder / "pytorch_model.bin", folder)
    assert own_service.up("--model", folder).state() == "ready"


def test_no_child_outlives_supervisord_and_a_stale_socket_is_no_obstacle(own_service, service):
    own_service.up()
    daemon = psutil.Process(Supervisor(own_service.home).pid())
    children = daemon.children(recursive=True)
    assert len(children) >= 3
    daemon.kill()
    wait_for(lambda: not any(map(is_alive, children)))
    assert own_service.home.supervisor_socket.exists()
    assert own_service.up().state() == "ready"
    assert own_service.run("down").stdout == "Stopped.\n"
    assert (own_service.state(), service.state()) == (None, "ready")


def test_foreground_ends_with_its_children(own_service):
    with subprocess.Popen([BIN / "seqgpt", "up", "--foreground"], env=own_service.env) as command:
        try:
            own_service.wait_until_ready()
            children = psutil.Process(command.pid).children(recursive=True)
        finally:
            command.terminate()
    assert command.returncode == 0
    assert len(children) >= 4
    wait_for(lambda: not any(map(is_alive, children)))
