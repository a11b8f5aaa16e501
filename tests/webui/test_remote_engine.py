"""The service in front of an OpenAI-compatible server on loopback."""

import asyncio
import json
import threading
import time
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from seqgpt.codebook.questions import Embed, Generate, Translate
from seqgpt.engine.request import Request
from seqgpt.errors import DeadlineError, InvalidInputError, LoadError, NotReadyError
from seqgpt.loading.loader import load_engine
from seqgpt.loading.options import Options
from seqgpt.serving.client import WorkerClient
from tests.support.jobs import create, downloaded, progress, wait_for_state
from tests.support.remote import ChatServer, serving
from tests.support.servers import CHAT_MODEL, transformers_serve
from tests.support.service import free_port, wait_for


@contextmanager
def faulty_engine():
    """For faults that a real server cannot be made to have. `script` holds its next statuses.

    After those, `status_for` gives one for each prompt.
    """

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            self._send(200, {"data": [{"id": "hunyuan", "root": "/models/Hunyuan-MT-7B"}]})

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.calls.append((self.path, self.client_address, body))
            prompt = body["messages"][0]["content"]
            status = server.script.pop(0) if server.script else server.status_for(prompt)
            time.sleep(3 if status == "hang" else 0)
            choice = {"message": {"content": " done "}, "finish_reason": "stop"}
            odd = {
                "hang": [choice],
                "garbage": [],
                "null": [choice | {"message": {"content": None}}],
                "abort": [choice | {"finish_reason": "abort"}],
            }
            self._send(200 if status in odd else status, {"choices": odd.get(status, [choice])})

        def _send(self, status, body):
            data = json.dumps(body).encode()
            self.send_response(status if self.headers["Authorization"] == "Bearer key" else 401)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.script, server.url = (
            [],
            [],
            f"http://127.0.0.1:{server.server_port}/v1",
        )
        server.status_for = lambda prompt: 200
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.long
def test_requests_keys_pooling_retries_and_deadlines():
    def ask(task, *script):
        server.calls.clear()
        server.script[:] = script
        return engine.submit(Request.of(task, "你好", use_cache=False)).result(60).reply.answers[0]

    with faulty_engine() as server:
        with pytest.raises(LoadError, match="check --engine-key"):
            load_engine(Options(engine_url=server.url))
        with closing(
            load_engine(Options(engine_url=server.url, engine_key="key", timeout_s=2))
        ) as engine:
            assert len({address for _, address, _ in server.calls}) < len(server.calls)
            assert ask(Translate("en", "zh")).text == "done"
            path, _, body = server.calls[0]
            message = {"role": "user", "content": "把下面的文本翻译成英语，不要额外解释。\n\n你好"}
            assert (path, body) == (
                "/v1/chat/completions",
                {
                    "model": "hunyuan",
                    "messages": [message],
                    "max_tokens": 54,
                    "temperature": 0,
                    "stream": False,
                },
            )
            assert (ask(Generate(), 503, 429).text, len(server.calls)) == ("done", 3)
            for script, error, calls in (
                ([503] * 9, NotReadyError, 3),
                ([400], InvalidInputError, 2),  # the second shows that others are not refused
                ([413], InvalidInputError, 2),
                ([422], InvalidInputError, 2),
                ([400] * 9, NotReadyError, 2),
                (["hang"], DeadlineError, 1),
            ):
                with pytest.raises(error):
                    ask(Generate(), *script)
                assert len(server.calls) == calls


@pytest.mark.long
@pytest.mark.parametrize("status", [401, 403, 404, 429, 500, "garbage", "null", "abort", "hang"])
def test_the_servers_failure_is_never_a_texts(status):
    request = Request.of(Translate("en", "zh"), ["你好", "再见"])
    with faulty_engine() as server:
        options = Options(engine_url=server.url, engine_key="key", timeout_s=2)
        with closing(load_engine(options)) as engine:
            server.status_for = lambda prompt: status if "再见" in prompt else 200
            with pytest.raises(DeadlineError if status == "hang" else NotReadyError):
                engine.submit(request).result(60)
            server.status_for = lambda prompt: 400 if "再见" in prompt else 200
            answers = engine.submit(request).result(60).reply.answers
            assert [answer.answered for answer in answers] == [True, False]


def test_a_job_waits_out_the_server_and_its_one_bad_row_is_run_again(own_service):
    content = "\n".join(["text", *(f"Row {word}" for word in [*"abcde", "poison", *"fg"])])
    with faulty_engine() as server:
        own_service.env |= {"SEQGPT_ENGINE_KEY": "key", "SEQGPT_MODEL": "hunyuan"}
        service = own_service.up("--engine-url", server.url)
        server.status_for = lambda prompt: 404
        job = create(service, content.encode(), labels="", target="fr").json()
        wait_for(lambda: "HTTP 404" in progress(service, job)["message"])
        server.status_for = lambda prompt: 500
        waiting = wait_for(lambda: "HTTP 500" in (now := progress(service, job))["message"] and now)
        assert (waiting["state"], waiting["rows_done"]) == ("running", 0)
        assert service.post(f"/v1/jobs/{job['id']}/retry").status_code == 409

        server.status_for = lambda prompt: 500 if "poison" in prompt else 200
        done = wait_for_state(service, job, "done")
        assert (done["rows_failed"], done["message"]) == (1, "")
        (failed,) = (row for row in downloaded(service, job) if not row["translation"])
        assert (failed["text"], "HTTP 500" in failed["note"]) == ("Row poison", True)

        server.status_for = lambda prompt: 200
        server.calls.clear()
        assert service.run("retry", job["id"]).stdout == "No failed rows are left.\n"
        assert len(server.calls) == 1
        assert {(r["translation"], r["note"]) for r in downloaded(service, job)} == {("done", "")}
        assert "no such job" in service.run("retry", "0123").stderr


def test_a_name_that_is_not_listed_is_taken_only_by_a_server_that_goes_by_names():
    with serving(server := ChatServer(id="big:latest")):
        options = Options(engine_url=server.url, model="big", encoder="none")
        with pytest.raises(LoadError, match=r"does not list big, .* It serves big:latest"):
            load_engine(options)
        server.refuse = lambda body: None if body["model"] == "big" else (404,)
        with closing(load_engine(options)) as engine:
            assert engine.info.name == "big"


def test_a_server_that_comes_late_is_waited_for_and_another_model_does_not_pass(own_service):
    service, port = own_service, free_port()
    service.env["SEQGPT_MODEL"] = "big"
    said = " ".join(service.run("up", "--engine-url", f"http://127.0.0.1:{port}").stderr.split())
    assert ("does not serve" in said, "The service stays up" in said) == (True, True)
    assert "when it is back" in service.wait_for_verdict("service_down")["action"]
    assert f"another server: http://127.0.0.1:{port}" in service.http.get("/config").text
    for command in ("status", "doctor"):
        assert f"Texts are sent to http://127.0.0.1:{port}." in service.run(command).stdout

    with serving(server := ChatServer(port=port, id="other")):
        server.answer = lambda prompt: "good"
        wait_for(lambda: "does not list big" in service.http.get("/health").json()["detail"])
        server.model = {"id": "big"}
        service.wait_until_ready()
        server.model = {"id": "other"}
        wait_for(lambda: service.state() == "failed")
        refused = service.post("/v1/classify", text="Fine", labels="good,bad")
        assert (refused.status_code, "no longer serves big" in refused.text) == (503, True)
        job = create(service, b"text\nFine", labels="good,bad").json()
        wait_for(lambda: "no longer serves big" in progress(service, job)["message"])
        listing = service.http.post(
            "/page/en/panels/home", json={}, headers={"X-Visitor-Key": job["visitor_key"]}
        )
        assert "Waits for the model" in listing.json()["html"]
        wait_for(
            lambda: any(x["is_held"] for x in service.http.get("/v1/diagnostics").json()["work"])
        )
        worker = WorkerClient(service.home.worker_socket)
        (encoded,) = asyncio.run(worker.infer(Request.of(Embed(), "Fine"), None)).answers
        assert encoded.answered

        server.model = {"id": "big"}
        wait_for_state(service, job, "done")
    assert [row["label"] for row in downloaded(service, job)] == ["good"]


@pytest.mark.slow
def test_a_real_server_and_its_outage(own_service):
    service, port = own_service, free_port()
    flags = [
        "--engine-url",
        f"http://127.0.0.1:{port}",
        "--model",
        CHAT_MODEL,
        "--translator",
        "hy-mt",
    ]
    assert "does not serve" in service.run("up", *flags).stderr
    with transformers_serve(port):
        service.up(*flags)
        asked = {"prompt": "What is the capital of France?", "max_new_tokens": 12}
        assert "Paris" in service.post("/v1/generate", **asked).json()["results"][0]["text"]
        cut = service.post("/v1/generate", **asked | {"max_new_tokens": 2}).json()["results"][0]
        assert "limit of 2 tokens" in cut["warnings"][0]
        refused = service.post("/v1/classify", text="a", labels="b,c")
        assert (refused.status_code, "It can: translate, generate" in refused.text) == (422, True)
        assert create(service, b"text\nHi").status_code == 422

    assert "does not serve" in service.wait_for_verdict("service_down")["evidence"]
    assert (service.state(), service.post("/v1/generate", prompt="Hi").status_code) == (
        "failed",
        503,
    )
    job = create(service, b"text\nHi", labels="", target="fr").json()
    wait_for(lambda: "does not serve" in progress(service, job)["message"])
    with transformers_serve(port):
        wait_for_state(service, job, "done")
    assert downloaded(service, job)[0]["translation"]
    log = (service.home.path / "logs" / "seqgpt560m.log").read_text()
    assert "serves again" in log.partition("does not serve")[2]
