"""The addresses by which browsers reach the service, in every spelling that people give them."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

_DEFAULT_PORTS = {"http": 80, "https": 443}
_ADDRESS = re.compile(
    r"(?:(?P<scheme>https?)://)?(?P<name>[\w.*-]+|\[[\da-f:.]+\])(?::(?P<port>\d{1,5}))?(?P<path>/.*)?",
    re.IGNORECASE,
)
# What a URL's path may hold.
_PATH = re.compile(r"(/[\w.~!$&'()*+,;=:@%-]+)*", re.ASCII)


@dataclass(frozen=True)
class Address:
    """A missing scheme or port stands for any, and so does a `*` in the name."""

    name: str
    scheme: str | None = None
    port: int | None = None
    path: str = ""

    @classmethod
    def parse(cls, typed: str) -> "Address":
        bracketed = re.sub(r"(?i)^[\da-f]*(:[\da-f]*){2,}$", r"[\g<0>]", typed.strip())
        if not (parts := _ADDRESS.fullmatch(bracketed)):
            raise ValueError(f"{typed.strip()[:80]!r} is no name, name:port or URL")
        scheme = parts["scheme"] and parts["scheme"].lower()
        name = re.sub(r"^\.", "*.", parts["name"].lower().strip("[]").rstrip("."))
        port = int(parts["port"]) if parts["port"] else _DEFAULT_PORTS.get(scheme)
        return cls(name, scheme, port, sub_path(parts["path"] or ""))

    @classmethod
    def find(cls, typed: str) -> "Address | None":
        try:
            return cls.parse(typed)
        except ValueError:
            return None

    def has_name(self, name: str) -> bool:
        return fnmatchcase(name, self.name)

    def covers(self, origin: "Address") -> bool:
        same_way = self.scheme in (None, origin.scheme) and self.port in (None, origin.port)
        return same_way and self.has_name(origin.name)


def sub_path(typed: str) -> str:
    """Without its closing slash."""
    if not _PATH.fullmatch(path := typed.strip().rstrip("/")):
        raise ValueError("a path begins with / and holds no space, ? or #, as in /user/a@b/7860")
    return path
