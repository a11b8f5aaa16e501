"""What a polite client waits beside greedy ones, on the tiny model, and a page of a million rows.

python -m benchmarks.sharing turns
python -m benchmarks.sharing rows
"""

import asyncio
import itertools
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx

from benchmarks.report import table
from seqgpt import Classification
from seqgpt_webui.findings.browse import browse
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.results import store_answers
from seqgpt_webui.store.search import View
from tests.support.examples import TINY_MODEL
from tests.support.jobs import numbered
from tests.support.service import Service
from tests.support.store import new_job

LABELS, TRIES = "positive,negative", 12


async def turns(url):
    numbers = itertools.count()

    def client(key):
        limits = httpx.Limits(max_connections=200)
        return httpx.AsyncClient(
            base_url=url,
            headers={"X-Visitor-Key": key},
            timeout=None,
            limits=limits,
            trust_env=False,
        )

    async def click(http, texts=("I love it",)):
        body = {"texts": [f"{next(numbers)} {text}" for text in texts], "labels": LABELS}
        return (await http.post("/v1/classify", json=body)).status_code

    async def job(http, rows=10, waits=True):
        file = {"file": ("a.csv", numbered(rows).replace(b"Great", b"%d" % next(numbers)))}
        made = (await http.post("/v1/jobs", files=file, data={"labels": LABELS})).json()
        while waits and (await http.get(f"/v1/jobs/{made['id']}")).json()["state"] != "done":
            await asyncio.sleep(0.05)
        return 200

    async def flood(http):
        while True:
            await asyncio.sleep(0.3 * (await click(http, ["slow " * 200]) == 429))

    async def timed(title, act, http):
        took, codes = [], []
        for _ in range(TRIES):
            await asyncio.sleep(0.5)
            started_s = time.perf_counter()
            codes.append(await act(http))
            took.append(time.perf_counter() - started_s)
        return title, f"{median(took):.2f}", f"{max(took):.2f}", TRIES - codes.count(200)

    async with client("polite") as polite, client("greedy") as greedy:
        rows = [
            await timed("A sentence, alone", click, polite),
            await timed("A job of 10 rows, alone", job, polite),
        ]
        for title, noise in (
            (
                "A sentence, behind 20 requests of a million characters",
                [click(greedy, ["slow " * 39_000] * 5) for _ in range(20)],
            ),
            ("A sentence, against 150 greedy connections", [flood(greedy) for _ in range(150)]),
        ):
            tasks = list(map(asyncio.create_task, noise))
            await asyncio.sleep(1)
            rows.append(await timed(title, click, polite))
            for task in tasks:
                task.cancel()
        for _ in range(100):
            await job(greedy, 3000, waits=False)
        rows.append(await timed("A sentence, beside 100 jobs", click, polite))
        rows.append(await timed("A job of 10 rows, beside 100 jobs", job, polite))
    table("A polite client", ("", "Median, s", "Longest, s", "Refused"), rows)


def rows(folder, count=1_000_000):
    texts = (
        f"{n} The parcel came late and the box was dented {'退款' * (n % 999 == 0)}"
        for n in range(count)
    )
    (source := folder / "a.csv").write_text("\n".join(["text", *texts]))
    job = new_job(folder, source, "a.csv", labels="a,b,c,d")
    labels = (["a", "b"] * 9 + ["a", "d"]) * 50 + ["c"]
    answers = [
        Answers({"label": Classification(label=x, labels=[x], scores={x: n * 7919 % 1000 / 1000})})
        for n, x in enumerate(labels)
    ]
    while left := count - job.progress.texts_done:
        store_answers(job, answers[:left], "none", "none")
    views = {
        "In order": View(),
        "From row 900,000": View(from_row=900_000),
        "A rare label": View(question="label", label="c"),
        "Least sure first": View(order="least_sure"),
        "A common label, least sure first": View(question="label", label="a", order="least_sure"),
        "A rare label, least sure first": View(question="label", label="c", order="least_sure"),
        "A label of one row in 20, least sure first": View(
            question="label", label="d", order="least_sure"
        ),
        "A common word": View(search="parcel"),
        "A rare Chinese word": View(search="退款"),
        "A rare word, least sure first": View(search="退款", order="least_sure"),
        "Answered by a person": View(source="person"),
    }

    def ms(view):
        started_s = time.perf_counter()
        browse(Scope.of_job(job), view, 0, 25)
        return (time.perf_counter() - started_s) * 1000

    table(
        f"A page of {count:,} rows",
        ("", "ms"),
        [(k, f"{median(map(ms, [v] * 3)):.0f}") for k, v in views.items()],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1] == "rows":
            rows(Path(scratch))
        else:
            with Service(Path(scratch), TINY_MODEL) as service:
                asyncio.run(turns(service.up().url))
