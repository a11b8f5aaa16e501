"""Talk to supervisord over its socket. Every call blocks, and has a time limit."""

import http.client
import socket
import xmlrpc.client
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from supervisor.xmlrpc import Faults

from seqgpt_supervisor import audit, messages
from seqgpt_supervisor.errors import ServiceError
from seqgpt_supervisor.home import Home

WORKER = "seqgpt560m"
WEB = "seqgpt-web"
WATCHDOG = "seqgpt-watchdog"

_QUICK_S = 2.0
_STOP_S = 20.0


class UnreachableError(ServiceError):
    """No supervisord answers for this home."""


@dataclass(frozen=True)
class Program:
    name: str
    state: str
    pid: int | None
    started_at: float


class Supervisor:
    def __init__(self, home: Home) -> None:
        self._home = home

    def pid(self) -> int | None:
        """None when supervisord is not running."""
        try:
            return int(self._call("getPID"))
        except UnreachableError:
            return None

    def programs(self) -> dict[str, Program]:
        """Empty when supervisord is not running."""
        try:
            infos = self._call("getAllProcessInfo")
        except UnreachableError:
            return {}
        return {
            info["name"]: Program(
                info["name"],
                messages.STATES[info["statename"]](),
                info["pid"] or None,
                info["start"],
            )
            for info in infos
        }

    def restart(self, name: str, actor: str) -> None:
        """Works from any state. Not for a program on itself, which would stay stopped."""
        if (program := self.programs().get(name)) and program.pid:
            audit.record_ending(self._home, actor, name, program.pid)
        self._call("stopProcess", name, timeout_s=_STOP_S, harmless=Faults.NOT_RUNNING)
        self._call("startProcess", name, False, harmless=Faults.ALREADY_STARTED)

    def _call(
        self, method: str, *args: object, timeout_s: float = _QUICK_S, harmless: int | None = None
    ) -> Any:
        transport = _Transport(self._home.supervisor_socket, timeout_s)
        try:
            with xmlrpc.client.ServerProxy("http://localhost", transport) as proxy:
                return getattr(proxy.supervisor, method)(*args)
        except xmlrpc.client.Fault as fault:
            if fault.faultCode == harmless:
                return None
            if fault.faultCode != Faults.SHUTDOWN_STATE:
                raise ServiceError(f"supervisord refused: {fault.faultString}.") from None
        except (OSError, http.client.HTTPException, xmlrpc.client.ProtocolError):
            pass
        raise UnreachableError("The service is not running. Start it with: seqgpt up")


class _Connection(http.client.HTTPConnection):
    def __init__(self, path: Path, timeout_s: float) -> None:
        super().__init__("localhost", timeout=timeout_s)
        self._path = path

    def connect(self) -> None:
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.settimeout(self.timeout)
        self.sock.connect(str(self._path))


class _Transport(xmlrpc.client.Transport):
    """supervisor's own transport has no time limit."""

    def __init__(self, path: Path, timeout_s: float) -> None:
        super().__init__()
        self._unix = _Connection(path, timeout_s)

    def make_connection(self, host: object) -> http.client.HTTPConnection:
        return self._unix

    def close(self) -> None:
        self._unix.close()
