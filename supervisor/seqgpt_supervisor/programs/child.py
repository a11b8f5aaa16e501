"""What every supervised program does first."""

import logging
import os
import sys
import threading
import time
from pathlib import Path

from seqgpt.system.parent import die_with_parent
from seqgpt_supervisor.home import MARKER, Home
from seqgpt_supervisor.settings import Settings


def begin() -> Settings:
    """Tie this process's life to supervisord's, set up the log, and read the settings."""
    home = Home(Path(os.environ[MARKER]))
    die_with_parent()
    # supervisord may have died before the tie was made.
    if os.getppid() != int((home.run / "supervisord.pid").read_text()):
        sys.exit("supervisord has gone.")
    if sys.platform != "linux":
        threading.Thread(target=_watch_parent, args=[os.getppid()], daemon=True).start()
    logging.basicConfig(
        level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s"
    )
    for package in ("seqgpt", "seqgpt_supervisor", "seqgpt_webui", "__main__"):
        logging.getLogger(package).setLevel(logging.INFO)
    return Settings.stored(home)


def _watch_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)
