"""The soak's project: an owner runs tables and documents and has it learn, while two review."""

import csv
import io
import itertools
import tempfile
import threading
import time
import zipfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import httpx

from tests.support.documents import write_docx, write_pdf
from tests.support.jobs import TRUTH

REVIEWERS = ("Ada", "Bo")
_BOOK = {"questions": [{"name": "label", "kind": "choice", "labels": ["x1", "x2"]}]}
_ROWS = 16
# A file is put aside once this many of its rows are checked. Learning answers the others.
_CHECKED_ROWS = 10


class UnavailableError(Exception):
    """The web process is dead or the model is not back, which the soak's clicks judge."""


class Team:
    def __init__(self, service):
        self.counts = Counter()
        self.broken = []
        self._service = service
        self._numbers = itertools.count()
        # The file that is being reviewed, and the texts of all that were sent, by their names.
        self._job, self._sent = None, {}
        # For each text, the label that the service acknowledged.
        self._given, self._giving = {}, threading.Lock()
        made = self._call("owner", "POST", "/v1/projects", json={"name": "Team", "codebook": _BOOK})
        self._id = made.json()["id"]
        self._project = f"/v1/projects/{self._id}"
        link = self._call("owner", "POST", f"{self._project}/link").json()
        for name in REVIEWERS:
            self._call(name, "POST", f"{self._project}/members", json={"secret": link["secret"]})

    def own(self):
        with suppress(UnavailableError):
            if self._job is None:
                self._job = self._next_job()
            elif self._is_checked(self._job):
                self._learn()
                self._check_download(self._job)
                job, self._job = self._job, None
                self._call("owner", "DELETE", f"/v1/jobs/{job['id']}")
        time.sleep(1)

    def review(self, name):
        """A row may have gone to the other reviewer too, and a file may have been put aside."""
        with suppress(UnavailableError):
            if job := self._job:
                path = f"/v1/jobs/{job['id']}/review"
                dealt = self._call(name, "GET", f"{path}?order=teaching&limit=1", may_get=[404])
                for row in dealt.json().get("rows", []):
                    time.sleep(0.5)
                    self._answer(name, f"{path}/{row['row']}", row)
        time.sleep(0.5)

    def check_examples(self):
        """At the end, when the files that they were given in are long deleted."""
        examples = self._call("owner", "GET", f"{self._project}/export").json()["examples"]
        kept = {e["text"].strip(): e["answers"]["label"]["labels"] for e in examples}
        if lost := [text for text, label in self._given.items() if kept.get(text) != [label]]:
            self.broken.append(f"reviewers' answers were lost: {lost}")
        wanted = ["Project files: .csv", "Project files: .zip", "Answers from what was learnt"]
        wanted += [f"Answers of the reviewer {name}" for name in REVIEWERS]
        self.broken += [f"none of these came about: {w}" for w in wanted if not self.counts[w]]

    def _answer(self, name, path, row):
        text = row["text"].strip()
        label = TRUTH[text.partition(", number")[0]]
        body = {"labels": [label], "stamp": row["stamp"]}
        if not self._call(name, "PUT", path, json=body, may_get=[404, 409]).is_success:
            return
        with self._giving:
            if text in self._given:
                self.broken.append(f"an answer replaced one that {name} had not seen: {text}")
            self._given[text] = label
            self.counts[f"Answers of the reviewer {name}"] += 1

    def _next_job(self):
        """An upload whose reply was lost may still have made a job, so the list is what counts."""
        listed = self._call("owner", "GET", "/v1/jobs").json()["jobs"]
        if listed:
            if listed[0]["state"] not in ("running", "done"):
                self.broken.append(f"a project's job stopped: {listed[0]}")
                self._call("owner", "DELETE", f"/v1/jobs/{listed[0]['id']}")
            return listed[0] if listed[0]["state"] == "done" else None
        number, phrases = next(self._numbers), list(TRUTH)
        texts = [
            f"{phrases[n % len(phrases)]}, number {n}"
            for n in range(number * _ROWS, (number + 1) * _ROWS)
        ]
        name = f"{number}.zip" if number % 2 else f"{number}.csv"
        self._sent[name] = texts
        file = (name, _as_documents(texts) if number % 2 else _as_table(texts))
        self._call("owner", "POST", "/v1/jobs", files={"file": file}, data={"project": self._id})
        return None

    def _is_checked(self, job):
        return sum(text in self._given for text in self._sent[job["file_name"]]) >= _CHECKED_ROWS

    def _learn(self):
        self._call("owner", "POST", f"{self._project}/learn")
        asked = {"project": self._id, "texts": list(TRUTH)[-4:]}
        results = self._call("owner", "POST", "/v1/analyze", json=asked).json()["results"]
        sources = [result["answers"]["label"]["source"] for result in results]
        self.counts["Answers from what was learnt"] += sources.count("learned")

    def _check_download(self, job):
        given, name = dict(self._given), job["file_name"]
        table = self._call("owner", "GET", f"/v1/jobs/{job['id']}/download?format=csv")
        rows = list(csv.DictReader(io.StringIO(table.content.decode("utf-8-sig"), newline="")))
        if [row["text"].strip() for row in rows if row["label"]] != self._sent[name]:
            self.broken.append(f"rows of {name} are missing, doubled or unanswered")
        for row in rows:
            label = given.get(row["text"].strip())
            if label and (row["label"], row["source"]) != (label, "person"):
                self.broken.append(f"a download lacks a reviewer's answer: {row}")
        self.counts[f"Project files: {Path(name).suffix}"] += 1

    def _call(self, visitor, method, path, may_get=(), **content):
        try:
            response = self._service.http.request(
                method, path, headers={"X-Visitor-Key": f"team {visitor}"}, **content
            )
        except httpx.TransportError:
            raise UnavailableError from None
        if response.is_success or response.status_code in may_get:
            return response
        if response.status_code == 503:
            self.counts["The project's requests that got 503"] += 1
        else:
            self.broken.append(f"{method} {path}: {response.status_code} {response.text}")
        raise UnavailableError


def _as_table(texts):
    return "\n".join(["text", *(f'"{text}"' for text in texts)])


def _as_documents(texts):
    """A zip of PDFs and Word files in turn."""
    with tempfile.TemporaryDirectory() as folder, io.BytesIO() as packed:
        with zipfile.ZipFile(packed, "w") as archive:
            for number, text in enumerate(texts):
                write, suffix = (write_pdf, "pdf") if number % 2 else (write_docx, "docx")
                path = write(Path(folder) / f"{number:02}.{suffix}", text)
                archive.write(path, path.name)
        return packed.getvalue()
