"""Keep what a release stores, answers and offers. With that release's packages on PYTHONPATH:

python -m tests.released.make tests/released/COMMIT
"""

import hashlib
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.released import projects
from tests.released.projects import slow_rows
from tests.released.surface import surface
from tests.support.examples import TINY_MODEL
from tests.support.jobs import create, progress, wait_for_state
from tests.support.service import BIN, Service, wait_for

MODEL = "tests/tiny-seqgpt"
KEY = {"X-Visitor-Key": "the released visitor"}
RUN = ["--labels", "positive,negative", "--fields", "city", "--min-confidence", "0.1"]
VIEWS = ["", "/download?format=csv", "/download?format=jsonl", "/review?limit=3", "/accuracy"]
PROJECT_VIEWS = ["", "/export", "/examples", "/rows", "/trends?by_job=true"]
FILES = ["settings.json", "logs/audit.log", "history.json", "signed-out.json"]
ANIMALS, VEHICLES = ["dog", "cat", "horse", "goat", "tiger"], ["truck", "bus", "car", "van", "taxi"]
FRAMES = ["I saw a {}", "Look at that {}", "The {} is here", "What a big {}"]
TRUTH = {f.format(w): "x1" if w in ANIMALS else "x2" for f in FRAMES for w in ANIMALS + VEHICLES}


def fill(service):
    """The jobs' ids, by what they show."""
    chinese = "编号,评论\n007,股市今天大涨\n008,\n"
    chinese += "009,苹果公司发布iPhone; 股市今天大涨\n010,李明在杭州见到了王芳。"
    known = "\n".join(["text,truth", *map(",".join, TRUTH.items())])
    jobs = {
        "finished": create(service, b"id,text\n1,I love it\n2,\n3,Never again\n4,I love it"),
        "several": create(
            service,
            chinese.encode("gbk"),
            labels="财经,科技,体育",
            fields="人物,城市",
            multi_label=True,
            absent_threshold=0.6,
            language="zh",
        ),
        "learned": create(service, known.encode(), labels="x1,x2", known_column="truth"),
    }
    jobs = {name: wait_for_state(service, made.json(), "done") for name, made in jobs.items()}
    several, learned = (f"/v1/jobs/{jobs[name]['id']}" for name in ("several", "learned"))
    correction = {"labels": ["体育", "财经"], "values": {"城市": ["杭州", "NYC"]}}
    service.http.put(f"{several}/review/5", json=correction).raise_for_status()
    for row, label in list(enumerate(TRUTH.values(), 2))[:30]:
        service.http.put(f"{learned}/review/{row}", json={"labels": [label]})
    assert service.post(f"{learned}/learn").json()["helped"]
    jobs["paused"] = create(service, slow_rows()).json()
    wait_for(lambda: progress(service, jobs["paused"])["rows_done"])
    service.post(f"/v1/jobs/{jobs['paused']['id']}/pause").raise_for_status()
    service.http.post("/v1/admin/check", headers=service.admin).raise_for_status()
    service.post("/v1/admin/session", token=service.home.admin_token()).raise_for_status()
    service.http.delete("/v1/admin/session").raise_for_status()
    return {name: job["id"] for name, job in jobs.items()}


def interrupt_a_run(service, source):
    source.write_bytes(slow_rows())
    command = [BIN / "seqgpt", "run", source, *RUN, "--out", source.with_suffix(".jsonl")]
    with subprocess.Popen(command, env=service.env, stderr=subprocess.PIPE, text=True) as run:
        next(line for line in run.stderr if line.startswith("Rows:"))
        run.kill()


def hub_with_the_tiny_model(folder):
    """So that the model has a name, and no path of one machine is kept."""
    from huggingface_hub.constants import HF_HUB_CACHE

    entry, commit = folder / f"models--{MODEL.replace('/', '--')}", hashlib.sha1().hexdigest()
    shutil.copytree(TINY_MODEL, entry / "snapshots" / commit)
    (entry / "refs").mkdir()
    (entry / "refs" / "main").write_text(commit)
    for other in Path(HF_HUB_CACHE).glob("*"):
        (folder / other.name).symlink_to(other)
    return str(folder)


def main(target):
    target.mkdir(exist_ok=True)
    (target / "surface.txt").write_text("\n".join(surface()) + "\n")
    with tempfile.TemporaryDirectory() as name, Service(Path(name) / "home", MODEL) as service:
        service.env["HF_HUB_CACHE"] = hub_with_the_tiny_model(Path(name) / "hub")
        service.http.headers.update(KEY)
        jobs = fill(service.up("--max-queue", 32, "--allowed-hosts", "a.example,b.example"))
        team = projects.fill(service, Path(name))
        jobs |= team.pop("jobs")
        paths = [f"/v1/jobs/{job}{view}" for job in jobs.values() for view in VIEWS]
        paths += [f"/v1/projects/{p}{v}" for p in team["projects"].values() for v in PROJECT_VIEWS]
        views = {path: service.http.get(path).text for path in paths}
        interrupt_a_run(service, Path(name) / "rows.csv")
        service.run("down")
        with tarfile.open(target / "home.tar.xz", "w:xz") as archive:
            answered = Path(name) / "answered.json"
            answered.write_text(json.dumps({"jobs": jobs, "views": views, **team}))
            archive.add(answered, answered.name)
            for kept in (*FILES, "jobs", "runs", "projects"):
                archive.add(service.home.path / kept, kept)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
