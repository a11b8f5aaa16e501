"""A whole codebook through the page's drafts, jobs, the review and the exports."""

import datetime
import json

import openpyxl
import pytest

from seqgpt import Codebook, InvalidInputError
from seqgpt_webui.pages.draft import Draft
from seqgpt_webui.pages.editor import READY, ready_codebook
from seqgpt_webui.store.answer_data import AnswerData
from seqgpt_webui.workspace.review import Review
from tests.support.jobs import create, downloaded, wait_for_state
from tests.support.store import OWNER
from tests.support.tables import advance, as_xlsx, csv_rows, download

YAML = """
questions:
  - {name: mood, kind: choice, labels: {P: positive, N: negative}, none: other, none_below: 0}
  - {name: sent, kind: yes_no, ask: "Was it sent?"}
  - name: facts
    kind: values
    fields: {due: {definition: city, type: date}, paid: {definition: time, type: number}}
    absent_threshold: 1
    locale: en_GB
  - {name: "who/where", kind: records, fields: [person, city]}
"""
BOOK = Codebook.from_text(YAML, "book.yaml")
TEXTS = [["text"], ["Ship it to 03/04/2021"], ["Anna met Tom in Paris at noon."], ["12"]]


@pytest.mark.parametrize(
    "book", [BOOK, *(ready_codebook(name, own) for name in READY for own in ("en", "zh"))]
)
def test_a_codebook_survives_its_file_and_the_editor(book):
    assert Codebook.from_text(json.dumps(book.to_data()), "a.json") == book
    assert Draft.model_validate_json(Draft.of(book).model_dump_json()).codebook() == book


def test_typed_cells_records_and_corrections_reach_the_exports(make, answerer):
    job = advance(make(as_xlsx(Data=TEXTS), codebook=BOOK), answerer)
    header, first, second, _ = csv_rows(job)
    assert header[1:-1] == [
        "mood",
        "mood_confidence",
        "sent",
        "sent_confidence",
        "due",
        "paid",
        "who/where",
    ]
    assert first[5] == "2021-04-03"
    assert [record["person"] for record in json.loads(second[7])] == ["Anna", "Tom"]
    book = openpyxl.load_workbook(download(job, "xlsx"))
    assert (book["Data"]["F2"].value, book["Data"]["G4"].value) == (
        datetime.datetime(2021, 4, 3),
        12,
    )
    assert [row[:2] for row in book["who where"].values if row[0] == 3] == [(3, "Anna"), (3, "Tom")]
    assert json.loads(download(job, "jsonl").read_text().splitlines()[2])["spans"][0]["value"] == 12

    given = {"mood": AnswerData(["other"]), "sent": AnswerData(["no"]), "who/where": AnswerData()}
    with pytest.raises(InvalidInputError, match="facts"):
        Review(job, OWNER).record(2, given)
    Review(job, OWNER).record(2, given | {"facts": AnswerData(values={"paid": ["1.250,50 €"]})})
    assert csv_rows(job)[1][1:7] == ["other", "", "no", "", "", "1250.5"]


def test_each_door_takes_a_codebook(service, tmp_path):
    reply = service.post(
        "/v1/classify", text="I love it", labels={"P": "positive", "N": "negative"}
    )
    assert reply.json()["results"][0]["label"] == "P"
    reply = service.post("/v1/analyze", texts=["12", TEXTS[2][0]], codebook=BOOK.to_data())
    first, second = (result["answers"] for result in reply.json()["results"])
    assert first["facts"]["spans"][0]["value"] == 12
    assert second["who/where"]["records"][0]["person"]["text"] == "Anna"

    job = create(service, b"text\nI love it\n", labels="", codebook=YAML).json()
    wait_for_state(service, job, "done")
    address = f"/v1/jobs/{job['id']}/review"
    assert service.http.get(address).json()["rows"][0]["answers"]["mood"]["label"] == "P"
    assert service.http.put(f"{address}/2", json={"labels": [], "values": {}}).status_code == 422
    answers = {"mood": {"labels": ["N"]}, "sent": {"labels": ["no"]}, "facts": {}, "who/where": {}}
    assert service.http.put(f"{address}/2", json={"answers": answers}).status_code == 204
    assert downloaded(service, job)[0]["mood"] == "N"

    (book := tmp_path / "book.yaml").write_text(YAML)
    (source := tmp_path / "a.csv").write_text("text\nI love it\n")
    service.run("run", source, "--codebook", book, "--out", out := tmp_path / "out.jsonl")
    assert json.loads(out.read_text())["mood"] == "P"
