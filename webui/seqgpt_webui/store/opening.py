"""Opening a job that any release may have stored."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from seqgpt_webui.store import schema
from seqgpt_webui.store.job import Job, read_header
from seqgpt_webui.store.migrations.job import upgrade_to_3, upgrade_to_5
from seqgpt_webui.store.migrations.job_into_project import upgrade_to_4
from seqgpt_webui.store.progress import Progress
from seqgpt_webui.store.project import Project
from seqgpt_webui.store.spec import Spec


def open_job(
    folder: Path,
    projects: Path,
    open_project: Callable[[Path], Project] = Project,
    unnamed: Path | None = None,
) -> Job:
    """Its project is in `projects`, or else is the one at `unnamed`."""
    unnamed = unnamed or projects / hashlib.sha256(f"job {folder.name}".encode()).hexdigest()[:16]
    version = upgrade_to_3(folder / schema.JOB_FILE)
    if version < 4:
        upgrade_to_4(folder, projects, unnamed)
    if version < 5:
        upgrade_to_5(folder / schema.JOB_FILE)
    project_id = read_header(folder)[0].project
    return Job(
        folder, open_project(unnamed if project_id == unnamed.name else projects / project_id)
    )


def peek_at_job(folder: Path) -> tuple[Spec, Progress]:
    """Without its project."""
    upgrade_to_3(folder / schema.JOB_FILE)
    return read_header(folder)
