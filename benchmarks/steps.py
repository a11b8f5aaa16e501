"""How long each step takes to open in a browser, in a project of 100,000 rows.

python -m benchmarks.steps

The answers are made up, and the tiny test model answers the trial.
"""

import random
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.report import table
from seqgpt_webui.credentials import VISITOR_COOKIE
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.results import store_answers
from tests.support.browser import find_chromium
from tests.support.examples import TINY_MODEL
from tests.support.service import Service
from tests.support.store import OWNER, labelled, new_job, new_project
from tests.support.workspace import choice_of, review

ROWS, CHECKED, VISITS = 100_000, 200, 5
_STORED_AT_ONCE = 5_000
# What must be on screen for a step to count as open.
OPEN = {
    "projects": ["#my-projects a"],
    "data": ["#files .job"],
    "questions": ["#questions .entries", "#trial li"],
    "check": [".review .passage", "#checked"],
    "findings": ["#chart svg", "#rows li"],
    "settings": ["#settings .card"],
}
_TIME_UNTIL_SHOWN = """async ([address, parts]) => {
  const startedMs = performance.now();
  location.hash = address;
  const isShown = (part) => document.querySelector(part)?.offsetParent !== null
    && document.querySelector(part);
  while (!parts.every(isShown)) await new Promise(requestAnimationFrame);
  return performance.now() - startedMs;
}"""
_TIME_UNTIL_NEXT_ROW = """async () => {
  const row = () => document.querySelector(".review").dataset.row;
  const [before, startedMs] = [row(), performance.now()];
  document.querySelector("[data-move=record]").click();
  while (row() === before) await new Promise(requestAnimationFrame);
  return performance.now() - startedMs;
}"""


def fill(home):
    rng, project = random.Random(0), new_project(home, choice_of("a", "b", "c"), "Comments")
    rows = (f"{n},2026-{1 + n % 12:02}-03,Comment {n} on the parcel" for n in range(ROWS))
    (source := home / "comments.csv").write_text("\n".join(["id,date,text", *rows]))
    job = new_job(home, source, source.name, project)
    for _ in range(ROWS // _STORED_AT_ONCE):
        shares = [rng.uniform(0.5, 1) for _ in range(_STORED_AT_ONCE)]
        store_answers(job, [labelled("a", a=p, b=1 - p, c=0) for p in shares], "none", "none")
    Index(job)
    for row in range(2, 2 + CHECKED):
        review(job, row, rng.choice("abc"))
    return project


def measure(page, project):
    times = {step: [] for step in OPEN}
    for _ in range(1 + VISITS):
        for step, parts in OPEN.items():
            address = step if step == "projects" else f"{step}?project={project.id}"
            times[step].append(page.evaluate(_TIME_UNTIL_SHOWN, [address, parts]))
            time.sleep(1)
    page.evaluate(_TIME_UNTIL_SHOWN, [f"check?project={project.id}", OPEN["check"]])
    times["the next row"] = []
    for _ in range(1 + VISITS):
        time.sleep(1)
        times["the next row"].append(page.evaluate(_TIME_UNTIL_NEXT_ROW))
    return [
        (
            step.capitalize(),
            f"{first:,.0f}",
            f"{statistics.median(later):,.0f}",
            f"{max(later):,.0f}",
        )
        for step, (first, *later) in times.items()
    ]


def run():
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        project = fill(Path(home))
        with Service(Path(home), TINY_MODEL) as service:
            service.up()
            page = playwright.chromium.launch(executable_path=find_chromium()).new_page()
            page.context.add_cookies(
                [{"name": VISITOR_COOKIE, "value": OWNER.key, "url": service.url}]
            )
            page.goto(service.url)
            page.locator(".state.ready").wait_for()
            time.sleep(30)  # the page has the encoder loaded
            rows = measure(page, project)
    table(f"A project of {ROWS:,} rows, ms", ("", "First after a start", "Median", "Most"), rows)


if __name__ == "__main__":
    run()
