"""Who is calling, and what they may do in a project."""

import hashlib
from dataclasses import dataclass

from seqgpt_webui.errors import ForbiddenError
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.project import Project, Role
from seqgpt_webui.workspace import messages

_CODE_CHARS = 8
MAX_CHOSEN_CHARS = 40


@dataclass(frozen=True)
class Visitor:
    """There are no accounts. An admin is an owner of every project."""

    # A digest, which is all that is stored of a key.
    id: str
    # What their answers are signed with.
    name: str
    # Empty for one whom a proxy names.
    key: str = ""
    is_admin: bool = False

    @classmethod
    def with_key(cls, key: str, chosen_name: str = "") -> "Visitor":
        """Anybody can choose any name, so the start of their code stays beside it."""
        digest = hashlib.sha256(key.encode(errors="replace")).hexdigest()
        chosen = "".join(filter(str.isprintable, chosen_name)).strip()[:MAX_CHOSEN_CHARS]
        return cls(digest, f"{chosen} ({digest[:4]})" if chosen else digest[:_CODE_CHARS], key)

    @property
    def chosen_name(self) -> str:
        return self.name.rpartition(" (")[0] if self.key else self.name

    @classmethod
    def named(cls, name: str) -> "Visitor":
        """No text encodes to the byte 0xFF, so no key can be made to stand for a name."""
        return cls(hashlib.sha256(b"\xff" + name.encode(errors="replace")).hexdigest(), name[:80])

    def role_in(self, project: Project) -> Role | None:
        state = project.state
        if self.is_admin or self.id == state.settings.owner:
            return "owner"
        roles = {member.role for member in state.members if member.visitor == self.id}
        return "owner" if "owner" in roles else next(iter(roles), None)

    def owns(self, project: Project) -> bool:
        return self.role_in(project) == "owner"

    def may_change(self, job: Job) -> bool:
        """To pause, cancel or delete it. A reviewer may do so with their own."""
        role = self.role_in(job.project)
        return role == "owner" or (role == "reviewer" and job.progress.owner == self.id)

    def require_owner(self, project: Project) -> None:
        if not self.owns(project):
            raise ForbiddenError(messages.OWNERS_ONLY())
