"""Failures that only the web layer knows."""

from seqgpt.errors import SeqGPTError


class UnauthorizedError(SeqGPTError):
    type = "unauthorized"


class ForbiddenError(SeqGPTError):
    type = "forbidden"


class NotFoundError(SeqGPTError):
    type = "not_found"


class ConflictError(SeqGPTError):
    """The request is sound, but not in the present state."""

    type = "conflict"
