"""Each project's teacher, which keeps its lesson for as long as the web process runs."""

from seqgpt_webui.jobs.runner import Answerer
from seqgpt_webui.learning.teacher import Teacher
from seqgpt_webui.store.project import Project


class Teachers:
    def __init__(self, answerer: Answerer) -> None:
        self._answerer = answerer
        self._by_project: dict[str, Teacher] = {}

    def of(self, project: Project) -> Teacher:
        return self._by_project.setdefault(project.id, Teacher(project, self._answerer))

    def forget(self, project_id: str) -> None:
        self._by_project.pop(project_id, None)
