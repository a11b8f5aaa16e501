"""Asks the process in `parsers.py`, and starts another when a file has ended it."""

import json
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from seqgpt.wording.phrase import from_data
from seqgpt_webui.files import limits, messages


class Parser:
    """For one thread, with whose end Linux ends the process too."""

    def __init__(self) -> None:
        self._process: Any = None

    def read(self, kind: str, path: Path) -> tuple[str, str]:
        """The text, and a message if anything is wrong with it."""
        self._process = self._process or subprocess.Popen(
            [sys.executable, "-P", "-m", "seqgpt_webui.files.parsers"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a library's complaint might quote the document
            bufsize=1,
            text=True,
        )
        with suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps([kind, str(path), limits.PARSER_S]) + "\n")
        if (line := self._process.stdout.readline()).endswith("\n"):
            text, note = json.loads(line)
            return text, from_data(note)
        is_late = self._process.wait() == -signal.SIGALRM
        self.close()
        return "", messages.PARSER_LATE(
            seconds=limits.PARSER_S
        ) if is_late else messages.PARSER_DIED()

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(BrokenPipeError), process:
                process.kill()
