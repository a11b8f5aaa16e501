"""What every supervised program does first."""

import ctypes
import logging
import os
import signal
import sys
import threading
import time
from pathlib import Path

from seqgpt_supervisor.home import MARKER, Home
from seqgpt_supervisor.settings import Settings

_PR_SET_PDEATHSIG = 1


def begin() -> Settings:
    """Tie this process's life to supervisord's, set up the log, and read the settings."""
    home = Home(Path(os.environ[MARKER]))
    die_with_parent(signal.SIGKILL)
    # supervisord may have died before the tie was made.
    if os.getppid() != int((home.run / "supervisord.pid").read_text()):
        sys.exit("supervisord has gone.")
    if sys.platform != "linux":
        threading.Thread(target=_watch_parent, args=[os.getppid()], daemon=True).start()
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    for package in ("seqgpt", "seqgpt_supervisor", "seqgpt_webui", "__main__"):
        logging.getLogger(package).setLevel(logging.INFO)
    return Settings.stored(home)


def die_with_parent(signal_number: int) -> None:
    """Linux sends the signal when the parent ends, even by `kill -9`."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal_number))


def _watch_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)
