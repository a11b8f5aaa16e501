"""File jobs through the HTTP API."""

import csv
import io

import httpx

from tests.support.service import wait_for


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
