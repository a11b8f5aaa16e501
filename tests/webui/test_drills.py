"""A drill for each cause: bring the fault about in a real service, and expect the verdict."""

import json
import os
import resource
import socket
import sqlite3
import time
from contextlib import ExitStack, closing

import pytest

from seqgpt.system.cgroup import allowed_cpus
from seqgpt_supervisor import audit
from seqgpt_supervisor.rpc import WEB, WORKER
from seqgpt_webui.store.job import SOURCE
from tests.support.faults import GB, bystander, cpu_hog, repeating, small_disk
from tests.support.hub import mirror
from tests.support.jobs import create, downloaded, numbered, wait_for_state
from tests.support.service import Service, wait_for

pytestmark = pytest.mark.usefixtures("_keep_supervisorctl_pointer")


@pytest.fixture(scope="module")
def shared(tiny_folder, tmp_path_factory):
    """The tiny model is about a hundred times faster than SeqGPT, so `slow` is scaled too."""
    with Service(tmp_path_factory.mktemp("drills"), tiny_folder) as service:
        flags = ["--slow-s", 0.5, "--hung-after-s", 10, "--max-queue", 16]
        yield service.up(*flags, "--memory-alarm-share", 0.99)


@pytest.fixture
def drilled(shared):
    shared.wait_until_ready()
    for _ in range(25):  # pushes the last drill's requests out of the verdict's window
        click(shared)
    shared.wait_for_verdict("healthy")
    return shared


def click(service, text="I love it"):
    return service.post("/v1/classify", text=text, labels="positive,negative", cache=False)


def doctor(service):
    done = service.run("doctor", "--json")
    return done.returncode, json.loads(done.stdout)["verdict"]["cause"]


@pytest.mark.alone
def test_light_load_raises_no_alarm(drilled):
    causes = set()
    for _ in range(30):
        click(drilled)
        causes |= set(drilled.findings())
        time.sleep(0.25)
    assert causes == {"healthy"}
    assert doctor(drilled) == (0, "healthy")


@pytest.mark.alone
def test_cpu_hogs(drilled):
    if len(allowed_cpus()) > 16:
        pytest.skip("too many cores to fill")
    with ExitStack() as stack:
        hogs = [stack.enter_context(cpu_hog()) for _ in allowed_cpus()]
        assert "other processes take" in drilled.wait_for_verdict("cpu_bound")["evidence"]
        wait_for(
            lambda: any(f"pid {h.pid}" in drilled.findings()["cpu_bound"]["detail"] for h in hogs)
        )
        assert drilled.http.get("/v1/diagnostics").json()["verdict"]["detail"] == ""


@pytest.mark.alone
def test_a_flood(drilled):
    responses = []
    with repeating(lambda: responses.append(click(drilled, "slow " * 380)), threads=16):
        drilled.wait_for_verdict("queue_backlog")
    assert {response.status_code for response in responses} <= {200, 429}


@pytest.mark.alone
def test_long_inputs(drilled):
    text = "".join(f"{n} slow " for n in range(15_000))
    slow = click(drilled, text).json()
    assert slow["id"] in drilled.wait_for_verdict("long_inputs")["evidence"]
    body = drilled.http.get("/v1/diagnostics")
    slowest = body.json()["slowest"]
    assert len(slowest) == 5
    assert all(record["chars"] > 0 and record["timing_ms"]["generate"] > 0 for record in slowest)
    assert "14999 slow" not in body.text


@pytest.mark.alone
def test_a_low_descriptor_limit(drilled):
    web = drilled.process(WEB)
    limits = web.rlimit(resource.RLIMIT_NOFILE)
    with ExitStack() as stack:
        stack.callback(web.rlimit, resource.RLIMIT_NOFILE, limits)
        web.rlimit(resource.RLIMIT_NOFILE, (web.num_fds() + 100, limits[1]))
        for _ in range(90):
            stack.enter_context(socket.create_connection(("127.0.0.1", drilled.port)))
        assert WEB in drilled.wait_for_verdict("open_files")["evidence"]
        for _ in range(20):  # now not even the sampler can open a file
            stack.enter_context(socket.create_connection(("127.0.0.1", drilled.port)))
        wait_for(lambda: "errno 24" in drilled.findings().get("open_files", {}).get("evidence", ""))


def test_a_locked_database(shared):
    book = {"questions": [{"name": "label", "kind": "choice", "labels": ["good", "bad"]}]}
    project = shared.post("/v1/projects", name="a", codebook=book).json()["id"]
    path = shared.home.path / "projects" / project / "project.sqlite3"
    with closing(sqlite3.connect(path, isolation_level=None)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        detail = shared.wait_for_verdict("database_locked")["detail"]
        assert project in detail
        assert f"pid {os.getpid()}" in detail
        assert project not in shared.http.get("/v1/diagnostics").text
    wait_for(lambda: "database_locked" not in shared.findings())


def test_a_fault_that_no_rule_knows_is_found_by_a_probe(shared):
    scratch = shared.home.path / "tmp"
    moved = scratch.rename(scratch.with_name("moved"))
    try:
        evidence = shared.wait_for_verdict("path_failing")["evidence"]
        assert "child process" in evidence
        assert "No such file" in evidence
    finally:
        moved.rename(scratch)
    wait_for(lambda: "path_failing" not in shared.findings())


def test_a_fault_that_no_probe_sees_is_found_by_its_route(shared):
    job = create(shared, numbered(2)).json()
    wait_for_state(shared, job, "done")
    source = shared.home.path / "jobs" / job["id"] / SOURCE
    moved = source.rename(source.with_name("moved"))
    try:
        assert shared.http.get(f"/v1/jobs/{job['id']}/download").status_code == 500
        evidence = shared.wait_for_verdict("path_failing")["evidence"]
        assert evidence.startswith("GET /v1/jobs/{job_id}/download has failed 1 of 1 times")
        assert "FileNotFoundError" in evidence
    finally:
        moved.rename(source)
    assert len(downloaded(shared, job)) == 2
    assert "path_failing" not in shared.findings()


@pytest.mark.slow
def test_a_frozen_child(shared):
    job = create(shared, numbered(2)).json()
    wait_for_state(shared, job, "done")
    children = [c for c in shared.process(WEB).children() if "seqgpt_webui.child" in c.cmdline()]
    with ExitStack() as stack:
        stack.enter_context(repeating(lambda: (time.sleep(1), downloaded(shared, job)), most=1))
        for child in children:
            child.suspend()
            stack.callback(child.resume)
        assert "has not run" in shared.wait_for_verdict("path_failing")["evidence"]


@pytest.mark.slow
def test_a_project_that_was_damaged_before_the_start(own_service):
    own_service.home.create()
    (folder := own_service.home.path / "projects" / "abc123").mkdir(parents=True)
    (folder / "project.sqlite3").write_bytes(b"x" * 4096)
    own_service.up()
    found = wait_for(lambda: own_service.findings().get("damaged_data"))
    assert "projects/abc123" in found["detail"]
    assert own_service.http.delete("/v1/projects/abc123", headers=own_service.admin).is_success
    wait_for(lambda: "damaged_data" not in own_service.findings())


@pytest.mark.slow
def test_a_disk_that_fills_up(tiny_folder, tmp_path):
    with small_disk(tmp_path / "disk") as disk, Service(disk.path / "home", tiny_folder) as service:
        service.up()
        disk.fill(leave_bytes=2 * 2**20)
        wait_for(lambda: "disk_low" in service.findings())
        disk.fill()
        service.wait_for_verdict("disk_full")
        assert click(service).status_code == 200
        disk.free()
        wait_for(lambda: not {"disk_full", "disk_low", "path_failing"} & service.findings().keys())


@pytest.mark.alone
@pytest.mark.slow
def test_a_blocked_event_loop(drilled):
    web = drilled.process(WEB)

    def block():
        web.suspend()
        time.sleep(0.8)
        web.resume()
        time.sleep(0.1)

    with repeating(block):
        drilled.wait_for_verdict("web_layer")
    web.suspend()
    try:
        assert doctor(drilled) == (1, "web_layer")
    finally:
        web.resume()


@pytest.mark.alone
@pytest.mark.slow
def test_a_frozen_worker_is_named_and_then_restarted_by_the_watchdog(drilled):
    worker = drilled.process(WORKER)
    worker.suspend()
    drilled.wait_for_verdict("worker_hung")
    wait_for(lambda: drilled.state() != "ready")
    drilled.wait_until_ready()
    assert drilled.process(WORKER) != worker
    assert audit.recent(drilled.home, 1)[0].actor == "watchdog"


@pytest.mark.slow
def test_a_worker_that_is_killed_again_and_again_or_stopped(own_service):
    assert doctor(own_service) == (1, "service_down")
    own_service.up()
    with repeating(lambda: (own_service.process(WORKER).kill(), time.sleep(2.5))):
        wait_for(
            lambda: (
                "has restarted"
                in own_service.findings().get("service_down", {}).get("evidence", "")
            )
        )
        own_service.wait_for_verdict("service_down")
    own_service.run("-c", own_service.home.config, "stop", WORKER, program="supervisorctl")
    assert doctor(own_service) == (1, "service_down")
    assert own_service.state() == "stopped"
    assert own_service.run("restart").stdout == "Restarted.\n"


def test_loading(own_service):
    own_service.home.create()
    with mirror({}) as hub:
        hub.is_stalling = True
        own_service.env |= {"HF_ENDPOINT": hub.url}
        with repeating(lambda: own_service.run("up", "--model", "some/model"), most=1):
            wait_for(
                lambda: (
                    "Looking for" in own_service.findings().get("loading", {}).get("evidence", "")
                )
            )
            own_service.wait_for_verdict("loading")
            assert click(own_service).status_code == 503
            own_service.run("down")


@pytest.mark.alone
@pytest.mark.slow
def test_memory_pressure(own_service):
    own_service.up()
    memory = own_service.http.get("/v1/diagnostics").json()["memory"]
    alarm = (memory["used_bytes"] + GB // 2) / memory["limit_bytes"]
    own_service.up("--memory-alarm-share", alarm).wait_for_verdict("healthy")
    with bystander(f"held = b'x' * {GB}"):
        assert (
            "The largest other process" in own_service.wait_for_verdict("memory_pressure")["detail"]
        )


@pytest.mark.slow
def test_gpu_faults(own_service, nvml):
    own_service.env |= nvml.env | {"SEQGPT_DEVICE": "auto", "CUDA_VISIBLE_DEVICES": ""}
    own_service.up()
    assert "Fake GPU" in own_service.wait_for_verdict("gpu_unused")["evidence"]

    with bystander() as neighbour:
        nvml.set(pid0=neighbour.pid, bytes0=12 * GB, unlisted=3 * GB)
        evidence = own_service.wait_for_verdict("gpu_memory")["evidence"]
        assert "12.0 GB other processes', 3.0 GB unaccounted" in evidence

    # With no real GPU the model is on the CPU, which rightly ranks above this finding.
    nvml.set(busy=100, throttle=0x40, celsius=93)
    assert "93 °C" in wait_for(lambda: own_service.findings().get("gpu_saturated"))["evidence"]

    nvml.set(hang=1)
    assert "has taken" in own_service.wait_for_verdict("gpu_driver")["evidence"]
    assert click(own_service).status_code == 200
    assert len(own_service.process(WEB).children()) == 1
    nvml.set(crash=1)
    wait_for(lambda: "fail" in own_service.findings()["gpu_driver"]["evidence"])


@pytest.mark.slow
def test_a_broken_kernel_is_caught_at_the_start_and_by_the_doctor(own_service, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\n"
        "if {'seqgpt_supervisor.programs.worker', 'doctor'} & set(sys.orig_argv):\n"
        "    from seqgpt.backends.fused import product\n"
        "    product.gelu = lambda x: x.apply('fabs')\n"
    )
    own_service.env["PYTHONPATH"] = str(tmp_path)
    service = own_service.up()
    said = service.wait_for_verdict("self_test")["evidence"]
    assert "off those of plain transformers" in said
    health = service.http.get("/health").json()
    assert (health["backend"], health["self_test"]["outcome"]) == ("plain", "failed")
    assert service.http.get("/v1/diagnostics").json()["backend"] == "plain"
    for place in (service.started.stderr, service.run("logs").stdout, health["detail"]):
        assert said in place
    assert service.post("/run", data=["I love it", "positive,negative"]).json()["data"] == [
        "positive"
    ]
    checked = json.loads(service.run("doctor", "--check", "--json").stdout)["check"]
    assert (checked["passed"], checked["self_test"]["outcome"]) == (False, "failed")
