"""The whole service on a remote engine, and the engine on real servers. All are slow."""

import csv
import json
from contextlib import closing, contextmanager

import pytest

from seqgpt import Codebook
from seqgpt.codebook.questions import Choice, Records, Translate, Values, YesNo
from seqgpt.loading.loader import load_engine
from seqgpt.loading.options import Options
from seqgpt.model import Model
from tests.support.jobs import ANIMALS, TRUTH, create, downloaded, wait_for_state
from tests.support.remote import ChatServer, serving, text_in
from tests.support.servers import CHAT_MODEL, llama_server, transformers_serve
from tests.support.service import free_port
from tests.support.tables import as_csv

pytestmark = pytest.mark.slow

TEXT = "Anna Weber paid $40 in Oslo."
EVERY_KIND = Codebook(
    (
        Choice(("payment", "weather"), none="other", sentiment=True),
        Choice(("money", "travel"), multi_label=True, name="several"),
        YesNo(ask="Did somebody pay?", name="paid"),
        Values({"person": "", "total": {"type": "money"}}),
        Records(("person", "city")),
        Translate("fr"),
    )
)


def confusing(prompt):
    """It has the two labels the wrong way round, and finds animals."""
    animals = [animal for animal in ANIMALS if animal in text_in(prompt)]
    if "Find these" in prompt:
        return json.dumps({"animal": animals})
    if "sentiment towards" in prompt:
        return "neutral"
    return "x2" if animals else "x1"


def test_jobs_projects_and_commands_without_log_probabilities(own_service, tmp_path):
    server, texts = ChatServer(structure=False, logprobs=False), list(TRUTH)
    server.answer = confusing
    own_service.env["SEQGPT_MODEL"] = "big"
    with serving(server):
        service = own_service.up("--engine-url", server.url)
        assert "Log-probabilities: not available" in service.started.stdout
        (answer,) = service.post("/v1/classify", text=texts[0], labels="x1,x2").json()["results"]
        assert (answer["label"], answer["confidence"], answer["scores"]) == ("x2", None, {})

        table = as_csv([["text", "truth"], *TRUTH.items()]).encode()
        form = {"labels": "x1,x2", "fields": "animal", "sentiment": "true", "column": "text"}
        job = create(service, table, **form).json()
        wait_for_state(service, job, "done")
        assert {row["confidence"] for row in downloaded(service, job)} == {""}
        downloads = (f"download?format={output}" for output in ("xlsx", "parquet", "label-studio"))
        for path in ("review", "rows", "report", *downloads):
            assert service.http.get(f"/v1/jobs/{job['id']}/{path}").status_code == 200, path
        rows = service.http.get(f"/v1/jobs/{job['id']}/rows?order=least_sure").json()["rows"]
        assert {row["confidence"] for row in rows} == {None}
        assert not service.http.get(f"/v1/jobs/{job['id']}/rows?below=0.9").json()["rows"]

        examples = [
            {
                "text": text,
                "answers": {
                    "label": {"labels": [TRUTH[text]], "sentiments": {TRUTH[text]: "positive"}},
                    "fields": {"values": {"animal": [x for x in ANIMALS if x in text]}},
                },
            }
            for text in texts[:60]
        ]
        book = Codebook((Choice(("x1", "x2"), sentiment=True), Values(("animal",)))).to_data()
        made = service.post("/v1/projects", name="Zoo", codebook=book, examples=examples)
        project = made.json()["id"]
        gains = service.post(f"/v1/projects/{project}/learn").json()["gains"]
        assert (len(gains), gains[0]["before"], gains[0]["after"] > 0.9) == (3, 0, True)
        (found,) = service.post("/v1/analyze", text=texts[-2], project=project).json()["results"]
        learned = found["answers"]
        assert (learned["label"]["label"], learned["label"]["source"]) == ("x1", "learned")

        with (known := tmp_path / "known.csv").open("w") as file:
            csv.writer(file).writerows([["text", "label"], *TRUTH.items()])
        assert "Calibration error  unknown" in service.run("eval", known).stdout
        compared = service.run("eval", known, "--engine-url", server.url, "--compare", "int8")
        assert "is for a local model" in compared.stderr
        assert "dog [8, 11) –" in service.run("extract", texts[0], "--fields", "animal").stdout
        server.calls.clear()
        checked = service.run("doctor", "--check").stdout
        assert "Log-probabilities: not available" in checked
        assert f"Texts are sent to http://127.0.0.1:{server.server_port}." in checked
        assert {call["max_tokens"] for call in server.calls} == {1, 8}
        report = service.http.get("/v1/admin/report", headers=service.admin)
        assert (report.status_code, str(server.server_port) in report.text) == (200, False)


@contextmanager
def model_on(port, name):
    options = Options(engine_url=f"http://127.0.0.1:{port}", model=name, encoder="none")
    with closing(load_engine(options)) as engine:
        yield Model(engine)


@pytest.mark.parametrize(("server", "is_able"), [(llama_server, True), (transformers_serve, False)])
def test_the_promises_hold_on_a_real_server(server, is_able):
    with server(port := free_port()), model_on(port, CHAT_MODEL) as model:
        api = model._engine.backend.api
        assert (bool(api.constraint), bool(api.top_logprobs)) == (is_able, is_able)
        answers = model.analyze(TEXT, EVERY_KIND)
    for question in EVERY_KIND.of_kind(Choice):
        answer = answers[question.name]
        assert set(answer.labels) <= set(question.outcomes)
        assert answer.labels or answer.warnings or question.multi_label
        assert (answer.confidence is not None) == is_able
    for span in (*answers["fields"].spans, *answers["records"].spans):
        assert (TEXT[span.start : span.end], span.score is not None) == (span.text, is_able)
    assert answers["translation"].text


def test_seqgpt_on_a_real_server(tiny_folder):
    name = str(tiny_folder)
    with transformers_serve(port := free_port(), name), model_on(port, name) as model:
        assert model.classify("央行宣布下调利率", "财经, 科技").label == "财经"
        found = model.extract("👍🏽🎉 Thanks Maria, see you in Lisbon", "person, city")
        assert [(span.text, span.score) for span in found.spans] == [
            ("Maria", None),
            ("Lisbon", None),
        ]
