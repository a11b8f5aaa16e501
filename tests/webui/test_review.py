"""Measuring, reviewing and learning in the real service, with the real encoder."""

import asyncio
import itertools
import json
from unittest import mock

import pytest
from typer.testing import CliRunner

from seqgpt.errors import InvalidInputError
from seqgpt.loading.options import DEFAULT_MODEL, FALLBACK_MODEL
from seqgpt.serving.client import WorkerClient
from seqgpt_webui.cli import evaluate
from seqgpt_webui.cli.main import create_app
from seqgpt_webui.evaluation.dataset import read_examples
from tests.support.hub import mirror
from tests.support.jobs import TRUTH, create, downloaded, wait_for_state


@pytest.fixture
def address(service):
    rows = [
        "text,truth",
        *(f"{text},{label.upper()}" for text, label in TRUTH.items()),
        ",X1",
        "I saw a dog,",
    ]
    job = create(service, "\n".join(rows).encode(), labels="x1,x2", known_column="truth").json()
    wait_for_state(service, job, "done")
    return f"/v1/jobs/{job['id']}"


def check(service, address, order, count):
    items = service.http.get(f"{address}/review", params={"order": order, "limit": count}).json()[
        "rows"
    ]
    for item in items:
        body = {"labels": [TRUTH[item["text"]]]}
        assert service.http.put(f"{address}/review/{item['row']}", json=body).status_code == 204
    return items


def rows_of(service, address):
    return downloaded(service, {"id": address.rpartition("/")[2]})


def test_the_least_sure_come_first_and_the_export_says_whose_answer_is_whose(service, address):
    before = rows_of(service, address)
    items = check(service, address, "doubtful", 10)
    certainties = [max(item["answers"]["label"]["scores"].values()) for item in items]
    least = sorted(
        {row["text"]: float(row["confidence"]) for row in before if row["text"]}.values()
    )
    assert certainties == pytest.approx(least[:10], abs=1e-4)
    assert all(item["reason"] for item in items)

    checked = {item["text"] for item in items}
    for old, new in zip(before, rows_of(service, address), strict=True):
        expected = (
            (TRUTH[old["text"]], "person") if old["text"] in checked else (old["label"], "model")
        )
        assert (new["label"], new["source"], new["model_label"]) == (*expected, old["label"])
    for item in items:
        service.http.delete(f"{address}/review/{item['row']}")
    assert rows_of(service, address) == before


def test_only_random_rows_count_for_the_threshold(service, address):
    check(service, address, "doubtful", 15)
    evidence = service.http.get(f"{address}/threshold").json()
    assert (evidence["checked"], evidence["threshold"]) == (15, None)
    check(service, address, "random", 20)
    found = service.http.get(f"{address}/threshold", params={"target": 0.01}).json()["threshold"]
    assert (found["reaches_target"], found["review"], 0 < found["accept"] <= 46) == (True, 0, True)


def test_learning_helps_and_can_be_undone(service, address):
    def accuracy():
        return service.http.get(f"{address}/accuracy").json()["labels"]["accuracy"]["value"]

    assert "at least 10 rows" in service.post(f"{address}/learn").json()["error"]["message"]
    at_first = accuracy()
    for row, label in itertools.islice(enumerate(TRUTH.values(), 2), 48):
        service.http.put(f"{address}/review/{row}", json={"labels": [label]})
    assert accuracy() == at_first < 0.7
    before = rows_of(service, address)

    lesson = service.post(f"{address}/learn").json()
    pairs = enumerate(zip(before, rows_of(service, address), strict=True), 2)
    changed = [
        (n, old["label"], new["label"]) for n, (old, new) in pairs if old["label"] != new["label"]
    ]
    assert [(c["row"], c["old"], c["new"]) for c in lesson["changes"]] == changed
    assert lesson["changed_rows"] == len(changed) > 0
    learned = [row for row in rows_of(service, address) if row["source"] == "learned"]
    assert len(learned) == 32
    assert sum(row["label"] == TRUTH[row["text"]] for row in learned) >= 30
    service.http.delete(f"{address}/learn")
    assert (rows_of(service, address), accuracy()) == (before, at_first)


@pytest.mark.parametrize(
    ("row", "body", "status"),
    [
        (2, {"labels": ["x3"]}, 422),
        (2, {"labels": ["x1", "x2"]}, 422),
        (2, {"values": {"a": []}}, 422),
        (2, {}, 422),
        (999, {"labels": []}, 404),
    ],
)
def test_a_bad_correction_is_refused_and_loses_no_earlier_one(service, address, row, body, status):
    service.http.put(f"{address}/review/2", json={"labels": ["x1"]})
    assert service.http.put(f"{address}/review/{row}", json=body).status_code == status
    assert rows_of(service, address)[0]["source"] == "person"


@pytest.mark.slow
def test_eval_compares_wordings_and_decodings(service, tmp_path):
    rows = [("I love it", "positive"), ("Never again", "negative"), ("Great service", "negative")]
    (path := tmp_path / "moods.jsonl").write_text(
        "\n".join(json.dumps({"text": t, "label": x}) for t, x in rows)
    )
    body = json.loads(
        service.run("eval", path, "--compare-labels", "positive,negative", "--json").stdout
    )
    assert [run["accuracy"]["value"] for run in body["runs"]] == pytest.approx([2 / 3, 1 / 3])
    assert (body["gain"]["value"], body["same_answers"]) == (pytest.approx(-1 / 3), 0)

    spans = [{"field": "city", "text": "Oslo", "start": 11, "end": 15}]
    path.write_text(json.dumps({"text": "Ship it to Oslo", "spans": spans}))
    printed = service.run("eval", path, "--compare", "reference").stdout
    assert printed.count("F1         100.0%") == 2
    assert "agree on 1 of 1 rows" in printed


def test_precisions_are_compared_on_the_services_model(own_service, tmp_path):
    (path := tmp_path / "moods.csv").write_text("text,label\nI love it,positive\nBad,negative\n")
    service = own_service.up("--precision", "int8")
    model = service.env.pop("SEQGPT_MODEL")
    service.env["HF_HUB_OFFLINE"] = "1"
    compared = service.run("eval", path, "--compare", "int8", "--json")
    assert compared.returncode == 0, compared.stderr
    assert [run["models"] for run in json.loads(compared.stdout)["runs"]] == [[model], [model]]


def test_a_service_on_the_fallback_is_compared_as_it_is(own_service, tiny_folder, tmp_path):
    (path := tmp_path / "moods.csv").write_text("text,label\nI love it,positive\nBad,negative\n")
    with mirror(models := {FALLBACK_MODEL: tiny_folder}) as hub:
        own_service.env |= {"SEQGPT_MODEL": "", "HF_ENDPOINT": hub.url}
        own_service.env["HF_HUB_CACHE"] = str(tmp_path / "hub")
        service = own_service.up("--encoder", "none")
        models[DEFAULT_MODEL] = tiny_folder
        compared = service.run("eval", path, "--compare", "int8", "--json")
    assert [run["models"] for run in json.loads(compared.stdout)["runs"]] == [[FALLBACK_MODEL]] * 2
    status = asyncio.run(WorkerClient(service.home.worker_socket).status(5, records_after=0))
    assert [record.origin for record in status.records].count("job") == 1


def test_a_way_that_cannot_run_is_refused_before_any_row(tiny_folder, tmp_path, monkeypatch):
    (path := tmp_path / "moods.csv").write_text("text,label\nI love it,positive\nBad,negative\n")
    monkeypatch.setattr(evaluate, "answer_texts", asked := mock.Mock())
    flags = ["--home", tmp_path, "--model", tiny_folder, "--backend", "plain", "--compare", "int8"]
    refused = CliRunner().invoke(create_app("eval"), ["eval", *map(str, [path, *flags])])
    assert "int8 needs the tuned backend" in str(refused.exception)
    asked.assert_not_called()


def test_eval_measures_each_question_of_a_codebook(service, tmp_path):
    (book := tmp_path / "book.yaml").write_text(
        "questions:\n- {name: mood, kind: choice, labels: [positive, negative]}\n"
        "- {name: facts, kind: values, fields: [city]}\n"
    )
    (path := tmp_path / "known.csv").write_text(
        "text,Mood,city\nI love it,Positive,\nGreat service,negative,\nShip it to Oslo,,Oslo\n"
    )
    done = service.run("eval", path, "--codebook", book, "--json")
    mood, facts = json.loads(done.stdout)["runs"]
    assert (mood["name"], mood["accuracy"]["value"]) == ("mood", 0.5)
    assert (facts["name"], facts["recall"]["value"]) == ("facts", 1)


@pytest.mark.parametrize(
    ("row", "names", "says"),
    [
        ({"label": "positive"}, {"labels": "a,b"}, "No known answer in “label”"),
        ({"label": "positive"}, {"fields": "city"}, "No known answer"),
        ({"spans": [{"field": "city", "start": 111, "end": 15}]}, {}, "inside the text"),
        ({"label": "positive", "text": " "}, {}, "No answered row"),
    ],
)
def test_known_answers_that_could_never_be_met_are_refused(tmp_path, row, names, says):
    (path := tmp_path / "a.jsonl").write_text(json.dumps({"text": "Ship it to Oslo"} | row))
    with pytest.raises(InvalidInputError, match=says):
        read_examples(path, names)
