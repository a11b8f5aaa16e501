"""The service in front of an OpenAI-compatible server on loopback."""

import json
import threading
import time
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from seqgpt.codebook.questions import Generate, Translate
from seqgpt.engine.request import Request
from seqgpt.errors import DeadlineError, InvalidInputError, LoadError, NotReadyError
from seqgpt.loading.loader import load_engine
from seqgpt.loading.options import Options
from tests.support.jobs import create, downloaded, progress, wait_for_state
from tests.support.servers import CHAT_MODEL, transformers_serve
from tests.support.service import free_port, wait_for


@contextmanager
def faulty_engine():
    """For faults that a real server cannot be made to have. `script` holds its next statuses."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            self._send(200, {"data": [{"id": "hunyuan", "root": "/models/Hunyuan-MT-7B"}]})

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.calls.append((self.path, self.client_address, body))
            status = server.script.pop(0) if server.script else 200
            time.sleep(3 if status == "hang" else 0)
            choice = {"message": {"content": " done "}, "finish_reason": "stop"}
            self._send(200 if status == "hang" else status, {"choices": [choice]})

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
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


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
                ([400], InvalidInputError, 1),
                (["hang"], DeadlineError, 1),
            ):
                with pytest.raises(error):
                    ask(Generate(), *script)
                assert len(server.calls) == calls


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
