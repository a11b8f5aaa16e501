"""supervisord itself, made to outlive a full disk and the loss of its socket.

It has no setting or hook for either, so two of its classes are replaced before it starts.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import supervisor.loggers
import supervisor.supervisord

from seqgpt_supervisor.errors import ServiceError
from seqgpt_supervisor.home import MARKER, Home


class LossyLog(supervisor.loggers.RotatingFileHandler):  # type: ignore[misc]
    """Drops what does not fit on the disk, and goes on when there is room."""

    stream: BinaryIO

    def emit(self, record: Any) -> None:
        with suppress(OSError):
            if self.stream.closed:  # by a rotation that failed halfway
                self.stream = Path(self.baseFilename).open("ab")  # noqa: SIM115
            super().emit(record)

    def handleError(self) -> None:  # noqa: N802
        """The original writes to stderr, which is on the same disk, and dies of that."""

    def close(self) -> None:
        with suppress(OSError):
            self.stream.close()


class MendingSupervisor(supervisor.supervisord.Supervisor):  # type: ignore[misc]
    """Makes the run folder and its socket again. The worker then makes its own."""

    def tick(self, now: float | None = None) -> None:
        super().tick(now)
        with suppress(OSError, ServiceError):  # the next tick tries again
            self._mend(Home(Path(os.environ[MARKER])))

    def _mend(self, home: Home) -> None:
        if home.supervisor_socket.exists():
            return
        home.run.mkdir(mode=0o700, exist_ok=True)
        path = home.supervisor_socket  # which checks that nobody else has made the folder first
        servers = self.options.make_http_servers(self)
        self.options.close_httpservers()
        self.options.httpservers = servers
        self.options.write_pidfile()
        self.options.logger.warn(f"The socket {path} had gone, and was made again")


if __name__ == "__main__":
    supervisor.loggers.RotatingFileHandler = LossyLog
    supervisor.supervisord.Supervisor = MendingSupervisor
    supervisor.supervisord.main()
