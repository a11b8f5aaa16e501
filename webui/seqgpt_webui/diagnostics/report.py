"""A report for a bug ticket, with no user's text and no secret in it."""

import json
import platform
import re
from dataclasses import asdict, replace
from datetime import UTC, datetime
from importlib.metadata import version

from seqgpt_supervisor import audit
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.rpc import WATCHDOG, WEB, WORKER
from seqgpt_supervisor.settings import HIDDEN, Settings
from seqgpt_webui.diagnostics.messages import JOB_IS
from seqgpt_webui.diagnostics.overview import Overview

FORMAT_VERSION = 1
_PACKAGES = ("seqgpt-webui", "torch", "transformers", "gradio", "supervisor", "nvidia-ml-py")
# Our own log lines hold no text. An exception's message or another library's line might, so of
# those only the frames and the exception's name are kept.
_SAFE_PART = re.compile(
    r'[\d :,-]{23} [A-Z]+ (?:seqgpt[\w.]*|__main__): .*|  File "[^"]+\.py", line \d+, in \S+$'
    r"|[\w.]+(?:Error|Exception)(?=:|$)"
)
_URL = r"\b\w+://\S+"


def build_report(settings: Settings, current: Overview) -> str:
    home = Home(settings.home)
    incidents = [
        replace(own, log=_safe(own.log), actor=own.actor and own.actor.split(" at ")[0])
        for own in current.incidents
    ]
    findings = [
        f if not JOB_IS.matches(f.detail) else replace(f, detail="")
        for f in (current.verdict, *current.findings)
    ]
    unnamed = [replace(own, owner="", file_name=None) for own in current.work]
    current = replace(
        current, verdict=findings[0], findings=findings[1:], incidents=incidents, work=unnamed
    )
    report = {
        "version": FORMAT_VERSION,
        "made_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "platform": platform.platform(),
        "versions": {"python": platform.python_version()} | {p: version(p) for p in _PACKAGES},
        "settings": settings.shown(),
        "diagnostics": asdict(current),
        "actions": [
            asdict(entry) | {"actor": entry.actor.split(" at ")[0]}
            for entry in audit.recent(home, 20)
        ],
        "logs": {name: _safe(home.log_tail(name, 200)) for name in (WORKER, WEB, WATCHDOG)},
    }
    return json.dumps(_without(_secrets(settings), report), indent=2)


def _secrets(settings: Settings) -> re.Pattern[str]:
    """Errors and log lines quote settings too, and an address in spellings of their own."""
    values = sorted(settings.hidden_values(), key=len, reverse=True)
    return re.compile("|".join([_URL, *(rf"(?<!\w){re.escape(value)}(?!\w)" for value in values)]))


def _without(secrets: re.Pattern[str], data: object) -> object:
    if isinstance(data, dict):
        return {key: _without(secrets, value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_without(secrets, value) for value in data]
    return secrets.sub(HIDDEN, data) if isinstance(data, str) else data


def _safe(lines: list[str]) -> list[str]:
    return [safe[0] for line in lines if (safe := _SAFE_PART.match(line))]
