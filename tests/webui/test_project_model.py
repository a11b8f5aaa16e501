"""Whatever is done to a project, in any order, all that shows it agrees with a plain model."""

import csv
import json
import shutil
import tempfile
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import openpyxl
import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from seqgpt_webui.findings.browse import browse, write_matches
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.findings.trends import trends
from seqgpt_webui.store.answer_data import AnswerData
from seqgpt_webui.store.groups import Split
from seqgpt_webui.store.search import View
from seqgpt_webui.store.spec import FileChoices
from seqgpt_webui.workspace.examples import change_example, delete_examples
from seqgpt_webui.workspace.exchange import write_export
from seqgpt_webui.workspace.known_answers import import_known, write_examples
from seqgpt_webui.workspace.projects import SettingsChange, change_settings, set_label
from tests.support.store import OWNER, examples_of
from tests.support.tables import as_csv, download
from tests.support.workspace import Bench, choice_of, review, table_of

NAMES = ["sports", "business", "food, drink", "=other", "退款"]
TEXTS = ["The team won the final", "The soup was cold", "The bank raised its rates", "-1 star; no"]
# Each is an id and a text. Two have one text.
ROWS = list(enumerate([*TEXTS, TEXTS[0], TEXTS[1]]))
# Any one of whatever there is at the time.
picks = st.integers(0, 59)


def picked(options, pick):
    return list(options)[pick % len(options)]


@dataclass(eq=False)
class Label:
    name: str
    merged_into: "Label | None" = None

    @property
    def now(self):
        return self.merged_into.now if self.merged_into else self


@dataclass
class PlainJob:
    rows: list
    asked: list
    # For each text. One that the project remembered has none.
    of_model: dict = field(default_factory=dict)


class Project(RuleBasedStateMachine):
    model = None

    def __init__(self):
        super().__init__()
        self.bench = Bench(Path(tempfile.mkdtemp()), self.model)
        self.known = [Label(name) for name in NAMES[:3]]
        self.in_use = list(self.known)
        self.examples, self.given_in, self.jobs = {}, {}, []
        self.project = self.bench.projects.create(OWNER, "p", choice_of(*NAMES[:3]))

    def teardown(self):
        self.bench.close()
        shutil.rmtree(self.bench.home)

    def label_called(self, name):
        """In use or retired, and otherwise a new one."""
        found = next((x for x in self.known if x.now is x and x.name == name), None)
        return found or self.known.append(Label(name)) or self.known[-1]

    def offered(self, job):
        return list(dict.fromkeys(label.now for label in (*job.asked, *self.in_use)))

    def best(self, job, text):
        """The label's name, and whose it is."""
        label = self.examples[text].now if text in self.examples else None
        if label and (label in self.offered(job) or self.given_in[text] is job):
            return label.name, "person"
        return (job.of_model[text].now.name if text in job.of_model else ""), "model"

    def mend(self, text, label):
        if text not in self.examples or self.examples[text].now is not label:
            self.examples[text], self.given_in[text] = label, None

    def real_jobs(self):
        return self.bench.projects.jobs_in(self.project)

    @initialize()
    def begin(self):
        self.run_a_file(ROWS[:4])

    @precondition(lambda self: len(self.jobs) < 3)
    @rule(rows=st.lists(st.sampled_from(ROWS), min_size=1, unique=True))
    def run_a_file(self, rows):
        job = PlainJob(rows, list(self.in_use))
        names = [label.name for label in self.in_use]
        for _, text in rows:
            if self.best(job, text)[1] != "person":
                job.of_model[text] = self.label_called(self.model.classify(text, names).label)
        self.bench.job(as_csv([("id", "text"), *rows]), self.project)
        self.jobs.append(job)

    @rule(job=picks, row=picks, label=picks)
    def review_a_row(self, job, row, label):
        plain, real = picked(list(zip(self.jobs, self.real_jobs(), strict=True)), job)
        number, (_, text) = picked(list(enumerate(plain.rows, 2)), row)
        self.examples[text], self.given_in[text] = picked(self.offered(plain), label), plain
        review(real, number, self.examples[text].name)

    @precondition(lambda self: self.examples)
    @rule(example=picks, label=picks)
    def mend_an_example(self, example, label):
        stored = picked(examples_of(self.project), example)
        self.mend(stored.text, new := picked(self.in_use, label))
        change_example(
            OWNER, self.project, stored.id, {"label": AnswerData([new.name])}, stored.stamp
        )

    @precondition(lambda self: self.examples)
    @rule(example=picks)
    def delete_an_example(self, example):
        stored = picked(examples_of(self.project), example)
        delete_examples(OWNER, self.project, {stored.id: None})
        del self.examples[stored.text]

    @rule(texts=st.lists(st.sampled_from(TEXTS), min_size=1, unique=True), label=picks)
    def import_answers(self, texts, label):
        new = picked(self.in_use, label)
        for text in texts:
            self.mend(text, new)
        table = as_csv([("text", "label"), *((text, new.name) for text in texts)])
        import_known(OWNER, self.project, self.bench.file(table), FileChoices())

    @rule(label=picks, name=st.sampled_from(NAMES))
    def rename_or_merge(self, label, name):
        old = picked(self.in_use, label)
        new = next((x for x in self.known if x.now is x and x.name == name), old)
        if new is not old and new in self.in_use and len(self.in_use) == 2:
            return  # a choice needs two labels
        set_label(OWNER, self.project, "label", name, in_place_of=old.name)
        if new is old:
            old.name = name
        else:
            old.merged_into = new
            kept = (
                new if x is old else x
                for x in self.in_use
                if x is not old or new not in self.in_use
            )
            self.in_use = list(kept)

    @rule(name=st.sampled_from(NAMES))
    def add_a_label(self, name):
        set_label(OWNER, self.project, "label", name)
        self.in_use = list(dict.fromkeys([*self.in_use, self.label_called(name)]))

    @rule(names=st.lists(st.sampled_from(NAMES), min_size=2, unique=True))
    def edit_the_labels(self, names):
        change_settings(OWNER, self.project, SettingsChange(codebook=choice_of(*names)))
        self.in_use = [self.label_called(name) for name in names]

    @rule()
    def go_on_with_an_archive(self):
        path = self.bench.archived(self.project)
        self.project = self.bench.run(self.bench.projects.import_archive(OWNER, path))

    @rule()
    def restart(self):
        self.bench.restart()
        self.project = self.bench.projects.get(OWNER, self.project.id)

    @rule()
    def export_and_import(self):
        write_export(self.project, path := self.bench.file("", "a.json"))
        copy = self.bench.run(self.bench.projects.import_export(OWNER, path))
        assert self.labels_in(copy) == self.plain_labels()
        delete_examples(OWNER, copy, {example.id: None for example in examples_of(copy)})
        if self.examples:
            write_examples(self.project, View(), path := self.bench.file(""))
            import_known(OWNER, copy, path, FileChoices())
            assert self.labels_in(copy) == self.plain_labels()

    @rule()
    def download_every_format(self):
        for plain, real in zip(self.jobs, self.real_jobs(), strict=True):
            due = [self.best(plain, text) for _, text in plain.rows]
            lines = download(real, "jsonl").read_text().splitlines()
            assert [json.loads(line)["label"] for line in lines] == [name for name, _ in due]
            _, *cells = openpyxl.load_workbook(download(real, "xlsx")).worksheets[0].values
            assert [row[2] or "" for row in cells] == [name for name, _ in due]
            with zipfile.ZipFile(download(real, "label-studio")) as archive:
                tasks = json.loads(archive.read("tasks.json"))
            for task, (name, source) in zip(tasks, due, strict=True):
                results = task["annotations" if source == "person" else "predictions"][0]["result"]
                assert [x for result in results for x in result["value"]["choices"]] == [name][
                    : len(name)
                ]

    def labels_in(self, project):
        return {example.text: example.answers["label"].labels for example in examples_of(project)}

    def plain_labels(self):
        return {text: [label.now.name] for text, label in self.examples.items()}

    def check(self, scope, due):
        """`due` has each row's label and source, in the order in which they are listed."""
        answers = [row.answers for _, row in browse(scope, View(), 0, 50).rows]
        assert [("".join(a.by_question["label"].labels), a.source) for a in answers] == due
        counts = Counter(name for name, _ in due)
        (group,) = trends(scope, Split()).groups
        assert {share.label: share.rows for share in group.shares["label"] if share.rows} == counts
        for name in (*NAMES, ""):
            if name in counts or name in (label.name for label in self.in_use):
                assert browse(scope, View(question="label", label=name), 0, 1).count == counts[name]
        checked = sum(source == "person" for _, source in due)
        assert browse(scope, View(source="person"), 0, 1).count == checked

    @invariant()
    def everything_agrees(self):
        assert self.labels_in(self.project) == self.plain_labels()
        seen, of_project = set(), []
        for plain, real in reversed(list(zip(self.jobs, self.real_jobs(), strict=True))):
            due = [self.best(plain, text) for _, text in plain.rows]
            self.check(Scope.of_job(real), due)
            downloaded = [
                (r["label"].lstrip("'"), r.get("source", "model")) for r in table_of(real)
            ]
            assert downloaded == due
            assert self.bench.jobs.status(real).rows_failed == sum(not name for name, _ in due)
            of_project += [self.best(plain, row[1]) for row in plain.rows if row not in seen]
            seen.update(plain.rows)
        self.check(scope := self.bench.run(self.bench.projects.scope(self.project)), of_project)
        assert scope.repeated_rows == sum(len(job.rows) for job in self.jobs) - len(seen)
        write_matches(scope, View(), path := self.bench.home / "rows.csv")
        with path.open(encoding="utf-8-sig", newline="") as file:
            written = Counter(row["label"].lstrip("'") for row in csv.DictReader(file))
        assert written == Counter(name for name, _ in of_project)


@pytest.mark.long
def test_rows_charts_and_exports_agree_with_a_plain_model(tiny, monkeypatch):
    monkeypatch.setattr(Project, "model", tiny)
    # Shrinking a failure takes minutes, and its 25 steps can be read as they are.
    quick = settings(max_examples=15, stateful_step_count=25, phases=[Phase.generate])
    run_state_machine_as_test(Project, settings=quick)
