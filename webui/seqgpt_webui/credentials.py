"""The secret that a caller offers, which the door and the admin's actions both check."""

import base64
import secrets

from starlette.datastructures import Headers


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
