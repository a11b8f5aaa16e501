"""The one place where errors become HTTP statuses, all with one shape of body."""

import json
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import compile_path

from seqgpt.errors import InvalidInputError, SeqGPTError
from seqgpt_webui import outcomes

_STATUSES = {
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "conflict": 409,
    "too_large": 413,
    "invalid_request": 422,
    "queue_full": 429,
    "not_ready": 503,
    "load_failed": 503,
    "service_error": 503,
    "deadline_exceeded": 504,
    "disk_full": 507,
}
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "2"},
    503: {"Retry-After": "5"},
}
_CALLER_LEFT = 499


class ErrorDetail(BaseModel):
    type: str
    message: str


class ErrorBody(BaseModel):
    error: ErrorDetail


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """Error responses for the OpenAPI description."""
    return {code: {"model": ErrorBody, "description": HTTPStatus(code).phrase} for code in statuses}


def error_response(error: SeqGPTError) -> Response:
    outcomes.note(error)
    status = _STATUSES.get(error.type, 500)
    return _response(status, error.type, str(error), _HEADERS.get(status, {}))


def install_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(SeqGPTError)
    async def ours(_: Request, error: SeqGPTError) -> Response:
        return error_response(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        return error_response(InvalidInputError(_describe(error.errors()[0])))

    @app.exception_handler(HTTPException)
    async def other(_: Request, error: HTTPException) -> Response:
        # FastAPI wraps whatever goes wrong while it reads a body.
        if isinstance(error.__cause__, SeqGPTError):
            return error_response(error.__cause__)
        if error.status_code == HTTPStatus.BAD_REQUEST:
            return error_response(InvalidInputError(f"The body cannot be read: {error.detail}"))
        name = HTTPStatus(error.status_code).name.lower()
        return _response(error.status_code, name, error.detail, dict(error.headers or {}))

    @app.exception_handler(ClientDisconnect)
    async def left(_: Request, __: ClientDisconnect) -> Response:
        return Response(status_code=_CALLER_LEFT)

    @app.exception_handler(Exception)
    async def unexpected(_: Request, __: Exception) -> Response:
        return error_response(SeqGPTError("Something went wrong. See: seqgpt logs seqgpt-web"))


def refuse_unknown_routes(app: FastAPI) -> None:
    """Call after the API's routes. The pages, which take all the rest, would answer otherwise."""

    async def refuse(request: Request) -> Response:
        path = f"/v1/{request.path_params['rest']}"
        if any(compile_path(known)[0].match(path) for known in app.openapi()["paths"]):
            raise HTTPException(405, f"This route takes no {request.method}. See /openapi.json.")
        raise HTTPException(404, "There is no such route. See /openapi.json.")

    methods = ["GET", "POST", "PUT", "PATCH", "DELETE"]
    app.add_route("/v1/{rest:path}", refuse, methods, include_in_schema=False)


def _describe(problem: dict[str, Any]) -> str:
    if problem["type"] == "json_invalid":
        return f"The body is not valid JSON: {problem['ctx']['error']}."
    if tuple(problem["loc"]) == ("body",) and problem["type"] != "value_error":
        return "The body must be a JSON object, sent with Content-Type: application/json."
    if "UploadFile" in problem["msg"]:
        return "file must be an uploaded file. With curl, write -F file=@NAME."
    where = ".".join(str(part) for part in problem["loc"][1:])[:80]
    reason = problem["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{where}: {reason}." if where else f"{reason}."


def _response(status: int, kind: str, message: str, headers: dict[str, str]) -> Response:
    text = json.dumps({"error": {"type": kind, "message": message}}, ensure_ascii=False)
    return Response(text.encode(errors="replace"), status, headers, "application/json")
