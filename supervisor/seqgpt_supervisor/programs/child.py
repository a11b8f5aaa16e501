"""What every supervised program does first."""

import logging
import os
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil

from seqgpt.system.parent import die_with_parent
from seqgpt_supervisor.home import MARKER, Home
from seqgpt_supervisor.settings import Settings
from seqgpt_supervisor.settings_file import stored_settings


def begin() -> Settings:
    """Tie this process's life to supervisord's, set up the log, and read the settings."""
    home = Home(Path(os.environ[MARKER]))
    die_with_parent()
    # supervisord may have died before the tie was made.
    if str(home.config) not in psutil.Process(os.getppid()).cmdline():
        sys.exit("supervisord has gone.")
    if sys.platform != "linux":
        threading.Thread(target=_watch_parent, args=[os.getppid()], daemon=True).start()
    logging.basicConfig(
        level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s"
    )
    for package in ("seqgpt", "seqgpt_supervisor", "seqgpt_webui", "__main__"):
        logging.getLogger(package).setLevel(logging.INFO)
    _settle_temporary_folder()
    return stored_settings(home)


def _settle_temporary_folder() -> None:
    """Python finds none on a full disk, and libraries that only ask its name fail to import."""
    try:
        tempfile.gettempdir()
    except FileNotFoundError:
        tempfile.tempdir = os.environ.get("TMPDIR", "/tmp")


def _watch_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)
