"""Typed messages over a Unix socket: a length, then JSON. One connection carries one call.

Closing the connection withdraws the call, so a caller who left costs nothing more.
"""

import asyncio
import json
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from seqgpt import errors
from seqgpt.engine.request import Reply, Request, Timing
from seqgpt.engine.status import Baseline, EncoderState, Load, ModelInfo, Replicas
from seqgpt.wording import messages
from seqgpt.wording.phrase import WITH_CODES, Said

WorkerState = Literal["loading", "ready", "failed", "stopped"]

_LENGTH_BYTES = 4


@dataclass(frozen=True)
class Infer:
    id: str
    request: Request
    timeout_s: float | None
    # When its caller began to wait, on the monotonic clock, which all processes here share.
    arrived_s: float
    call: Literal["infer"] = "infer"


@dataclass(frozen=True)
class GetStatus:
    # Also send the records of the requests that ended after this time.
    records_after: float | None = None
    call: Literal["status"] = "status"


@dataclass(frozen=True)
class Drain:
    """Refuse new requests, and answer when those under way are done or the time is up."""

    timeout_s: float
    call: Literal["drain"] = "drain"


@dataclass(frozen=True)
class Roll:
    """Restart the replicas one after another, if there are any and none is missing."""

    call: Literal["roll"] = "roll"


@dataclass(frozen=True)
class Record:
    """What is kept of a request for diagnostics. It never holds a text, a label or an answer."""

    id: str
    ended_at: float
    kind: str
    origin: str
    texts: int
    chars: int
    # "ok", "running", "left" when the caller did not wait, or the type of the error.
    outcome: str
    timing_ms: Timing | None = None
    prompt_tokens: int = 0
    hit_token_limit: bool = False


@dataclass(frozen=True)
class Status:
    state: WorkerState
    detail: Said = ""
    pid: int | None = None
    model: ModelInfo | None = None
    load: Load | None = None
    baseline: Baseline | None = None
    replicas: Replicas | None = None
    # None with `--encoder none`, and where it is not known.
    encoder: EncoderState | None = None
    # The click that has been under way for longest, with its time so far as the total.
    oldest: Record | None = None
    records: list[Record] = field(default_factory=list)


def is_remote_outage(detail: str) -> bool:
    """Whether a status's `detail` names a failure that ends when the remote engine is back."""
    phrases = (
        messages.REMOTE_DOWN,
        messages.REMOTE_BUSY,
        messages.REMOTE_CHANGED,
        messages.NOT_ITS_MODEL,
    )
    return any(phrase.matches(detail) for phrase in phrases)


@dataclass(frozen=True)
class Failure:
    type: str
    message: Said

    def as_error(self) -> errors.SeqGPTError:
        return errors.by_type(self.type)(self.message)


@dataclass(frozen=True)
class Response:
    """Exactly one of these is set."""

    reply: Reply | None = None
    status: Status | None = None
    failure: Failure | None = None


Call = Infer | GetStatus | Drain | Roll

_CALLS: TypeAdapter[Call] = TypeAdapter(Annotated[Call, Field(discriminator="call")])
_RESPONSES = TypeAdapter(Response)


def encode(message: Call | Response) -> bytes:
    # The standard encoder, because pydantic's refuses the unpaired surrogate that one text of a
    # list may hold.
    data = (
        _RESPONSES.dump_python(message, context=WITH_CODES)
        if isinstance(message, Response)
        else message
    )
    body = json.dumps(data, default=vars).encode()
    return len(body).to_bytes(_LENGTH_BYTES) + body


async def read_call(reader: asyncio.StreamReader) -> Call:
    return _CALLS.validate_python(await _read(reader))


async def read_response(reader: asyncio.StreamReader) -> Response:
    return _RESPONSES.validate_python(await _read(reader))


async def _read(reader: asyncio.StreamReader) -> Any:
    size = int.from_bytes(await reader.readexactly(_LENGTH_BYTES))
    return json.loads(await reader.readexactly(size))
