"""Checks at the door, for the pages and the API alike: Host, Origin, access key and body size."""

import ipaddress
import re
import socket
import time

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seqgpt.codebook.limits import MAX_BODY_BYTES
from seqgpt.errors import SeqGPTError, TooLargeError
from seqgpt_supervisor.addresses import Address
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.settings import PROXY_CURES, Settings
from seqgpt_webui.api.errors import error_response
from seqgpt_webui.credentials import is_same_secret, offered_secret
from seqgpt_webui.errors import ForbiddenError, NotFoundError, UnauthorizedError
from seqgpt_webui.files.limits import MAX_FILE_BYTES
from seqgpt_webui.workspace.exchange import MAX_PROJECT_BYTES

# Gradio would serve uploads back to anyone, and relay outside URLs. The pages need none of this.
_UNUSED_GRADIO_ROUTES = re.compile(r"/gradio_api/(file[=/]|proxy=|stream/|deep_link)")
UPLOAD_ROUTES = re.compile(r"/v1/jobs|/v1/projects/\w+/examples/file|(/\w+)?/gradio_api/upload")
ARCHIVE_ROUTE = "/v1/projects/archive"
_FORM_BYTES = 2**19  # beside the file
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_PROXY_HEADER = re.compile(r"forwarded|x-forwarded-.*|x-real-ip|via")


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._sub_path = settings.sub_path
        self._public = settings.public_addresses
        self._names = {"localhost", settings.host.lower(), socket.gethostname().lower()}
        self._visitor_bytes = int(settings.visitor_quota_gb * 2**30)
        self._settings = settings
        self._admin_token = Home(settings.home).admin_token()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        scope.setdefault("state", {})["arrived_s"] = time.perf_counter()
        headers = Headers(scope=scope)
        path = scope["path"].removeprefix(self._sub_path)
        try:
            self._check_host(headers)
            if scope["method"] not in _SAFE_METHODS:
                self._check_origin(headers)
            if path != "/health":
                self._check_access(headers)
            if _UNUSED_GRADIO_ROUTES.search(path):
                raise NotFoundError("There is nothing at this address.")
            limit_bytes = MAX_PROJECT_BYTES if path == "/v1/projects" else MAX_BODY_BYTES
            if UPLOAD_ROUTES.fullmatch(path):
                limit_bytes = MAX_FILE_BYTES + _FORM_BYTES
            elif path == ARCHIVE_ROUTE:  # it holds many files
                limit_bytes = self._visitor_bytes
            receive = _limited(receive, headers, limit_bytes)
        except SeqGPTError as error:
            response = error_response(error, scope)
            if isinstance(error, UnauthorizedError):  # makes a browser ask for the password
                response.headers["WWW-Authenticate"] = 'Basic realm="SeqGPT", charset="UTF-8"'
            await response(scope, receive, send)
            return
        await self._app(scope, receive, send)

    def _check_host(self, headers: Headers) -> None:
        """Another site can point its own name at this machine (DNS rebinding), but no address."""
        name = _host_name(headers)
        is_known = name in self._names or any(known.has_name(name) for known in self._public)
        if not is_known and not _as_address(name):
            raise ForbiddenError(
                f"This service does not know itself as {name[:80]!r}. Start it with --public-url "
                "and the address in your browser, or add the name with --allowed-hosts."
            )

    def _check_origin(self, headers: Headers) -> None:
        if (typed := headers.get("origin")) is None:
            return
        hosts = (headers.get("host", "").lower(), headers.get("x-forwarded-host"))
        if typed.partition("://")[2].lower() in hosts:
            return
        # A wildcard may cover other people's pages at the same host, which a browser tells apart.
        # It does not over plain http.
        unsaid = "same-origin" if typed.startswith("https:") else "unknown"
        is_same_page = headers.get("sec-fetch-site", unsaid) == "same-origin"
        origin = Address.find(typed)
        if not any(
            known.covers(origin)
            and ("*" not in known.name or (is_same_page and known.name.strip("*.")))
            for known in self._public
            if origin
        ):
            raise ForbiddenError(
                "Requests from pages on other sites are refused. If this is the service's own "
                "page behind a proxy, start the service with --public-url."
            )

    def _check_access(self, headers: Headers) -> None:
        settings, offered = self._settings, offered_secret(headers)
        if is_same_secret(offered, self._admin_token):
            return
        if settings.access_key:
            if not is_same_secret(offered, settings.access_key):
                raise UnauthorizedError(
                    "This service needs its access key, as the password or as a Bearer token."
                )
        elif not settings.open_access and (problem := self._problem_without_key(headers)):
            raise ForbiddenError(problem)

    def _problem_without_key(self, headers: Headers) -> str:
        """Who gets in is on this machine, or has been signed in by a proxy."""
        settings = self._settings
        if settings.access_problem:  # an earlier release stored them, and `up` has not run since
            return f"This service must be started anew by its admin. {settings.access_problem}"
        sign = _sign_of_proxy(headers)
        if settings.user_header and (sign or settings.lets_others_in):
            names = headers.getlist(settings.user_header)
            if names and names[-1].strip():
                return ""
            return f"The proxy has not signed you in: the request has no {settings.user_header}."
        if sign:
            return (
                f"This request came through a proxy (it has {sign}), and the service has no "
                f"access key. To let it in, {PROXY_CURES}"
            )
        return ""


def _sign_of_proxy(headers: Headers) -> str:
    """What shows that a request which reached loopback was passed on. Empty if nothing does."""
    if name := next(filter(_PROXY_HEADER.fullmatch, headers.keys()), None):
        return f"the header {name[:80]}"
    address = _as_address(_host_name(headers))
    if address and not (address.is_loopback or address.is_unspecified):
        return f"the Host {address}"
    return ""


def _host_name(headers: Headers) -> str:
    host = Address.find(headers.get("host", ""))
    return host.name if host else ""


def _limited(receive: Receive, headers: Headers, limit_bytes: int) -> Receive:
    """Refuse by the declared length at once, and count a body that declares none."""
    error = TooLargeError(f"The request is larger than the limit of {limit_bytes // 2**20} MB.")
    if int(headers.get("content-length", 0)) > limit_bytes:
        raise error
    size = 0

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > limit_bytes:
            raise error
        return message

    return counting


def _as_address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None
