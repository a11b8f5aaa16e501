"""The job of a `seqgpt run`, which lies in `runs` until it is done, for the command to go on with.

Unless it is of one of the service's projects, its project lies beside it.
"""

import fcntl
import filecmp
import hashlib
import json
import secrets
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path

from seqgpt.codebook.book import Codebook
from seqgpt.engine.status import ModelInfo
from seqgpt.errors import InvalidInputError
from seqgpt_webui.errors import ConflictError
from seqgpt_webui.files.formats import GUESS, Reading
from seqgpt_webui.learning.lesson import MIN_EXAMPLES
from seqgpt_webui.learning.teacher import can_learn_fields
from seqgpt_webui.store.folders import deleted_at, folders_in, remove_folder
from seqgpt_webui.store.job import SOURCE, Job
from seqgpt_webui.store.keys import digest_of_file
from seqgpt_webui.store.opening import open_job, peek_at_job
from seqgpt_webui.store.project import Project, ProjectSettings
from seqgpt_webui.store.results import begin_retry
from seqgpt_webui.store.spec import Spec
from seqgpt_webui.workspace.exchange import ProjectData, import_project
from seqgpt_webui.workspace.same_run import is_same_run
from seqgpt_webui.workspace.visitors import Visitor


class Run:
    def __init__(self, home: Path, project: str) -> None:
        """`project` is one's id, the path of an exported one, or empty."""
        self._home, self._runs = home, home / "runs"
        self._exported = Path(project) if project and Path(project).exists() else None
        # The service's project, in which the job will stay.
        self.kept_in: Project | None = None
        # The questions that the project gives.
        self.codebook: Codebook | None = None
        self._owner = ""
        if self._exported:
            self.codebook = ProjectData.load(self._exported).validated_codebook()
            self._owner = digest_of_file(self._exported).hex()  # other examples, another run
        elif project:
            folder = home / "projects" / project
            if not (project.isalnum() and folder.exists()) or deleted_at(folder) is not None:
                raise InvalidInputError(f"{project} is neither a file nor a project in {home}.")
            self.kept_in = Project(folder)
            self.codebook, self._owner = self.kept_in.settings.codebook, self.kept_in.settings.owner

    def can_learn(self, questions: Collection[str]) -> bool:
        """Whether its project has enough examples for these questions' fields."""
        if self._exported:
            data = ProjectData.load(self._exported)
            counts = Counter(name for example in data.examples for name in example.answers)
            return data.learns and all(counts[name] >= MIN_EXAMPLES for name in questions)
        return bool(
            self.kept_in
            and can_learn_fields(self.kept_in, self.kept_in.settings.codebook, questions)
        )

    @contextmanager
    def job(self, file: Path, spec: Spec, model: ModelInfo, said: Reading = GUESS) -> Iterator[Job]:
        """The one that the same command left unfinished or with failed rows, or else a new one."""
        self._runs.mkdir(exist_ok=True)
        folder = self._folder_for(file, spec, model, said)
        with (lock_path := folder.with_suffix(".lock")).open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise ConflictError("The same command is already running on this file.") from None
            project = self.kept_in or self._project_beside(folder, spec)
            if folder.exists():
                job = open_job(folder, self._home / "projects", lambda _: project, _beside(folder))
            else:
                job = Job.create(folder, file, spec, project, self._owner)
            if job.progress.state == "done":
                begin_retry(job)
            yield job
            lock_path.unlink()

    def hand_over(self, job: Job) -> str:
        """To the service, which shows it in its project. Returns its id there."""
        (jobs := self._home / "jobs").mkdir(exist_ok=True)
        return job.folder.rename(jobs / secrets.token_hex(8)).name

    def remove(self, job: Job) -> None:
        remove_folder(job.folder)
        remove_folder(_beside(job.folder))

    def _folder_for(self, file: Path, spec: Spec, model: ModelInfo, said: Reading) -> Path:
        """By what it holds, since another release may have named it otherwise."""
        for folder in folders_in(self._runs):
            with suppress(Exception):  # a damaged one, or a project
                stored, progress = peek_at_job(folder)
                projects = [self.kept_in.id] if self.kept_in else ["", _beside(folder).name]
                if (
                    is_same_run(stored, spec, said)
                    and progress.owner == self._owner
                    and stored.project in projects
                    and progress.model_identity
                    and model.may_continue(progress.model_identity)
                    and filecmp.cmp(folder / SOURCE, file, shallow=False)
                ):
                    return folder
        project = self.kept_in.id if self.kept_in else ""
        about = json.dumps([asdict(spec), model.identity, self._owner, project]).encode()
        return self._runs / hashlib.sha256(digest_of_file(file) + about).hexdigest()[:24]

    def _project_beside(self, job_folder: Path, spec: Spec) -> Project:
        folder = _beside(job_folder)
        if job_folder.exists() and folder.exists() and deleted_at(folder) is None:
            project = Project(folder)
            if not self._exported:  # the labels' groups may have changed since
                with project.changing() as changing:
                    changing.set_settings(replace(project.settings, codebook=spec.codebook))
            return project
        remove_folder(folder)
        if self._exported:
            return import_project(self._exported, folder, Visitor(self._owner, ""))
        return Project.create(folder, ProjectSettings("", spec.codebook, self._owner))


def _beside(job_folder: Path) -> Path:
    return job_folder.with_name(f"{job_folder.name}-project")
