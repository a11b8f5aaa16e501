"""The secrets that a caller offers: the access key or admin token, and a visitor's key."""

import base64
import secrets
from urllib.parse import quote

from starlette.datastructures import Headers

VISITOR_COOKIE = "seqgpt_visitor"
NAME_COOKIE = "seqgpt_name"
_COOKIE_KEPT_S = 400 * 24 * 3600  # the longest that browsers allow


def visitor_cookie(key: str) -> str:
    """The value of a Set-Cookie header."""
    return _cookie(VISITOR_COOKIE, key)


def name_cookie(chosen_name: str) -> str:
    return _cookie(NAME_COOKIE, quote(chosen_name, safe=""))


def _cookie(name: str, value: str) -> str:
    return f"{name}={value}; Max-Age={_COOKIE_KEPT_S}; Path=/; HttpOnly; SameSite=Lax"


def offered_secret(headers: Headers) -> str:
    """A bearer token, or the password of Basic authentication with any user name."""
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return value.strip() if scheme.lower() == "bearer" else ""
    try:
        return base64.b64decode(value).decode().partition(":")[2]
    except ValueError:
        return ""


def is_same_secret(offered: str, secret: str) -> bool:
    return bool(secret) and secrets.compare_digest(
        offered.encode(errors="replace"), secret.encode()
    )
