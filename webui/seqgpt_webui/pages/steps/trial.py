"""The live trial beside the editor: what the questions make of some of the file's rows."""

import asyncio
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache
from pydantic import BaseModel

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Records, Values
from seqgpt.errors import SeqGPTError
from seqgpt.serving.protocol import is_remote_outage
from seqgpt.wording.messages import STILL_LOADING, WORKER_DOWN
from seqgpt_webui.jobs.columns import best_sentiments, columns_of
from seqgpt_webui.jobs.trial import Sample, sample_file, with_some_scans
from seqgpt_webui.jobs.unreadable import is_unreadable
from seqgpt_webui.learning.advice import alike_labels
from seqgpt_webui.messages import READING
from seqgpt_webui.pages.draft import Draft
from seqgpt_webui.pages.panel import Call, Reply
from seqgpt_webui.pages.steps.place import Opened, Place, open_if_any
from seqgpt_webui.pages.steps.questions import current_draft
from seqgpt_webui.pages.steps.uploaded import Uploaded
from seqgpt_webui.store.answer_data import as_data
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.rows import spread_texts
from seqgpt_webui.subprocesses import run_in_subprocess

_ROWS = 8
_KEPT = 20
_ADVICE_WAIT_S = 1.5


class _Form(BaseModel):
    text: str = ""
    # Whether the rows are on screen. They come first, since their answers may take seconds.
    has_rows: bool = False


class Found(NamedTuple):
    """One label, or one field's values."""

    name: str
    shown: str
    confidence: float | None
    source: str
    # True where it is a label's sentiment: `name` is the label, and `shown` a polarity.
    is_sentiment: bool = False


@dataclass(frozen=True)
class _Tried:
    # The codebook, the project's revision and the model.
    asked: object
    # For each text: what was found, and any notes.
    found: list[list[Found]]
    notes: list[list[str]]
    seconds: float
    advice: list[str]

    @property
    def shared_notes(self) -> list[str]:
        """Those that every text has are said once."""
        first = self.notes[0] if self.notes else []
        return [note for note in first if all(note in notes for notes in self.notes)]


@dataclass
class _File:
    column: str
    sample: Sample
    # Set while some of its scans have yet to be read, which outlasts a change to the questions.
    scanning: asyncio.Task[Sample] | None = None
    latest: _Tried | None = None
    before: _Tried | None = None


class Trial:
    def __init__(self, uploaded: Uploaded) -> None:
        self._uploaded = uploaded
        self._files = LRUCache[tuple[str, Path, object], _File](_KEPT)

    async def show(self, call: Call) -> Reply:
        opened, form = await open_if_any(call), call.form(_Form)
        draft = await current_draft(call, opened, call.other(Draft))
        file = await self._file(call, opened)
        tried = own = None
        problem, awaits_model, caveats = "", False, list[str]()
        try:
            if form.has_rows and file and file.scanning:
                file.sample = await call.while_wanted(asyncio.shield(file.scanning))
                file.scanning = None
            if form.has_rows and not draft.is_blank:
                codebook = draft.codebook()
                caveats = await call.page.caveats(codebook)
                if form.text.strip():
                    own = await call.while_wanted(_try(call, opened, codebook, [form.text]))
                if file:
                    tried = await call.while_wanted(_try_file(call, opened, codebook, file))
        except SeqGPTError as error:
            problem, awaits_model = error.message, await _is_model_away(call, error)
        before = file.before.found if file and file.before and tried else []
        html = call.page.render(
            "trial",
            place=call.address(Place),
            file=file,
            tried=tried,
            before=[{x.name: x.shown for x in row if not x.is_sentiment} for row in before],
            text=form.text,
            own=own,
            will_learn=bool(tried and any(map(is_unreadable, tried.shared_notes))),
            problem=problem,
            awaits_model=awaits_model,
            caveats=caveats,
        )
        has_more = not draft.is_blank or bool(file and file.scanning)
        return Reply(html, is_partial=has_more and not form.has_rows)

    async def _file(self, call: Call, opened: Opened | None) -> _File | None:
        key: tuple[str, Path, object]
        if call.address(Place).upload:
            upload = await self._uploaded.read(call, opened)
            if (key := (call.visitor.id, upload.path, upload.choices.reading)) not in self._files:
                drawing = run_in_subprocess(
                    READING(), sample_file, upload.path, upload.choices, _ROWS
                )
                sample = await call.while_wanted(drawing)
                self._files[key] = file = _File(upload.choices.reading.column or "", sample)
                if upload.gaps.scans:
                    file.scanning = asyncio.create_task(with_some_scans(upload.path, sample))
        elif opened and (job := opened.job):
            if (key := (call.visitor.id, job.folder, job.progress.is_scanning)) not in self._files:
                texts = await asyncio.to_thread(spread_texts, job, _ROWS)
                sample = Sample(texts, job.progress.rows, job.progress.texts)
                self._files[key] = file = _File(job.spec.column_name, sample)
                if job.progress.is_scanning:
                    file.scanning = asyncio.create_task(with_some_scans(job.table.path, sample))
        else:
            return None
        return self._files[key]


async def _is_model_away(call: Call, error: SeqGPTError) -> bool:
    """Only then is the trial repeated unasked. Any other failure may be its own texts' doing."""
    if STILL_LOADING.matches(error.message) or WORKER_DOWN.matches(error.message):
        return True
    if not is_remote_outage(error.message):
        return False
    return (await call.services.gateway.status()).state != "ready"


async def _try_file(call: Call, opened: Opened | None, codebook: Codebook, file: _File) -> _Tried:
    if not file.latest or file.latest.asked != await _asked(call, opened, codebook):
        tried = await _try(call, opened, codebook, [text for _, text in file.sample.texts])
        file.before, file.latest = file.latest, tried
    return file.latest


async def _asked(call: Call, opened: Opened | None, codebook: Codebook) -> object:
    model = (await call.services.gateway.status()).model
    revision = opened and opened.project.state.revision
    return codebook.without_groups(), revision, model and model.identity


async def _try(call: Call, opened: Opened | None, codebook: Codebook, texts: list[str]) -> _Tried:
    asked, started_s = await _asked(call, opened, codebook), time.monotonic()
    project = opened.project if opened else None
    answered = await call.services.jobs.try_texts(codebook, texts, project)
    seconds = time.monotonic() - started_s
    try:
        advising = alike_labels(call.services.gateway.ask, codebook)
        advice = await asyncio.wait_for(advising, _ADVICE_WAIT_S)
    except (SeqGPTError, TimeoutError):  # there is no encoder, or it is still loading
        advice = []
    found = [_found(codebook, answers) for answers in answered]
    return _Tried(asked, found, [answers.warnings for answers in answered], seconds, advice)


def _found(codebook: Codebook, answers: Answers) -> list[Found]:
    found = []
    for question in codebook.questions:
        answer = answers.best(question)
        if isinstance(question, Values):
            values = as_data(answer).values
            cells = {field: "; ".join(values.get(field, ())) for field in question.fields}
        elif isinstance(question, Records):
            records = (" | ".join(record.values()) for record in as_data(answer).records)
            cells = {question.name: "; ".join(records)}
        else:
            cells = {question.name: str(columns_of(question, answers)[0].cell or "")}
        is_scored = isinstance(question, Choice) and answer.source != "person"
        confidence = answer.confidence if is_scored else None
        found += [Found(name, cell, confidence, answer.source) for name, cell in cells.items()]
        for label, felt in best_sentiments(answers).get(question.name, {}).items():
            confidence = None if felt.source == "person" else felt.confidence
            found.append(Found(label, felt.label, confidence, felt.source, is_sentiment=True))
    return found
