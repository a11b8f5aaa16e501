"""Clicks, jobs, a project's team, a greedy client and a Diagnostics tab, under kills.

    python -m benchmarks.soak [--minutes 20]

A fifth as long again follows without kills, since only a process that lives can show a leak.
It exits with an error when a promise was broken.
"""

import argparse
import random
import tempfile
import threading
import time
import traceback
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path

import httpx
import psutil
from playwright.sync_api import expect, sync_playwright

from benchmarks.report import table
from benchmarks.soak_team import REVIEWERS, Team
from seqgpt_supervisor.rpc import WEB, WORKER, Supervisor
from seqgpt_webui.diagnostics.strays import Strays
from tests.support import examples, jobs
from tests.support.browser import find_chromium
from tests.support.examples import TINY_MODEL
from tests.support.faults import repeating
from tests.support.service import Service

JOB_ROWS = 400
SUPERVISORD = "supervisord"


class Soak:
    def __init__(self, service):
        self.service = service
        self.counts = Counter()
        self.broken = []
        self._rng = random.Random(0)
        # How often the web process has begun or ended being down. Odd while it is.
        self._web_changes = 0
        service.http.headers["X-Visitor-Key"] = "soak"
        book = {"questions": [{"name": "label", "kind": "choice", "labels": ["a", "b"]}]}
        made = service.post("/v1/projects", name="Soak", codebook=book)
        self._project, self._taught = f"/v1/projects/{made.json()['id']}", set()

    def click(self):
        rng = self._rng
        text, labels, _ = examples.classification(rng)
        text += f" {rng.randrange(10**6)}"
        path, body = rng.choice(
            [
                ("/v1/classify", {"text": text, "labels": labels}),
                ("/v1/extract", {"texts": [text, "Ship it to Oslo", " "], "fields": "city,person"}),
                ("/v1/generate", {"prompt": text, "max_new_tokens": 8}),
                ("/v1/classify", {"text": text, "labels": "one"}),
            ]
        )
        changes = self._web_changes
        try:
            response = self.service.post(path, **body)
        except httpx.TransportError as error:
            self.counts["Requests that found the web process dead"] += 1
            if changes == self._web_changes and changes % 2 == 0:
                self.broken.append(f"no reply from a live web process: {error!r}")
        else:
            kind = "an answer" if response.is_success else response.json()["error"]["type"]
            self.counts[f"Requests that got {kind}"] += 1
            # A restart of the model alone fails no request.
            is_excused = kind == "not_ready" and (changes != self._web_changes or changes % 2)
            if kind not in ("an answer", "invalid_request") and not is_excused:
                self.broken.append(response.text)
        time.sleep(0.1)

    def job(self):
        """An upload whose reply was lost may still have made a job, so the list is what counts."""
        with suppress(httpx.TransportError):
            listed = self.service.http.get("/v1/jobs").json()["jobs"]
            if not listed:
                jobs.create(self.service, jobs.numbered(JOB_ROWS), fields="city")
            for job in (job for job in listed if job["state"] != "running"):
                ids = [row["id"] for row in jobs.downloaded(self.service, job) if row["label"]]
                if ids != [f"{n:05}" for n in range(JOB_ROWS)]:
                    self.broken.append(f"rows are missing or doubled: {job}")
                self.service.http.delete(f"/v1/jobs/{job['id']}")
                self.counts[f"Jobs of {JOB_ROWS} rows"] += 1
        time.sleep(1)

    def correct(self):
        text = f"Correction {self._rng.random()}"
        example = {"text": text, "answers": {"label": {"labels": ["a"]}}}
        with suppress(httpx.TransportError):
            if self.service.post(f"{self._project}/examples", examples=[example]).is_success:
                self._taught.add(text)
        time.sleep(1)

    def check_corrections(self):
        kept = self.service.http.get(f"{self._project}/export").json()["examples"]
        self.counts["Corrections acknowledged"] = len(self._taught)
        if lost := self._taught - {example["text"] for example in kept}:
            self.broken.append(f"corrections were lost: {lost}")

    def grab(self):
        """Another caller asks for much, and leaves before the answer."""
        body = {"text": f"{self._rng.random()} " + "slow " * 20_000, "labels": "a,b"}
        with suppress(httpx.TransportError):
            self.service.http.post(
                "/v1/classify", json=body, headers={"X-Visitor-Key": "greedy"}, timeout=0.5
            )
        self.counts["Long requests of a greedy client"] += 1
        time.sleep(2)

    def kill(self, victim):
        service = self.service
        self._web_changes += victim != WORKER
        if victim == SUPERVISORD:
            psutil.Process(Supervisor(service.home).pid()).kill()
            time.sleep(1)
            service.up()
        else:
            service.process(victim).kill()
            time.sleep(0.5)
            service.wait_until_ready()
        self._web_changes += victim != WORKER
        self.counts[f"Kills of {victim}"] += 1
        self.broken += [
            stray for stray in Strays(service.home).preview(None) if stray.kind == "orphan"
        ]

    def held(self):
        """The least of several readings, because a request under way holds some of each."""
        processes = [self.service.process(name) for name in (WORKER, WEB)]
        readings = []
        for _ in range(20):
            files = [
                p for name in ("tmp", "run") for p in (self.service.home.path / name).rglob("*")
            ]
            memory = (round(process.memory_info().rss / 1e6) for process in processes)
            readings.append((*memory, *(process.num_fds() for process in processes), len(files)))
            time.sleep(0.25)
        return tuple(map(min, zip(*readings, strict=True)))


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.soak")
    parser.add_argument("--minutes", type=float, default=20)
    seconds, rng = parser.parse_args().minutes * 60, random.Random(1)
    with (
        tempfile.TemporaryDirectory() as home,
        Service(Path(home), TINY_MODEL) as service,
        sync_playwright() as playwright,
    ):
        # A small cache is full early, and then cannot pass for a leak.
        service.env["SEQGPT_CACHE_ENTRIES"] = "256"
        soak, team = Soak(service.up()), Team(service)
        # A client that has died would pass for one that found nothing wrong.
        threading.excepthook = lambda raised: soak.broken.append(
            "".join(traceback.format_exception(raised.exc_value))
        )
        page = playwright.chromium.launch(
            executable_path=find_chromium(), args=["--disable-background-networking"]
        ).new_page()
        page.goto(service.url)
        page.get_by_role("tab", name="Diagnostics").click()
        with (
            repeating(soak.click, threads=3, most=10**6),
            repeating(soak.job),
            repeating(soak.correct),
            repeating(team.own),
            repeating(partial(team.review, REVIEWERS[0])),
            repeating(partial(team.review, REVIEWERS[1])),
            repeating(soak.grab, threads=3),
        ):
            time.sleep(15)
            held, end_s = [("At the start", *soak.held())], time.monotonic() + seconds
            while time.monotonic() < end_s:
                time.sleep(rng.uniform(2, 30))
                soak.kill(rng.choice([WORKER, WEB, SUPERVISORD]))
            time.sleep(seconds / 20)
            held.append(("After the kills", *soak.held()))
            time.sleep(seconds * 3 / 20)
            held.append(("At the end", *soak.held()))
        soak.check_corrections()
        team.check_examples()
        # Untouched since the start, the tab must still be live.
        before = page.locator("#figures").inner_text()
        expect(page.locator("#figures")).not_to_have_text(
            before, use_inner_text=True, timeout=30_000
        )
    counts, broken = soak.counts + team.counts, soak.broken + team.broken
    table("The soak, on the tiny test model", ("What", "Count"), sorted(counts.items()))
    table(
        "Held",
        ("", "Worker, MB", "Web, MB", "Worker's files", "Web's files", "Temporary files"),
        held,
    )
    if broken:
        raise SystemExit("\n".join(map(str, broken)))


if __name__ == "__main__":
    main()
