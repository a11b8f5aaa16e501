"""An admin's sign-in: a cookie signed with the token, which survives a restart and dies with it."""

import hmac
import json
import secrets
import time
from contextlib import suppress

from seqgpt_supervisor.home import Home, write_private
from seqgpt_webui.credentials import is_same_secret

SESSION_S = 30 * 24 * 3600
FORMAT_VERSION = 1


class Sessions:
    def __init__(self, home: Home, token: str) -> None:
        self._token, self._path = token, home.path / "signed-out.json"
        self._ended: set[str] = set()
        with suppress(FileNotFoundError, ValueError, LookupError, TypeError):
            self._ended = set(json.loads(self._path.read_bytes())["sessions"])

    def begin(self) -> str:
        return self._signed(f"{int(time.time()) + SESSION_S}-{secrets.token_hex(8)}")

    def holds(self, cookie: str) -> bool:
        name = cookie.partition(".")[0]
        return (
            is_same_secret(cookie, self._signed(name)) and name not in self._ended and _lasts(name)
        )

    def end(self, cookie: str) -> None:
        """A copy of the cookie is of no more use either."""
        if self.holds(cookie):
            self._ended = {*filter(_lasts, self._ended), cookie.partition(".")[0]}
            stored = {"version": FORMAT_VERSION, "sessions": sorted(self._ended)}
            write_private(self._path, json.dumps(stored))

    def _signed(self, name: str) -> str:
        mark = hmac.new(self._token.encode(), name.encode(errors="replace"), "sha256")
        return f"{name}.{mark.hexdigest()}"


def _lasts(name: str) -> bool:
    return int(name.partition("-")[0]) > time.time()
