"""A project's links, and those who have come in by them. Functions block."""

import hashlib
import secrets
from dataclasses import dataclass

from seqgpt_webui.errors import NotFoundError
from seqgpt_webui.store.project import Member, Project, ProjectState, Role
from seqgpt_webui.workspace import messages
from seqgpt_webui.workspace.status import LinkStatus
from seqgpt_webui.workspace.visitors import Visitor


@dataclass(frozen=True)
class NewLink:
    id: int
    role: Role
    # Shown this once. In a browser the link is `/#join=PROJECT.SECRET`.
    secret: str


def add_link(visitor: Visitor, project: Project, role: Role) -> NewLink:
    visitor.require_owner(project)
    secret = secrets.token_urlsafe(24)
    with project.changing() as changing:
        return NewLink(changing.add_link(_digest(secret), role), role, secret)


def join(visitor: Visitor, project: Project | None, secret: str) -> Project:
    if project is None:
        raise NotFoundError(messages.BAD_LINK())
    with project.changing() as changing:
        links = changing.before.links
        link = next((x for x in links if secrets.compare_digest(x.digest, _digest(secret))), None)
        if link is None:
            raise NotFoundError(messages.BAD_LINK())
        if visitor.id != changing.before.settings.owner:
            changing.add_member(Member(visitor.id, visitor.name, link.role, link.id))
    return project


def show_name(visitor: Visitor, project: Project) -> None:
    """In the list of members, which has the name that they came in with."""
    if any(member.visitor == visitor.id for member in project.state.members):
        with project.changing() as changing:
            changing.rename_member(visitor.id, visitor.name)


def revoke(visitor: Visitor, project: Project, link_id: int | None) -> None:
    """One link, or with None all. Those who came in by it are out, but for whoever revokes it."""
    visitor.require_owner(project)
    with project.changing() as changing:
        state = changing.before
        known = [link.id for link in state.links]
        if link_id is not None and link_id not in known:
            raise NotFoundError(messages.NO_SUCH_LINK())
        for number in known if link_id is None else [link_id]:
            changing.remove_link(number)
        roles = {m.link_id: m.role for m in state.members if m.visitor == visitor.id}
        if "owner" in (roles.values() if link_id is None else [roles.get(link_id)]):
            # A link with no secret, so that the other owners see them and can put them out.
            changing.add_member(
                Member(visitor.id, visitor.name, "owner", changing.add_link("", "owner"))
            )


def links_of(state: ProjectState) -> list[LinkStatus]:
    return [
        LinkStatus(
            link.id,
            link.role,
            link.made_at,
            [member.name for member in state.members if member.link_id == link.id],
        )
        for link in state.links
    ]


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
