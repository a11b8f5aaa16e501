"""A page of rows from one job or several, or of a project's examples."""

from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from seqgpt.codebook.questions import Choice
from seqgpt_webui.files.csv_writer import write_csv
from seqgpt_webui.jobs.answers import Answers, checked_questions
from seqgpt_webui.jobs.columns import columns_of
from seqgpt_webui.jobs.export import export_rows
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.revisions import Row
from seqgpt_webui.jobs.rows import View, matching, read_rows
from seqgpt_webui.projects.examples import Example
from seqgpt_webui.projects.project import Project
from seqgpt_webui.projects.scope import Scope
from seqgpt_webui.projects.themes import READ_CHARS

# Counting every match of a million rows would take longer than finding the page.
MAX_COUNTED = 10_000


@dataclass(frozen=True)
class Found:
    rows: list[tuple[Job, Row]]
    count: int
    # Whether there are more than were counted.
    has_more: bool


def browse(scope: Scope, view: View, offset: int, limit: int) -> Found:
    counted = max(MAX_COUNTED, offset + limit)
    matches = ordered = _matches(scope, replace(view, order="row"), counted + 1)
    if view.order != "row":
        # Few matches are all at hand. Of many, the page's are soon met in order of confidence.
        is_falling = view.order == "surest"
        if len(matches) > counted:
            ordered = _matches(scope, view, offset + limit)
        elif is_falling:
            ordered = matches[::-1]  # so that ties fall as the index has them
        ordered = sorted(ordered, key=lambda match: match[2], reverse=is_falling)
    rows = []
    for job, own in groupby(ordered[offset : offset + limit], lambda match: match[0]):
        numbers = [number for _, number, _ in own]
        read = read_rows(job, numbers)
        rows += [(job, Row(number, *read[number])) for number in numbers]
    return Found(rows, min(len(matches), counted), len(matches) > counted)


def write_matches(scope: Scope, view: View, target: Path) -> None:
    """All of them, in the order of their files."""
    matches = _matches(scope, replace(view, order="row"), -1)
    chosen = ((job, [number for own, number, _ in matches if own is job]) for job in scope.jobs)
    export_rows([(job, numbers) for job, numbers in chosen if numbers], target)


def matching_texts(scope: Scope, view: View) -> list[str]:
    """The distinct ones among the first that are counted."""
    found = browse(scope, view, 0, MAX_COUNTED)
    return list(dict.fromkeys(row.text[:READ_CHARS] for _, row in found.rows))


def matching_examples(project: Project, view: View) -> dict[int, Example]:
    """By their ids, the newest first. Of the view, the search and the answer apply."""

    def has_label(example: Example) -> bool:
        given = example.answers.get(view.question)
        return bool(given and view.label in (given.labels or [""]))

    search = view.search.casefold()
    return {
        number: example
        for number, example in reversed(project.examples().items())
        if search in example.text.casefold() and (view.label is None or has_label(example))
    }


def write_examples(project: Project, view: View, target: Path) -> None:
    """As a file of known answers."""
    questions = checked_questions(project.about.codebook)

    def columns(example: Example) -> dict[str, object]:
        answers = Answers(person=dict(example.answers))
        own = (columns_of(q, answers)[: 1 if isinstance(q, Choice) else None] for q in questions)
        return {name: cell for each in own for name, _, cell in each}

    examples = matching_examples(project, view).values()
    rows = [[example.text, *columns(example).values()] for example in examples]
    write_csv(target, [["text", *columns(Example("", {}))], *rows])


def _matches(scope: Scope, view: View, count: int) -> list[tuple[Job, int, float]]:
    found: list[tuple[Job, int, float]] = []
    for job in reversed(scope.jobs):
        labels = [view.label]
        if scope.project and view.label:  # under the names that it had in this job
            had = (
                x
                for q in job.codebook.of_kind(Choice)
                if q.name == view.question
                for x in q.outcomes
            )
            labels = [x for x in had if scope.today(job, view.question, x) == view.label]
        for label in labels if view.job in ("", job.id) else ():
            found += [(job, *own) for own in matching(job, replace(view, label=label), count)]
    return list(dict.fromkeys(found))
