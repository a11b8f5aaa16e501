"""A job or a project of the service, for a command, whether or not the service is running."""

from pathlib import Path

from seqgpt.errors import InvalidInputError
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.store.folders import card_of, deleted_at, folders_in
from seqgpt_webui.store.opening import open_job
from seqgpt_webui.store.project import Project
from seqgpt_webui.store.repeats import find_repeats


def stored_scope(home: Path, wanted_id: str) -> Scope:
    projects, jobs = home / "projects", home / "jobs"
    if wanted_id.isalnum() and _is_there(jobs / wanted_id):
        job = open_job(jobs / wanted_id, projects)
        if _is_there(job.project.folder):
            return Scope.of_job(job)
    if not (wanted_id.isalnum() and _is_there(projects / wanted_id)):
        raise InvalidInputError(f"{wanted_id} is neither a job nor a project in {home}.")
    project = Project(projects / wanted_id)
    folders = (f for f in folders_in(jobs) if _is_there(f) and card_of(f).project == wanted_id)
    opened = (open_job(folder, projects, lambda _: project) for folder in folders)
    begun = sorted(
        (job for job in opened if job.progress.rows_done), key=lambda job: job.progress.created_at
    )
    return Scope.of_project(project, begun, find_repeats(begun) if begun else [])


def _is_there(folder: Path) -> bool:
    return folder.exists() and deleted_at(folder) is None
