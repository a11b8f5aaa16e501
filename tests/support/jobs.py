"""File jobs through the HTTP API."""

import csv
import io
import random

import httpx
import pytest

from seqgpt.wording import messages
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.results import store_answers
from seqgpt_webui.workspace.visitors import Visitor
from tests.support.service import wait_for
from tests.support.store import new_job

ANIMALS = ["dog", "cat", "horse", "rabbit", "sheep", "tiger", "monkey", "goat"]
VEHICLES = ["truck", "bus", "train", "car", "tram", "lorry", "van", "taxi"]
FRAMES = ["I saw a {}", "Look at that {}", "The {} is here", "What a big {}", "A {} went past"]
# The tiny model has never met these words, so it guesses.
TRUTH = {
    frame.format(word): label
    for frame in FRAMES
    for pair in zip(ANIMALS, VEHICLES, strict=True)
    for word, label in zip(pair, ("x1", "x2"), strict=True)
}


def create(service, content, name="tickets.csv", **form):
    form = {"labels": "positive,negative"} | form
    return service.http.post("/v1/jobs", files={"file": (name, content)}, data=form)


def progress(service, job):
    try:
        return service.http.get(f"/v1/jobs/{job['id']}").json()
    except httpx.TransportError:
        return {"state": None, "rows_done": 0}


def wait_for_state(service, job, state):
    return wait_for(
        lambda: (now := progress(service, job))["state"] == state and now, timeout_s=240
    )


def downloaded(service, job):
    content = service.http.get(f"/v1/jobs/{job['id']}/download").content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(content, newline="")))


def numbered(count):
    """Every text differs, and takes the tiny model a few milliseconds."""
    return "\n".join(
        ["id,text", *(f"{n:05},Great service {n} {'slow ' * 40}" for n in range(count))]
    ).encode()


def store_failed_job(service, model, rows, visitor_key="k" * 32):
    """An answered row, `rows` failed ones and a blank."""
    service.home.create()
    texts = ["Never again", *(f"I love it {n}" for n in range(rows)), " "]
    source = service.home.path / "failed.csv"
    source.write_text("\n".join(["id,text", *(f"{n},{text}" for n, text in enumerate(texts))]))
    owner = Visitor.with_key(visitor_key)
    job = new_job(
        service.home.path / "made", source, source.name, owner=owner, labels="positive,negative"
    )
    first, blank = map(Answers, model.analyze([texts[0], texts[-1]], job.spec.codebook))
    failed = Answers.failed(job.spec.codebook, messages.MODEL_FAILED(cause="AcceleratorError"))
    store_answers(job, [first, *[failed] * rows, blank], model.name, model._engine.info.identity)
    for folder in (job.project.folder, job.folder):  # whole, since the service may be running
        (parent := service.home.path / folder.parent.name).mkdir(exist_ok=True)
        folder.rename(parent / folder.name)
    return {"id": job.id, "visitor_key": visitor_key}


def check_rows(service, job, count):
    """Of a `numbered` file: each row is there once, with its own answer and not a neighbour's."""
    rows = downloaded(service, job)
    assert [row["id"] for row in rows if row["label"]] == [f"{n:05}" for n in range(count)]
    for row in random.Random(0).sample(rows, 40):
        alone = service.post(
            "/v1/classify", text=row["text"], labels="positive,negative", cache=False
        ).json()
        assert float(row["confidence"]) == pytest.approx(
            max(alone["results"][0]["scores"].values()), abs=2e-4
        )
