"""Try a few rows, to see the answers and to measure how long the whole file will take."""

import random
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from seqgpt.codebook.limits import MAX_TEXT_CHARS
from seqgpt.engine.request import Request
from seqgpt.errors import InvalidInputError, ModelFailedError
from seqgpt_webui.files.layout import is_blank
from seqgpt_webui.files.table import Table
from seqgpt_webui.jobs.runner import Answerer, Answering
from seqgpt_webui.messages import READING
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.keys import text_digest
from seqgpt_webui.store.spec import Spec
from seqgpt_webui.subprocesses import run_in_subprocess

TRIAL_ROWS = 20
_CHECKED_CHARS = 2_000


@dataclass(frozen=True)
class Trial:
    # Each row's number, text and answer.
    rows: list[tuple[int, str, Answers]]
    total_rows: int
    distinct_texts: int
    seconds: float

    @property
    def estimate_s(self) -> float:
        return self.seconds / len(self.rows) * self.distinct_texts


async def try_rows(answering: Answering, path: Path, spec: Spec) -> Trial:
    sample, rows, distinct = await run_in_subprocess(READING(), sample_texts, path, spec)
    started_s = time.monotonic()
    texts = (text for _, text in sample)
    requests = Request.split(spec.codebook, texts, origin="job", use_cache=False)
    found = [answers for request in requests for answers in await answering(request)]
    answered = [(*row, answers) for row, answers in zip(sample, found, strict=True)]
    return Trial(answered, rows, distinct, time.monotonic() - started_s)


async def check_job(answerer: Answerer, path: Path, spec: Spec) -> None:
    """Refuse now what the model would refuse at the first row, or at every row of a trial."""
    await answerer.ready_model()
    sample, _, _ = await run_in_subprocess(READING(), sample_texts, path, spec)
    texts = [text[:_CHECKED_CHARS] for _, text in sample]
    request = Request.of(spec.codebook, texts, origin="probe", only_checks=True)
    try:
        reply = await answerer.ask(request)
    except ModelFailedError:  # which is no refusal, and the job's to wait out
        return
    tried = [answers for text, answers in zip(texts, reply.results, strict=True) if text.strip()]
    for name in tried[0] if tried else ():
        if not any(answers[name].answered for answers in tried):
            raise InvalidInputError(Counter(a[name].warnings[0] for a in tried).most_common()[0][0])


def sample_texts(
    path: Path, spec: Spec, count: int = TRIAL_ROWS, max_chars: int = MAX_TEXT_CHARS + 1
) -> tuple[list[tuple[int, str]], int, int]:
    """Distinct texts from all over the file, whose first rows may be unlike the rest.

    Then the numbers of its rows and of its distinct texts.
    """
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
    return sorted(sample), rows, len(seen)
