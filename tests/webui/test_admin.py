import json
import re
from pathlib import Path

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from seqgpt_supervisor import audit
from seqgpt_supervisor.rpc import WEB, WORKER
from tests.support.service import wait_for

ROUTES = [
    ("POST", "restart"),
    ("GET", "strays"),
    ("POST", "strays/clear"),
    ("POST", "check"),
    ("POST", "probe"),
    ("GET", "report"),
]


@pytest.mark.parametrize(("method", "route"), ROUTES)
def test_admin_routes_need_the_token_even_on_loopback(service, method, route):
    forged = f"seqgpt_admin_{service.home.id}=99999999999.{'0' * 64}"
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Cookie": forged}):
        response = service.http.request(method, f"/v1/admin/{route}", headers=headers)
        assert (response.status_code, response.json()["error"]["type"]) == (401, "unauthorized")


@pytest.mark.parametrize("prefix", ["", "/zh"])
def test_gradio_handlers_check_the_token_themselves(service, prefix):
    before = [service.process(WORKER), service.process(WEB), audit.recent(service.home, 1)]
    handlers = service.http.get(f"{prefix}/config").json()["dependencies"]

    def call(handler, headers=None):
        data = [[] if "strays" in handler["api_name"] else None for _ in handler["inputs"]]
        path = f"{prefix}/gradio_api/run/{handler['api_name']}"
        return service.http.post(path, json={"data": data}, headers=headers).json()["data"]

    guarded = [handler for handler in handlers if str(handler["api_name"]).startswith("admin_")]
    assert len(guarded) == 6
    for handler in guarded:
        assert "admin.token" in call(handler)[0]
    (refresh,) = [handler for handler in handlers if handler["api_name"] == "refresh"]
    assert 'class="log"' not in call(refresh)[1]
    assert 'class="log"' in call(refresh, service.admin)[1]
    assert [service.process(WORKER), service.process(WEB), audit.recent(service.home, 1)] == before


@pytest.mark.slow
def test_restarts_come_back_and_signing_in_survives_them(own_service):
    service = own_service.up()
    worker, web = service.process(WORKER), service.process(WEB)
    assert service.post("/v1/admin/session", token="wrong").status_code == 401
    assert service.post("/v1/admin/session", token=service.home.admin_token()).status_code == 204

    assert service.post("/v1/admin/restart").status_code == 202
    assert service.state() == "loading"
    assert service.post("/v1/admin/restart").status_code == 409
    service.wait_until_ready()
    assert (service.process(WORKER) != worker, service.process(WEB)) == (True, web)
    assert "answered after" in audit.recent(service.home, 1)[0].outcome

    assert service.post("/v1/admin/restart", program="web").status_code == 202
    wait_for(lambda: service.process(WEB) != web)
    service.wait_until_ready()
    assert service.http.get("/v1/admin/strays").status_code == 200
    foreign = {"Origin": "http://127.0.0.1:1"}
    assert service.http.post("/v1/admin/restart", headers=foreign).status_code == 403


def test_the_report_holds_no_text_and_no_secret(own_service):
    service = own_service.up(
        *("--access-key", "open sesame", "--hf-endpoint", "http://me:hunter2@127.0.0.1:1/t0ken"),
        *("--engine-key", "sk-engine", "--public-url", "https://box.example/user/ann@firm/"),
    )
    service.http.headers.update(service.admin)
    reply = service.post("/v1/classify", text="my diagnosis", labels="my label,other").json()
    with service.home.log(WORKER).open("a") as log:
        log.write("ValueError: could not parse 'my diagnosis'\n")
        log.write("2026-01-01 10:00:00,000 ERROR seqgpt: http://127.0.0.1:1/t0ken: no sk-engine\n")
    report = service.http.get("/v1/admin/report").text
    assert reply["id"] in report
    assert "ValueError" in json.loads(report)["logs"][WORKER]
    secrets = ["my diagnosis", "my label", "open sesame", "hunter2", service.home.admin_token()]
    secrets += ["t0ken", "sk-engine", "ann@firm"]
    assert [secret for secret in secrets if secret in report] == []
    settings = json.loads(report)["settings"]
    assert (settings["max_queue"], settings["access_key"]) == (64, "(hidden)")


def test_the_check_times_every_step(service):
    steps = json.loads(service.run("doctor", "--check", "--json").stdout)["check"]["steps"]
    assert len(steps) == 4
    assert all(step["ms"] > 0 for step in steps)


def test_diagnostics_has_the_promised_keys(service):
    service.post("/run", data=["I love it", ["positive", "negative"]])
    wait_for(lambda: service.http.get("/v1/diagnostics").json()["timed_requests"])
    body = service.http.get("/v1/diagnostics").json()
    assert {"queue", "cpu", "memory", "gpus"} <= set(body)
    assert {"cause", "evidence", "action"} <= set(body["verdict"])
    assert list(body["latency_ms"]) == ["queue", "tokenize", "generate", "decode", "total"]
    assert 0 < body["latency_ms"]["total"]["p50"] <= body["latency_ms"]["total"]["p99"]


def test_the_example_alerts_use_metrics_that_exist(service):
    def exported():
        families = text_string_to_metric_families(httpx.get(f"{service.url}/metrics").text)
        return {name for f in families for name in (f.name, *(s.name for s in f.samples))}

    service.post("/run", data=["I love it", ["positive", "negative"]])
    rules = (Path(__file__).parents[2] / "docs" / "alerts.yml").read_text()
    used = set(re.findall(r"seqgpt_\w+", rules))
    assert "seqgpt_request_seconds_bucket" in used
    wait_for(lambda: used <= exported(), timeout_s=10)
