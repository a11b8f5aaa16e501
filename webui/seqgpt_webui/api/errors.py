"""The one place where errors become HTTP statuses and bodies."""

import json
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import compile_path
from starlette.types import Scope

from seqgpt.errors import InvalidInputError, SeqGPTError
from seqgpt_webui import outcomes

# Its clients read errors in that API's shape. Every other route has ours.
HUGGING_FACE_ROUTE = "/hf/zero-shot-classification"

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


class HuggingFaceErrorBody(BaseModel):
    error: str
    error_type: str


def documented(
    *statuses: int, body: type[BaseModel] = ErrorBody
) -> dict[int | str, dict[str, Any]]:
    """Error responses for the OpenAPI description."""
    return {code: {"model": body, "description": HTTPStatus(code).phrase} for code in statuses}


def error_response(error: SeqGPTError, scope: Scope) -> Response:
    outcomes.note(error)
    status = _STATUSES.get(error.type, 500)
    return _response(scope, status, error.type, str(error), _HEADERS.get(status, {}))


def install_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(SeqGPTError)
    async def ours(request: Request, error: SeqGPTError) -> Response:
        return error_response(error, request.scope)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        return error_response(InvalidInputError(_describe(error.errors()[0])), request.scope)

    @app.exception_handler(HTTPException)
    async def other(request: Request, error: HTTPException) -> Response:
        # FastAPI wraps whatever goes wrong while it reads a body.
        if isinstance(error.__cause__, SeqGPTError):
            return error_response(error.__cause__, request.scope)
        if error.status_code == HTTPStatus.BAD_REQUEST:
            unreadable = InvalidInputError(f"The body cannot be read: {error.detail}")
            return error_response(unreadable, request.scope)
        name, headers = HTTPStatus(error.status_code).name.lower(), dict(error.headers or {})
        return _response(request.scope, error.status_code, name, error.detail, headers)

    @app.exception_handler(ClientDisconnect)
    async def left(_: Request, __: ClientDisconnect) -> Response:
        return Response(status_code=_CALLER_LEFT)

    @app.exception_handler(Exception)
    async def unexpected(request: Request, _: Exception) -> Response:
        error = SeqGPTError("Something went wrong. See: seqgpt logs seqgpt-web")
        return error_response(error, request.scope)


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


def _response(
    scope: Scope, status: int, kind: str, message: str, headers: dict[str, str]
) -> Response:
    body: dict[str, object] = {"error": {"type": kind, "message": message}}
    if scope["path"].endswith(HUGGING_FACE_ROUTE):  # a proxy's sub-path may come first
        body = {"error": message, "error_type": kind}
    text = json.dumps(body, ensure_ascii=False)
    return Response(text.encode(errors="replace"), status, headers, "application/json")
