"""How a project's operations grow with its jobs. The model is left out: answers are made up.

python -m benchmarks.workspace
"""

import asyncio
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.report import table
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.evaluation.shares import changes
from seqgpt_webui.findings.browse import browse
from seqgpt_webui.findings.trends import trends
from seqgpt_webui.store.groups import Split
from seqgpt_webui.store.results import store_answers
from seqgpt_webui.store.search import View
from seqgpt_webui.subprocesses import run_in_subprocess
from seqgpt_webui.workspace.projects import set_label
from seqgpt_webui.workspace.workspace import Workspace
from tests.support.store import OWNER, labelled, new_job, new_project
from tests.support.workspace import choice_of, review

COUNTS, ROWS, OVERLAP = (10, 100, 1_000), 100, 10


def fill(home, count):
    project = new_project(home, choice_of("a", "b"), "p")
    answers = [labelled("a", a=0.9, b=0.1), labelled("b", b=0.6, a=0.4)] * (ROWS // 2)
    for week in range(count):
        first = week * (ROWS - OVERLAP)
        rows = (f"{n},Comment {n}" for n in range(first, first + ROWS))
        (source := home / "week.csv").write_text("\n".join(["id,text", *rows]))
        store_answers(new_job(home, source, source.name, project), answers, "none", "none")


async def measure(home):
    workspace, times = Workspace(Settings.read(home=home), None, None), {}

    async def timed(title, doing):
        started_s = time.perf_counter()
        if asyncio.iscoroutine(result := doing()):
            result = await result
        times[title] = f"{(time.perf_counter() - started_s) * 1000:,.0f}"
        return result

    async def chart():
        scope = await workspace.projects.scope(project)
        await run_in_subprocess("", trends, scope, Split(), by_job=True)

    async def page():
        browse(await workspace.projects.scope(project), View(order="least_sure"), 0, 25)

    await run_in_subprocess("", changes, np.ones((2, 2), int), np.full(2, 2))  # warms it
    running = workspace.running()
    await timed("Opening them at a start", running.__aenter__)
    (project,) = workspace.projects.of(OWNER)
    await timed("The project's status", lambda: workspace.projects.status(OWNER, project))
    await timed("The list of jobs", lambda: workspace.jobs.statuses(OWNER))
    await timed("Finding repeats, the first time", lambda: workspace.projects.scope(project))
    job = workspace.projects.jobs_in(project)[0]
    await timed("One correction", lambda: review(workspace.jobs.use(OWNER, job.id), 2, "b"))
    await timed("A page of rows after it", page)
    await timed("The chart", chart)
    await timed("A rename", lambda: set_label(OWNER, project, "label", "c", in_place_of="a"))
    await running.__aexit__(None, None, None)
    return times


def run():
    columns = []
    for count in COUNTS:
        with tempfile.TemporaryDirectory() as home:
            fill(Path(home), count)
            columns.append(asyncio.run(measure(Path(home))))
    rows = [(title, *(column[title] for column in columns)) for title in columns[0]]
    table(f"Jobs of {ROWS} rows in one project, ms", ("", *(f"{n:,}" for n in COUNTS)), rows)


if __name__ == "__main__":
    run()
