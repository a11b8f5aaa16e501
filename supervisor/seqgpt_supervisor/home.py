"""Where one instance keeps its files."""

import hashlib
import os
import secrets
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from seqgpt_supervisor.errors import ServiceError

# Set to the home's path in every process of the service. It is how an orphan is known as ours.
MARKER = "SEQGPT_SERVICE"

# A socket's path may have 107 bytes, less the name and the pid that supervisord appends.
_MAX_SOCKET_FOLDER_BYTES = 80
_LOG_TAIL_BYTES = 256 * 1024

# Commands write here under their user's umask, and a restored backup can have any modes.
_FOLDERS = ("logs", "jobs", "projects", "runs", "uploads", "tmp")
_FILES = (
    *("admin.token", "settings.json", "settings.copy.json", "supervisord.conf", "start.lock"),
    *("deployed.json", "history.json", "latency.json", "signed-out.json", "label-sets.sqlite3"),
)


@dataclass(frozen=True)
class Home:
    path: Path

    @property
    def id(self) -> str:
        """Short and stable. It keeps two instances' sockets and cookies apart."""
        return hashlib.sha256(os.fsencode(self.path)).hexdigest()[:12]

    @property
    def settings(self) -> Path:
        return self.path / "settings.json"

    @property
    def settings_copy(self) -> Path:
        """A running service must be able to restart when the first has been damaged."""
        return self.path / "settings.copy.json"

    @property
    def config(self) -> Path:
        return self.path / "supervisord.conf"

    @property
    def token_file(self) -> Path:
        return self.path / "admin.token"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    @property
    def run(self) -> Path:
        """For sockets. A deep home gets a folder in /tmp, whatever TMPDIR is in each process."""
        inside = self.path / "run"
        is_short = len(os.fsencode(inside)) <= _MAX_SOCKET_FOLDER_BYTES
        # supervisord reads these as the start of a comment.
        is_plain = not any(mark in str(inside) for mark in "#;")
        return inside if is_short and is_plain else Path(f"/tmp/seqgpt-{os.getuid()}-{self.id}")

    @property
    def ray(self) -> Path:
        """For a Ray on this machine, which adds 65 bytes to the paths of its sockets."""
        return Path(f"/tmp/seqgpt-{os.getuid()}-{self.id}-ray")

    @property
    def deployed(self) -> Path:
        """There while a user's Ray may have our application."""
        return self.path / "deployed.json"

    @property
    def worker_socket(self) -> Path:
        return self._private_run() / "worker.sock"

    @property
    def supervisor_socket(self) -> Path:
        return self._private_run() / "supervisor.sock"

    def create(self) -> None:
        """A home that exists keeps its mode, as it may hold other things. Ours become private."""
        try:
            for folder in (self.path, self.run, *(self.path / name for name in _FOLDERS)):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for name in (*_FOLDERS, *_FILES):
                _close_to_others(self.path / name)
            if not self.token_file.exists():
                write_private(self.token_file, secrets.token_urlsafe(24) + "\n")
        except OSError as error:
            raise ServiceError(
                f"Cannot write to {self.path} ({error.strerror}). Choose another with --home."
            ) from None

    def admin_token(self) -> str:
        return self.token_file.read_text().strip()

    def log(self, program: str) -> Path:
        return self.logs / f"{program}.log"

    def log_tail(self, program: str, lines: int) -> list[str]:
        """The end of a log, reaching into the previous file just after a rotation."""
        data = b""
        for path in (self.logs / f"{program}.log.1", self.log(program)):
            if path.exists():
                with path.open("rb") as file:
                    file.seek(max(0, path.stat().st_size - _LOG_TAIL_BYTES))
                    data += file.read()
        return data.decode(errors="replace").splitlines()[-lines:]

    def _private_run(self) -> Path:
        """Anyone could have made the folder in /tmp first, to listen in our place."""
        folder = self.run
        if os.path.lexists(folder):
            found = folder.lstat()
            if found.st_uid != os.getuid() or found.st_mode != stat.S_IFDIR | (
                found.st_mode & 0o7700
            ):
                raise ServiceError(f"The folder {folder} must belong to you alone. Remove it.")
        return folder


def _close_to_others(path: Path) -> None:
    with suppress(FileNotFoundError):
        mode = stat.S_IMODE(path.stat().st_mode)
        if mode & 0o077:
            path.chmod(mode & ~0o077)


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step, readable by its owner only."""
    unfinished = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    descriptor = os.open(unfinished, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(text)
    unfinished.replace(path)
