"""The report stays true where files, questions or answers are uneven."""

import openpyxl

from seqgpt import Classification, Codebook
from seqgpt_webui.findings.report.blocks import Bullets
from seqgpt_webui.findings.report.composing import compose
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.repeats import find_repeats
from seqgpt_webui.store.results import store_answers
from tests.support.store import labelled
from tests.support.tables import download


def choices(**labels):
    questions = [{"name": name, "kind": "choice", "labels": some} for name, some in labels.items()]
    return Codebook.from_data({"questions": questions})


def chosen(**labels):
    return Answers({name: Classification(label=x, labels=[x]) for name, x in labels.items()})


def answered(make, cells, answers, *, word="text", **form):
    """A row for each of the cells, which are the column `x`."""
    rows = (f"{cell},{word} {number}" for number, cell in enumerate(cells))
    job = make("\n".join(["x,text", *rows]), column="text", **form)
    store_answers(job, answers, "m", "m")
    return job


def of_project(*jobs):
    return Scope.of_project(jobs[0].project, jobs, find_repeats(jobs))


def main_findings(scope):
    return next(b.items for b in compose(scope, "en").blocks if isinstance(b, Bullets))


def test_a_group_that_every_row_has_leaves_its_labels_means_in_the_workbook(make):
    codebook = choices(label={"a": {"group": "all"}, "b": {"group": "all"}})
    job = answered(make, [1, 5] * 50, [labelled("a"), labelled("b")] * 50, codebook=codebook)
    summary = openpyxl.load_workbook(download(job, "xlsx")).worksheets[-1]
    assert ("b", 50, 5) in [line[:3] for line in summary.values]
