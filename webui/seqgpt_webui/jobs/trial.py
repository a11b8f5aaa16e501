"""A few of a file's texts, to try its questions on before it is run."""

import asyncio
import math
import random
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.limits import MAX_TEXT_CHARS
from seqgpt.codebook.questions import Embed, Records, Values
from seqgpt.engine.request import Request
from seqgpt.errors import InvalidInputError, LoadError, ModelFailedError
from seqgpt.wording import messages as model_messages
from seqgpt_webui.files.document_table import unread_scans
from seqgpt_webui.files.layout import is_blank
from seqgpt_webui.files.table import Table
from seqgpt_webui.jobs.runner import Answerer
from seqgpt_webui.jobs.scans import read_scans
from seqgpt_webui.jobs.unreadable import answers_despite_language, is_unreadable
from seqgpt_webui.messages import READING
from seqgpt_webui.store.keys import text_digest
from seqgpt_webui.store.spec import FileChoices, Spec
from seqgpt_webui.subprocesses import run_in_subprocess

_CHECKED_ROWS = 20
_CHECKED_CHARS = 2_000
_SCANS_TRIED = 3


class Sample(NamedTuple):
    # Each with the number of its row.
    texts: list[tuple[int, str]]
    # Of the whole file.
    rows: int
    distinct_texts: int
    # The time that reading its scans will take, by those that were tried.
    scanning_s: float = 0.0


async def check_job(answerer: Answerer, path: Path, spec: Spec) -> dict[str, str]:
    """Refuse now what the model would refuse at the first row, or at every row of a sample.

    Fields in a language that only the encoder reads can be learnt. Returns those questions' names,
    each with why the model cannot answer it.
    """
    await answerer.ready_model()
    sample = await run_in_subprocess(READING(), sample_texts, path, spec)
    texts = [text[:_CHECKED_CHARS] for _, text in sample.texts]
    request = Request.of(spec.codebook, texts, origin="probe", only_checks=True)
    try:
        results = await answers_despite_language(answerer.ask, request)
    except (ModelFailedError, LoadError):  # which are no refusals, and the job's to wait out
        return {}
    tried = [answers for text, answers in zip(texts, results, strict=True) if text.strip()]
    to_learn = {}
    for question in spec.codebook.questions if tried else ():
        if not any(answers[question.name].answered for answers in tried):
            why = Counter(a[question.name].warnings[0] for a in tried).most_common()[0][0]
            has_fields = isinstance(question, Values | Records)
            if not (has_fields and is_unreadable(why) and await _encoder_reads(answerer, request)):
                raise InvalidInputError(why)
            to_learn[question.name] = why
    return to_learn


async def _encoder_reads(answerer: Answerer, request: Request) -> bool:
    try:
        reply = await answerer.ask(replace(request, codebook=Codebook((Embed(of_words=True),))))
    except LoadError as error:
        if model_messages.ENCODER_OFF.matches(error.message):
            return False
        raise
    return any(answer.answered for answer in reply.answers)


async def with_some_scans(path: Path, sample: Sample) -> Sample:
    """With the first page of a few documents that are scans, in the place of its blank texts."""
    if not (places := await asyncio.to_thread(unread_scans, path)):
        return sample
    first_pages = dict(reversed(places))
    texts = {row: text for row, text in sample.texts if text.strip()}
    rows = sorted(first_pages.keys() - texts.keys() or first_pages)
    tried = [(row, first_pages[row]) for row in rows[:: math.ceil(len(rows) / _SCANS_TRIED)]]
    started_s = time.monotonic()
    found = await read_scans(path, tried)
    scanning_s = (time.monotonic() - started_s) / len(tried) * len(places)
    texts = {row: found[row][page].text for row, page in tried} | texts
    return Sample(sorted(texts.items()), sample.rows, sample.rows, scanning_s)


def sample_file(
    path: Path, choices: FileChoices, count: int, max_chars: int = MAX_TEXT_CHARS + 1
) -> Sample:
    """Of one that has no questions yet."""
    spec = Spec.resolve(path, path.name, Codebook((Embed(),)), choices)
    return sample_texts(path, spec, count, max_chars)


def sample_texts(
    path: Path, spec: Spec, count: int = _CHECKED_ROWS, max_chars: int = MAX_TEXT_CHARS + 1
) -> Sample:
    """Distinct texts from all over the file, whose first rows may be unlike the rest."""
    rng = random.Random(0)
    sample: list[tuple[int, str]] = []
    seen: set[bytes] = set()
    rows = 0
    for number, row in Table(path, spec.format).records(spec.layout):
        if is_blank(row):
            continue
        rows += 1
        if (digest := text_digest(row[spec.column])) in seen:
            continue
        seen.add(digest)
        if len(sample) < count:
            sample.append((number, row[spec.column][:max_chars]))
        elif (place := rng.randrange(len(seen))) < count:
            sample[place] = (number, row[spec.column][:max_chars])
    return Sample(sorted(sample), rows, len(seen))
