"""Routes for what has been deleted and can still be restored."""

from fastapi import APIRouter

from seqgpt_webui.api.dependencies import TheVisitor
from seqgpt_webui.api.errors import documented
from seqgpt_webui.services import Services
from seqgpt_webui.workspace.trash import Deleted


def deleted_routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/v1/deleted", tags=["Deleted"], responses=documented(404, 422, 507))

    @router.get("")
    async def list_deleted(visitor: TheVisitor) -> dict[str, list[Deleted]]:
        """The caller's jobs and projects, the latest first."""
        return {"deleted": services.trash.of(visitor)}

    @router.post("/{deleted_id}/restore", status_code=204)
    async def restore(deleted_id: str, visitor: TheVisitor) -> None:
        """A job or a project, under the id that it had."""
        await services.trash.restore(visitor, deleted_id)

    @router.delete("/{deleted_id}", status_code=204)
    async def remove(deleted_id: str, visitor: TheVisitor) -> None:
        """For good, without waiting for the 7 days to pass."""
        await services.trash.remove(visitor, deleted_id)

    return router
