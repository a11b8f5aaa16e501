"""All of a project as one zip, without its members and links. Functions are for a child process.

    archive.json            the version, the exported project, who gave each answer, and the jobs
    jobs/N/source           the file of the Nth job
    jobs/N/answers.jsonl    for each text, its first row and the model's and the learner's answers

Labels go by their names. No database is in it, so nothing that is uploaded is ever opened as one.
"""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self
from zipfile import ZIP_DEFLATED, ZipFile

from pydantic import BaseModel, ValidationError, model_validator

from seqgpt.codebook.answers import Answer, Extraction, RecordList
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Question, Records, Values
from seqgpt.errors import InvalidInputError, SeqGPTError, first_line
from seqgpt.wording.phrase import WITH_CODES
from seqgpt_webui.store.answer_json import ByQuestion
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.database import writing
from seqgpt_webui.store.examples import Signature, changing_examples, reading_examples
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.progress import Progress
from seqgpt_webui.store.project import Project, ProjectState
from seqgpt_webui.store.restoring import restore_job, sample_order
from seqgpt_webui.store.rows import Rows
from seqgpt_webui.store.spec import Spec, plain_name
from seqgpt_webui.workspace import messages
from seqgpt_webui.workspace.exchange import ProjectData, first_problem
from seqgpt_webui.workspace.visitors import Visitor

FORMAT_VERSION = 1
_CONTENTS = "archive.json"
_LATEST_TIME = 2**33


class _JobData(BaseModel):
    id: str
    spec: Spec
    progress: Progress
    # For each question, today's name of each label that the spec has.
    labels: dict[str, dict[str, str]]
    # Rows in their random order.
    sample: list[int]

    @model_validator(mode="after")
    def _is_in_range(self) -> Self:
        columns = range(len(self.spec.layout.columns))
        if self.spec.column not in columns or (self.spec.known_column or 0) not in columns:
            raise ValueError("a column is not in its file")
        if not 0 < self.progress.created_at < _LATEST_TIME:
            raise ValueError("created_at is no time")
        return self


class _Contents(BaseModel):
    version: int = FORMAT_VERSION
    project: ProjectData
    # For each of its examples.
    signatures: list[dict[str, Signature]]
    jobs: list[_JobData]


class _Line(BaseModel):
    row: int
    key: str
    model: ByQuestion
    learned: ByQuestion


def write_archive(project: Project, jobs: Sequence[Job], target: Path) -> None:
    with reading_examples(project) as stored:
        state, examples = stored.state, stored.all()
    data, every_rows = ProjectData.of(state, examples), [Rows(job, state) for job in jobs]
    for name, labels in _retired_of_jobs(state, every_rows):
        data.retired[name] = sorted({*data.retired.get(name, ()), *labels})
    signatures = [example.signatures for example in examples]
    contents = _Contents(project=data, signatures=signatures, jobs=[*map(_job_data, every_rows)])
    with writing(), ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_CONTENTS, contents.model_dump_json(context=WITH_CODES))
        for number, rows in enumerate(every_rows, 1):
            archive.write(rows.job.table.path, f"jobs/{number}/source")
            with archive.open(f"jobs/{number}/answers.jsonl", "w", force_zip64=True) as file:
                for row in rows.every_text():
                    model, learned = row.stored_of_model, row.answers.learned
                    line = _Line(row=row.number, key=row.key.hex(), model=model, learned=learned)
                    file.write(line.model_dump_json(context=WITH_CODES).encode() + b"\n")


def unpacked_bytes(path: Path) -> int:
    with _as_refusal(), ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())


def job_prefix(project_folder: Path) -> str:
    """How the ids of its imported jobs begin, so that all can be removed if the import fails."""
    return project_folder.name[:10]


def read_archive(path: Path, folder: Path, jobs_folder: Path, visitor: Visitor) -> Project:
    """The project is left as a draft. A job that was running comes back paused."""
    with _as_refusal(), ZipFile(path) as archive:
        stored = archive.read(_CONTENTS)
        if (version := json.loads(stored)["version"]) != FORMAT_VERSION:
            raise InvalidInputError(messages.NEWER_ARCHIVE(version=str(version)[:20]))
        contents = _Contents.model_validate_json(stored)
        project = contents.project.create_draft(folder, visitor.id)
        new_ids = {job.id: f"{job_prefix(folder)}{n:06x}" for n, job in enumerate(contents.jobs)}
        _add_examples(project, contents, new_ids)
        for number, job in enumerate(contents.jobs, 1):
            _add_job(archive, number, job, jobs_folder / new_ids[job.id], project)
    return project


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        with writing():
            yield
    except (SeqGPTError, MemoryError):
        raise
    except ValidationError as error:
        raise InvalidInputError(messages.NOT_AN_ARCHIVE(cause=first_problem(error))) from None
    except Exception as error:  # a file that is not ours can fail in any way
        raise InvalidInputError(messages.NOT_AN_ARCHIVE(cause=first_line(error)[:200])) from None


def _retired_of_jobs(
    state: ProjectState, every_rows: Sequence[Rows]
) -> Iterator[tuple[str, set[str]]]:
    """The labels that have left the codebook, for each choice that a job has."""
    in_use = {q.name: q.outcomes for q in state.settings.codebook.of_kind(Choice)}
    for name in {q.name for rows in every_rows for q in rows.codebook.of_kind(Choice)}:
        if labels := set(state.labels.names(name)).difference(in_use.get(name, ())):
            yield name, labels


def _job_data(rows: Rows) -> _JobData:
    job = rows.job
    labels: dict[str, dict[str, str]] = {}
    for (question, asked), label_id in job.label_ids.items():
        labels.setdefault(question, {})[asked] = rows.labels.name_of(label_id)
    progress = replace(job.progress, owner="")
    return _JobData(
        id=job.id, spec=job.spec, progress=progress, labels=labels, sample=sample_order(job)
    )


def _add_examples(project: Project, contents: _Contents, new_ids: dict[str, str]) -> None:
    found = contents.project.validated_examples(project.state)
    with changing_examples(project) as examples:
        for example, signatures in zip(found, contents.signatures, strict=True):
            moved = {q: replace(by, job=new_ids.get(by.job, "")) for q, by in signatures.items()}
            examples.add(replace(example, signatures=moved))
        examples.check_room()


def _add_job(archive: ZipFile, number: int, data: _JobData, folder: Path, project: Project) -> None:
    codebook = Codebook.from_data(data.spec.codebook.to_data())
    spec = replace(data.spec, file_name=plain_name(data.spec.file_name), codebook=codebook)
    label_ids = {
        (question.name, asked): project.state.labels.id_of(
            question.name, data.labels[question.name][asked]
        )
        for question in codebook.of_kind(Choice)
        for asked in question.outcomes
    }
    with TemporaryDirectory() as scratch:
        source = Path(scratch) / "source"
        with archive.open(f"jobs/{number}/source") as packed, source.open("wb") as copy:
            shutil.copyfileobj(packed, copy)
        job = Job.create(folder, source, spec, project, project.settings.owner, label_ids)
    with archive.open(f"jobs/{number}/answers.jsonl") as file:
        lines = (_Line.model_validate_json(line) for line in file)
        answered = ((x.row, bytes.fromhex(x.key), _answers_in(x, codebook)) for x in lines)
        restore_job(job, data.progress, answered, data.sample)


def _answers_in(line: _Line, codebook: Codebook) -> Answers:
    questions = {question.name: question for question in codebook.questions}
    for name, answer in (*line.model.items(), *line.learned.items()):
        if not _is_answer_to(questions[name], answer):
            raise ValueError(f"row {line.row}, {name}")
    return Answers(line.model, line.learned)


def _is_answer_to(question: Question, answer: Answer) -> bool:
    if not isinstance(answer, question.answer_type) or answer.source == "person":
        return False
    if isinstance(question, Values | Records) and isinstance(answer, Extraction | RecordList):
        return all(span.field in question.fields for span in answer.spans)
    return True
