"""Every failure that a caller can meet. `type` is the name that the HTTP API reports."""

import re
import traceback

_URL = re.compile(r"\b(\w+://)(?:[^/\s]*@)?([^/?\s'\"]*)[^\s'\"]*")


class SeqGPTError(Exception):
    """A failure whose message names the cause and what to do."""

    type = "internal_error"

    @property
    def message(self) -> str:
        """With its code, which `str` would lose."""
        return self.args[0] if self.args and isinstance(self.args[0], str) else str(self)


class InvalidInputError(SeqGPTError, ValueError):
    """The request can never succeed as it is."""

    type = "invalid_request"


class TooLargeError(InvalidInputError):
    """The request is past a stated limit."""

    type = "too_large"


class UnreadableError(InvalidInputError):
    """The model's tokenizer does not know the script of a text or a label."""


class QueueFullError(SeqGPTError):
    """Too many requests are waiting; the same one may succeed shortly."""

    type = "queue_full"


class NotReadyError(SeqGPTError):
    """The model is loading, restarting, stopped or failed."""

    type = "not_ready"


class DeadlineError(SeqGPTError):
    """The answer did not come in the time allowed."""

    type = "deadline_exceeded"


class ModelFailedError(SeqGPTError):
    """The model failed on input that has no known fault. Another try may succeed."""

    type = "model_failed"


class BreakdownError(ModelFailedError):
    """The model cannot answer again in this process."""


class LoadError(SeqGPTError):
    """The model could not be found, downloaded or read."""

    type = "load_failed"


def by_type(name: str) -> type[SeqGPTError]:
    """For an error that comes from another process."""
    kinds = (kind for kind in globals().values() if isinstance(kind, type))
    return next((kind for kind in kinds if vars(kind).get("type") == name), SeqGPTError)


def first_line(error: BaseException) -> str:
    """Another library's error, short enough to quote inside one of our sentences.

    Visitors read those, so an address loses its password and its path, which can hold a token.
    """
    lines = _URL.sub(r"\1\2", str(error)).strip().splitlines()
    return lines[0][:200].rstrip(".") if lines else type(error).__name__


class ElsewhereError(RuntimeError):
    """An unforeseen error of another process. Its arguments: its traceback, and `unquoting` it."""

    def __str__(self) -> str:
        return str(self.args[0])


def unquoting(error: BaseException) -> str:
    """What went wrong and where, with no user's text, which an unforeseen message may quote."""
    name = type(error).__name__
    if isinstance(error, ElsewhereError):
        return str(error.args[1])
    if isinstance(error, SeqGPTError):
        return name if error.type in ("internal_error", "model_failed") else error.message
    if isinstance(error, OSError) and error.strerror:
        name = f"{name}: {error.strerror}"
    elif isinstance(error, ImportError) or hasattr(error, "sqlite_errorcode"):
        name = f"{name}: {error}"
    ours = [
        f"{module}:{line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if (module := frame.f_globals.get("__name__", "")).startswith("seqgpt")
    ]
    return f"{name} ({ours[-1]})" if ours else name
