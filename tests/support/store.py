"""Jobs and projects, made and read in this process."""

import secrets

from seqgpt import Classification, Codebook
from seqgpt_webui.files.formats import Reading
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.examples import reading_examples
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.opening import open_job
from seqgpt_webui.store.project import Project, ProjectSettings
from seqgpt_webui.store.rows import Rows
from seqgpt_webui.store.spec import FileChoices, Spec
from seqgpt_webui.workspace.visitors import Visitor

OWNER, COLLEAGUE = Visitor.with_key("owner"), Visitor.with_key("colleague")


def spec_of(source, name, **form):
    """From the keys of a job's form."""
    choices = FileChoices(
        Reading.from_form(form), form.get("known_column"), form.get("language", "en")
    )
    return Spec.resolve(source, name, Codebook.from_form(form), choices)


def new_project(home, codebook, name="", owner=OWNER):
    folder = home / "projects" / secrets.token_hex(8)
    return Project.create(folder, ProjectSettings(name, codebook, owner.id))


def new_job(home, source, name, project=None, owner=OWNER, **form):
    if project:
        form["codebook"] = project.settings.codebook
    spec = spec_of(source, name, **form)
    project = project or new_project(home, spec.codebook, owner=owner)
    return Job.create(home / "jobs" / secrets.token_hex(8), source, spec, project, owner.id)


def reopened(job):
    return open_job(job.folder, job.project.folder.parent)


def labelled(*labels, **scores):
    """As the model's answer to the question `label`."""
    return Answers({"label": Classification(label=labels[0], labels=list(labels), scores=scores)})


def answers_of(job):
    return list(Rows(job).every_answer())


def failed_rows(job):
    return Index(job).count_failed_rows()


def examples_of(project):
    with reading_examples(project) as examples:
        return examples.all()
