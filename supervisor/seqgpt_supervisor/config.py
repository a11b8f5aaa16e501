"""Write supervisord's configuration."""

import os
import resource
import sys
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from string import Template

from seqgpt_supervisor.home import Home, write_private

# autorestart is true, not "unexpected": the web process restarts itself by exiting.
_EVERY_PROGRAM = """\
directory=%(here)s
autorestart=true
startsecs=1
startretries=5
stopasgroup=true
killasgroup=true
redirect_stderr=true
stdout_logfile=%(here)s/logs/%(program_name)s.log
stdout_logfile_maxbytes=10MB
stdout_logfile_backups=3"""

_POINTER_HEADING = (
    "; Written by `seqgpt up`: plain supervisorctl talks to the instance last started.\n"
)


def write_config(home: Home, open_files: int) -> None:
    # Above the hard limit supervisord refuses to start.
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    template = Template(files(__package__).joinpath("supervisord.conf").read_text("utf-8"))
    text = template.substitute(
        run=home.run,
        socket=home.supervisor_socket,
        open_files=open_files if hard == resource.RLIM_INFINITY else min(open_files, hard),
        users_umask=f"{_umask():03o}",
        common=_EVERY_PROGRAM,
    )
    write_private(home.config, text)


def _umask() -> int:
    """It can only be read by setting it."""
    os.umask(mask := os.umask(0o077))
    return mask


def point_supervisorctl_at(home: Home) -> None:
    """supervisorctl looks in its environment's etc/ first. Somebody else's file there is kept."""
    pointer = Path(sys.prefix) / "etc" / "supervisord.conf"
    if sys.prefix == sys.base_prefix:
        return
    with suppress(OSError):  # a read-only environment only loses the convenience
        if not pointer.exists() or pointer.read_text("utf-8").startswith(_POINTER_HEADING):
            pointer.parent.mkdir(exist_ok=True)
            address = f"[supervisorctl]\nserverurl=unix://{home.supervisor_socket}\n"
            pointer.write_text(_POINTER_HEADING + address, "utf-8")
