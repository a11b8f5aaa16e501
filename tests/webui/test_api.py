"""The HTTP API of a real service, and the clients that people point at it."""

import json
from http.client import HTTPConnection

import gradio_client
import httpx
import huggingface_hub
import pytest

from seqgpt.codebook.limits import MAX_BODY_BYTES, MAX_TEXT_CHARS
from seqgpt_supervisor.rpc import WORKER
from tests.support.service import wait_for

NEWS = {"text": "苹果公司发布iPhone", "labels": ["财经", "科技"]}
JSON = {"Content-Type": "application/json"}


def test_classify(service, tiny_folder):
    response = service.post("/v1/classify", **NEWS)
    body = response.json()
    assert list(body) == ["id", "model", "results", "timing_ms"]
    (result,) = body["results"]
    assert (result["label"], result["labels"], result["warnings"]) == ("科技", ["科技"], [])
    assert body["model"] == result["model"] == str(tiny_folder)
    assert list(result["scores"]) == ["科技", "财经"]
    timed = dict(entry.split(";dur=") for entry in response.headers["Server-Timing"].split(", "))
    assert {stage: float(ms) for stage, ms in timed.items()} == body["timing_ms"]
    assert list(timed) == ["queue", "tokenize", "generate", "decode", "total"]


def test_extract_keeps_order_and_survives_bad_texts(service):
    texts = ["👍🏽🎉 Thanks Maria, see you in Lisbon", "", "\ud800", "Send it to Lima"]
    body = json.dumps({"texts": texts, "fields": "city"})
    results = service.http.post("/v1/extract", content=body, headers=JSON).json()["results"]
    places = [[(s["field"], s["text"], s["start"], s["end"]) for s in r["spans"]] for r in results]
    assert places == [[("city", "Lisbon", 29, 35)], [], [], [("city", "Lima", 11, 15)]]
    assert [len(result["warnings"]) for result in results] == [0, 1, 1, 0]


def test_generate(service):
    prompt = "输入: 股市今天大涨\n分类: 财经，科技\n输出: [GEN]"
    assert service.post("/v1/generate", prompt=prompt).json()["results"][0]["text"] == "财经"


def test_run(service):
    assert service.post("/run", data=list(NEWS.values())).json() == {"data": ["科技"]}


def test_health(service, tiny_folder):
    health = service.http.get("/health").json()
    assert (
        health.items() >= {"state": "ready", "model": str(tiny_folder), "fallback": False}.items()
    )


def test_the_hubs_inference_client(service):
    client = huggingface_hub.InferenceClient(
        f"{service.url}/hf/zero-shot-classification", token="none"
    )
    scores = client.zero_shot_classification("I love it", ["negative", "positive"])
    assert [entry.label for entry in scores] == ["positive", "negative"]


def test_gradios_client(service):
    client = gradio_client.Client(service.url, verbose=False, analytics_enabled=False)
    assert client.predict(*NEWS.values(), api_name="/classify")["results"][0]["label"] == "科技"
    spans = client.predict("Ship it to Oslo", "city", api_name="/extract")["results"][0]["spans"]
    assert spans[0]["text"] == "Oslo"
    with pytest.raises(Exception, match="two different labels"):
        client.predict("a", ["one"], api_name="/classify")
    client.close()


def test_openapi_describes_the_routes(service):
    paths = service.http.get("/openapi.json").json()["paths"]
    assert {"/v1/classify", "/v1/extract", "/v1/generate", "/run", "/health"} <= set(paths)


@pytest.mark.parametrize(
    ("body", "status", "says"),
    [
        (b"{", 422, "not valid JSON"),
        (b"\xff\xfe\xfd", 422, "body"),
        (b"[]", 422, "JSON object"),
        (b"[" * 100_000, 422, "body"),
        ({"labels": ["a", "b"]}, 422, "either text or texts"),
        ({"text": "a"}, 422, "labels: Field required"),
        ({"texts": [], "labels": "a,b"}, 422, "at least one text"),
        (NEWS | {"multilabel": True}, 422, "multilabel"),
        (NEWS | {"labels": ["one"]}, 422, "two different labels"),
        (NEWS | {"labels": ["\ud800", "b"]}, 422, "broken character"),
        (NEWS | {"min_confidence": float("nan")}, 422, "min_confidence"),
        (NEWS | {"text": "a" * (MAX_TEXT_CHARS + 1)}, 413, "limit is 200,000"),
        ({"texts": ["a"] * 1001, "labels": "a,b"}, 413, "at most 1,000 texts"),
        (b" " * (MAX_BODY_BYTES + 1), 413, "limit of 8 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_have_one_shape_and_name_the_cause(service, body, status, says):
    content = body if isinstance(body, bytes) else json.dumps(body)
    response = service.http.post("/v1/classify", content=content, headers=JSON)
    assert response.status_code == status
    assert list(response.json()["error"]) == ["type", "message"]
    assert says in response.json()["error"]["message"]


def test_a_body_of_undeclared_length_is_limited_too(service):
    chunks = (b" " * 2**20 for _ in range(9))
    assert service.http.post("/v1/classify", content=chunks, headers=JSON).status_code == 413


@pytest.mark.parametrize("path", ["/run", "/gradio_api/run/predict"])
@pytest.mark.parametrize(
    "headers", [{"Host": "rebound.example"}, {"Origin": "http://other.example"}, {"Origin": "null"}]
)
def test_foreign_hosts_and_origins_are_refused(service, path, headers):
    response = service.http.post(path, json={"data": ["a", ["x", "y"]]}, headers=headers)
    assert (response.status_code, response.json()["error"]["type"]) == (403, "forbidden")


@pytest.mark.parametrize("prefix", ["", "/zh"])
def test_gradio_serves_no_files(service, prefix):
    response = service.http.get(f"{prefix}/gradio_api/file={service.home.token_file}")
    assert response.status_code == 404


def test_a_caller_who_hangs_up_stops_the_work(service):
    body = {"texts": [f"{n} slow " * 20_000 for n in range(6)], "labels": "a,b"}
    caller = HTTPConnection("127.0.0.1", service.port)
    caller.request("POST", "/v1/classify", json.dumps(body), {"Content-Type": "application/json"})
    with service.giving_up_a_click():
        caller.close()


def test_an_access_key_guards_page_and_api_and_a_deadline_is_a_504(own_service):
    own_service.up("--access-key", "correct horse", "--timeout-s", 0.2)
    http = own_service.http
    for path in ("/", "/zh/config", "/v1/diagnostics", "/metrics"):
        assert http.get(path).status_code == 401
        assert http.get(path, auth=("anyone", "wrong horse")).status_code == 401
    assert http.get("/", auth=httpx.BasicAuth("anyone", "correct horse")).status_code == 200
    assert http.get("/health").status_code == 200

    texts = [f"{n} slow " * 20_000 for n in range(6)]
    key = {"Authorization": "Bearer correct horse"}
    late = http.post("/v1/classify", json={"texts": texts, "labels": "a,b"}, headers=key)
    assert (late.status_code, late.json()["error"]["type"]) == (504, "deadline_exceeded")

    (worker := own_service.process(WORKER)).suspend()
    silent = http.post("/v1/extract", json={"text": "Oslo", "fields": "city"}, headers=key)
    worker.resume()
    assert silent.status_code == 504
    counted = 'outcome="deadline_exceeded",task="extract"} 1.0'
    wait_for(lambda: counted in http.get("/metrics", headers=key).text)


def test_a_wrong_route_or_method_has_the_usual_shape(service):
    kinds = [service.http.get(path).json()["error"]["type"] for path in ("/v1/no", "/v1/classify")]
    assert kinds == ["not_found", "method_not_allowed"]


def test_a_codebook_is_answered_by_name(service):
    questions = [
        {"name": "mood", "kind": "choice", "labels": ["positive", "negative"]},
        {"name": "facts", "kind": "values", "fields": ["city"]},
    ]
    texts = ["Never again", "Ship it to Oslo"]
    reply = service.post("/v1/analyze", texts=texts, codebook={"questions": questions}).json()
    mood, facts = (reply["results"][n]["answers"][name] for n, name in enumerate(["mood", "facts"]))
    assert (mood["label"], mood["source"], mood["confidence"]) == (
        "negative",
        "model",
        mood["scores"]["negative"],
    )
    assert facts["spans"][0]["text"] == "Oslo"
    refused = service.post("/v1/analyze", text="a", codebook={"questions": questions * 2})
    assert (refused.status_code, "mood" in refused.json()["error"]["message"]) == (422, True)


def test_null_and_nan_are_blank_rows(service):
    body = '{"texts": ["I love it", null, NaN], "labels": ["positive", "negative"]}'
    reply = service.http.post(
        "/v1/classify", content=body, headers={"Content-Type": "application/json"}
    )
    assert [result["label"] for result in reply.json()["results"]] == ["positive", None, None]
