"""Admin actions. The only way to one is `Admin.authorize`, so no handler can forget the check."""

import asyncio
import os
import signal
import socket
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from starlette.requests import Request

from seqgpt.errors import SeqGPTError
from seqgpt.wording.messages import RESTARTING
from seqgpt_supervisor import audit, lifecycle
from seqgpt_supervisor import messages as did
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.rpc import WEB, WORKER, Supervisor
from seqgpt_supervisor.settings import Settings
from seqgpt_webui import outcomes, units
from seqgpt_webui.credentials import is_same_secret, offered_secret
from seqgpt_webui.diagnostics import messages as say
from seqgpt_webui.diagnostics.check import BrowserTimes, Check, run_check
from seqgpt_webui.diagnostics.facts import Facts
from seqgpt_webui.diagnostics.gpu import GpuReport
from seqgpt_webui.diagnostics.monitor import Monitor
from seqgpt_webui.diagnostics.report import build_report
from seqgpt_webui.diagnostics.sessions import Sessions
from seqgpt_webui.diagnostics.strays import Cleared, Stray, Strays, Target, doubt
from seqgpt_webui.errors import ConflictError, UnauthorizedError

_REPLY_FIRST_S = 0.5
_FORCE_EXIT_S = 8.0
_GPU_READING_S = 4.0


class Restarted(NamedTuple):
    is_ready: bool
    outcome: str


class Admin:
    def __init__(self, settings: Settings, monitor: Monitor) -> None:
        self.settings = settings
        self.home = Home(settings.home)
        self.monitor = monitor
        # Read once: the admin must get in when no more files can be opened, too.
        self._token = self.home.admin_token()
        self._sessions = Sessions(self.home, self._token)
        # Cookies are shared between ports, so each instance has a name of its own.
        self.cookie_name = f"seqgpt_admin_{self.home.id}"
        self.restarting: asyncio.Task[Restarted] | None = None
        self.restart_progress = ""

    def is_admin(self, request: Request) -> bool:
        if is_same_secret(offered_secret(request.headers), self._token):
            return True
        return self._sessions.holds(request.cookies.get(self.cookie_name, ""))

    def authorize(self, request: Request) -> "Actions":
        if not self.is_admin(request):
            raise UnauthorizedError(say.NEEDS_ADMIN())
        outcomes.excuse_the_rest()  # an action may wait for a restart
        return Actions(self, _actor(request))

    def sign_in(self, token: str, request: Request) -> str:
        """Returns the cookie."""
        if not is_same_secret(token.strip(), self._token):
            raise UnauthorizedError(self.wrong_token)
        audit.record(self.home, _actor(request), did.SIGN_IN(), did.DONE())
        return self._sessions.begin()

    def sign_out(self, request: Request) -> None:
        self._sessions.end(request.cookies.get(self.cookie_name, ""))

    @property
    def wrong_token(self) -> str:
        return say.WRONG_TOKEN(path=self.home.token_file, host=socket.gethostname())


@dataclass(frozen=True)
class Actions:
    _admin: Admin
    _actor: str

    async def check(self, browser: BrowserTimes | None) -> Check:
        result = await run_check(self._admin.settings, browser)
        self._record(did.RUN_CHECK(), result.conclusion)
        return result

    def restart_worker(self) -> asyncio.Task[Restarted]:
        """Goes on in the background, also when the admin closes the page."""
        admin = self._admin
        if admin.restarting:
            raise ConflictError(say.ALREADY_RESTARTING())

        def report(detail: str) -> None:
            admin.restart_progress = detail

        async def restart() -> Restarted:
            started_s = time.monotonic()
            try:
                await lifecycle.restart_worker(admin.home, self._actor, report)
                took = units.duration((time.monotonic() - started_s) * 1000)
                result = Restarted(True, say.RESTARTED(time=took))
            except SeqGPTError as error:
                result = Restarted(False, error.message)
            finally:
                admin.restarting = None
            self._record(did.RESTART(program=WORKER), result.outcome)
            return result

        self._record(did.RESTART(program=WORKER), did.BEGUN())
        report(RESTARTING())
        admin.restarting = asyncio.create_task(restart())
        return admin.restarting

    async def restart_web(self) -> None:
        """Asking supervisord would leave this process stopped for good, so it exits instead."""
        programs = await asyncio.to_thread(Supervisor(self._admin.home).programs)
        if WEB not in programs or programs[WEB].pid != os.getpid():
            raise ConflictError(say.NOT_SUPERVISED())
        audit.record_ending(self._admin.home, self._actor, WEB, os.getpid())
        for timer in (
            threading.Timer(_REPLY_FIRST_S, os.kill, [os.getpid(), signal.SIGTERM]),
            threading.Timer(_FORCE_EXIT_S, os._exit, [1]),
        ):
            timer.daemon = True
            timer.start()

    def changed_job(self, job_id: str, state: str) -> None:
        self._record(did.CHANGE_JOB(job=job_id), did.JOB_STATES[state]())

    async def strays(self) -> tuple[list[Stray], str]:
        """With why the list may not be whole, if it may not."""
        facts = await self._admin.monitor.facts()
        found = await asyncio.to_thread(self._strays(facts).preview, facts.now.gpu)
        return found, doubt(facts.now.gpu)

    async def clear_strays(self, targets: Sequence[Target]) -> Cleared:
        monitor = self._admin.monitor
        facts = await monitor.facts()
        before = _used_bytes(facts.now.gpu)
        cleared = await asyncio.to_thread(self._strays(facts).end, targets)
        after = _used_bytes(
            await asyncio.to_thread(monitor.sampler.gpus.next_report, _GPU_READING_S)
        )
        if before is not None and after is not None:
            cleared = replace(cleared, freed_bytes=max(0, before - after))
        self._record(did.CLEAR_STRAYS(), describe_cleared(cleared))
        return cleared

    async def report(self) -> str:
        self._record(did.DOWNLOAD_REPORT(), did.DONE())
        current = await self._admin.monitor.overview(is_admin=True)
        return await asyncio.to_thread(build_report, self._admin.settings, current)

    def log_tail(self, lines: int) -> list[str]:
        return self._admin.home.log_tail(WORKER, lines)

    def history(self, count: int) -> list[audit.Entry]:
        return audit.recent(self._admin.home, count)

    def _strays(self, facts: Facts) -> Strays:
        """A user's Ray runs our replicas outside supervisord."""
        pids = facts.replicas.pids_here().values() if facts.replicas else ()
        return Strays(self._admin.home, replica_pids=pids)

    def _record(self, action: str, outcome: str) -> None:
        audit.record(self._admin.home, self._actor, action, outcome)


def describe_cleared(cleared: Cleared) -> str:
    if not (cleared.ended or cleared.survived or cleared.refused):
        return say.NONE_TICKED()
    lists = {"ended": cleared.ended, "survived": cleared.survived, "refused": cleared.refused}
    pids = {name: ", ".join(map(str, listed)) or units.MISSING for name, listed in lists.items()}
    return say.STRAYS_CLEARED(**pids, freed=units.size(cleared.freed_bytes))


def _actor(request: Request) -> str:
    return did.ADMIN_AT(address=request.client.host if request.client else "?")


def _used_bytes(report: GpuReport | None) -> int | None:
    used = [gpu.memory_used_bytes for gpu in report.gpus] if report else []
    known = [size for size in used if size is not None]
    return sum(known) if known else None
