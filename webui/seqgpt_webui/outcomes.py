"""How each route of the web process fares: its errors, and the time that nothing accounts for."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from seqgpt.errors import SeqGPTError, unquoting
from seqgpt.wording.messages import ENCODER_OFF

# The other types are the caller's doing, or a state that the verdict names by itself.
_OUR_TYPES = ("internal_error", "model_failed", "load_failed", "deadline_exceeded", "disk_full")
_KEPT_FOR_A_ROUTE = 1_000


@dataclass(frozen=True)
class Outcome:
    route: str
    # When it ended. None while it is under way.
    at: float | None
    # Spent neither on the model, on listed work, nor on the caller's upload.
    idle_s: float
    error: str = ""


@dataclass(eq=False)
class Call:
    """A request that is under way."""

    # It is known only once the request has been routed.
    route: Callable[[], str]
    idle_s: float = 0.0
    error: str = ""
    # Its body was cancelled or refused halfway. Gradio answers that with a 500.
    is_cut_off: bool = False
    # While there are any, its time is accounted for.
    excuses: int = 0
    counted_s: float = field(default_factory=time.monotonic)

    def end(self) -> None:
        """Keeps its outcome, once."""
        if self in _under_way:
            _under_way.remove(self)
            error = "" if self.is_cut_off else self.error
            _keep(Outcome(self.route(), time.time(), self.idle_s, error))


_current: ContextVar[Call | None] = ContextVar("call", default=None)
_under_way: list[Call] = []
_ended: dict[str, deque[Outcome]] = {}


@contextmanager
def serving(route: Callable[[], str]) -> Iterator[Call]:
    _under_way.append(call := Call(route))
    token = _current.set(call)
    try:
        yield call
    except Exception as error:
        if call in _under_way:
            note(error)
        elif not call.error:  # after a good answer, as in tidying up
            note(error, chore=route())
        raise
    finally:
        _current.reset(token)
        call.end()


@contextmanager
def excused() -> Iterator[None]:
    """Around a wait that is measured elsewhere, or is none of ours."""
    call = _current.get() or Call(str)
    call.excuses += 1
    try:
        yield
    finally:
        call.excuses -= 1


def excuse_the_rest() -> None:
    if call := _current.get():
        call.excuses += 1


def count_time(*, is_excused: bool) -> None:
    """Called a few times a second."""
    now_s = time.monotonic()
    for call in _under_way:
        if not (is_excused or call.excuses):
            call.idle_s += now_s - call.counted_s
        call.counted_s = now_s


def note(error: BaseException, chore: str = "") -> None:
    """Of the present request, or else of that chore. One that is the caller's is passed over."""
    if isinstance(error, SeqGPTError) and not _is_ours(error):
        return
    if chore:
        _keep(Outcome(chore, time.time(), 0.0, unquoting(error)))
    elif call := _current.get():
        call.error = call.error or unquoting(error)


def recent() -> list[Outcome]:
    """Each route's in order, and then those under way. Any thread may ask."""
    ended = [outcome for of_route in list(_ended.values()) for outcome in list(of_route)]
    return ended + [Outcome(call.route(), None, call.idle_s) for call in list(_under_way)]


class ChoreFailures(logging.Handler):
    """What fails outside a request, such as a job or a sweep, is known by its log line."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and (error := record.exc_info[1]):
            note(error, chore=record.name.removeprefix("seqgpt_webui."))


def _is_ours(error: SeqGPTError) -> bool:
    """Refusing what the admin has switched off is no fault."""
    return error.type in _OUR_TYPES and not ENCODER_OFF.matches(error.message)


def _keep(outcome: Outcome) -> None:
    _ended.setdefault(outcome.route, deque(maxlen=_KEPT_FOR_A_ROUTE)).append(outcome)
