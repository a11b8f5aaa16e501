"""Projects as a team leaves them after some weeks, made through the routes alone."""

import json

from tests.support.documents import write_docx, write_pdf
from tests.support.jobs import TRUTH, progress, wait_for_state
from tests.support.service import wait_for

COLLEAGUE = {"X-Visitor-Key": "the released colleague"}
SEEN, UNSEEN = list(TRUTH)[:64], list(TRUTH)[64:]
ZOO = {"questions": [{"name": "label", "kind": "choice", "labels": ["x1", "x2"]}]}
SHOP = {
    "version": 1,
    "questions": [
        {"name": "label", "kind": "choice", "labels": ["sports", "business", "food, drink"]},
        {"name": "mood", "kind": "yes_no", "ask": "Is it positive?"},
    ],
}
ORDERS = {
    "questions": [
        {
            "name": "facts",
            "kind": "values",
            "fields": {"city": {}, "paid": {"definition": "time", "type": "number"}},
        },
        {"name": "homes", "kind": "records", "fields": ["person", "city"]},
    ]
}
WEEKS = [
    "date,text\n2025-01-06,The team won the final\n2025-01-07,The soup was cold\n"
    "2025-02-03,The bank raised its rates\n2025-02-04,We tasted the wine",
    "date,text\n2025-02-04,We tasted the wine\n2025-03-03,She scored two goals",
]


def labelled(text, label):
    return {"text": text, "answers": {"label": {"labels": [label]}}}


def slow_rows():
    return "\n".join(["id,text", *(f"{n},{n} {'slow ' * 150}" for n in range(150))]).encode()


class Team:
    def __init__(self, service):
        self.service, self.projects, self.jobs = service, {}, {}

    def send(self, method, path, headers=None, **body):
        reply = self.service.http.request(method, f"/v1/{path}", json=body or None, headers=headers)
        return reply.raise_for_status().content and reply.json()

    def project(self, name, codebook, examples=()):
        made = self.send("POST", "projects", name=name, codebook=codebook, examples=list(examples))
        self.projects[name] = made["id"]
        return f"projects/{made['id']}"

    def start(self, name, project, *files):
        form = {"project": project.removeprefix("projects/")}
        reply = self.service.http.post("/v1/jobs", files=[("file", f) for f in files], data=form)
        self.jobs[name] = reply.raise_for_status().json()["id"]
        return reply.json()

    def run(self, name, project, *files):
        job = wait_for_state(self.service, self.start(name, project, *files), "done")
        return f"jobs/{job['id']}"


def fill(service, scratch):
    """The ids of the projects and of their jobs, a link's secret, and an exported project."""
    team = Team(service)
    secret = reviewed_renamed_and_merged(team)
    exported = learned_and_paused(team)
    documents(team, scratch)
    mended_after_its_review(team)
    return {"projects": team.projects, "jobs": team.jobs, "secret": secret, "exported": exported}


def reviewed_renamed_and_merged(team):
    shop = team.project("shop", SHOP)
    secret = team.send("POST", f"{shop}/link")["secret"]
    team.send("POST", f"{shop}/members", COLLEAGUE, secret=secret)
    first = team.run("first week", shop, ("first.csv", WEEKS[0]))
    for row, label, who in [
        (2, "sports", None),
        (3, "food, drink", COLLEAGUE),
        (5, "business", None),
    ]:
        answers = {"label": {"labels": [label]}, "mood": {"labels": ["no"]}}
        team.send("PUT", f"{first}/review/{row}", who, answers=answers)
    team.send("POST", f"{shop}/labels", question="label", label="games", in_place_of="sports")
    merge = {"question": "label", "label": "business", "in_place_of": "food, drink"}
    team.send("POST", f"{shop}/labels", **merge)
    team.run("second week", shop, ("second.csv", WEEKS[1]))
    return secret


def learned_and_paused(team):
    zoo = team.project("zoo", ZOO, (labelled(text, TRUTH[text]) for text in SEEN))
    assert team.send("POST", f"{zoo}/learn")["gains"][0]["helped"]
    team.run("learned rows", zoo, ("week.csv", "\n".join(["text", *SEEN[:3], *UNSEEN])))
    exported = json.dumps(team.send("GET", f"{zoo}/export"))
    team.send("PATCH", zoo, skips=False)
    job = team.start("paused in a project", zoo, ("slow.csv", slow_rows()))
    wait_for(lambda: progress(team.service, job)["rows_done"])
    assert team.send("POST", f"jobs/{job['id']}/pause")["state"] == "paused"
    return exported


def documents(team, scratch):
    paths = [
        write_pdf(scratch / "order.pdf", "Nothing happened today.", "Ship it to Oslo 12"),
        write_pdf(scratch / "scan.pdf", ""),
        write_docx(scratch / "homes.docx", "Omar lives in Oslo and Maria lives in Paris."),
    ]
    files = [(path.name, path.read_bytes()) for path in paths]
    job = team.run("documents", team.project("orders", ORDERS), *files)
    rows = team.send("GET", f"{job}/review")["rows"]
    (row,) = (row["row"] for row in rows if "Ship it" in row["text"])
    answers = {
        "facts": {"values": {"city": ["Oslo"], "paid": ["12"]}},
        "homes": {"records": [{"person": "Nobody", "city": "Oslo"}]},
    }
    team.send("PUT", f"{job}/review/{row}", answers=answers)


def mended_after_its_review(team):
    """The job is left with x1 and the project with x2, which is the later."""
    project = team.project("mended", ZOO)
    job = team.run("mended", project, ("one.csv", f"text\n{SEEN[0]}\n{SEEN[1]}"))
    team.send("PUT", f"{job}/review/2", labels=["x1"])
    (example,) = team.send("GET", f"{project}/examples")["examples"]
    change = {"answers": labelled("", "x2")["answers"], "stamp": example["stamp"]}
    team.send("PUT", f"{project}/examples/{example['id']}", **change)
