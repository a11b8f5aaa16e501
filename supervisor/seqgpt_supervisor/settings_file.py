"""`settings.json` and its copy: what the service was last started with."""

import json
import logging
from contextlib import suppress

from seqgpt_supervisor.errors import ServiceError
from seqgpt_supervisor.home import Home, write_private
from seqgpt_supervisor.settings import Settings

FORMAT_VERSION = 1

_START_ANEW = "Run `seqgpt up --reset` with all your settings, and an access key or --open-access."

logger = logging.getLogger(__name__)


def stored_settings(home: Home) -> Settings:
    if not (home.settings.exists() or home.settings_copy.exists()):
        raise ServiceError("The service has never been started. Run: seqgpt up")
    for path in (home.settings, home.settings_copy):
        with suppress(OSError, ValueError, LookupError, TypeError):
            saved = json.loads(path.read_bytes())
            if saved["version"] > FORMAT_VERSION:
                raise ServiceError(f"{home.settings} is from a newer release. {_START_ANEW}")
            # With every name, so that this process's variables fill in none.
            return Settings(**Settings.defaults() | saved["settings"] | {"home": home.path})
        logger.warning("%s is damaged. The next `seqgpt up` writes it anew.", path)
    raise ServiceError(f"{home.settings} is damaged. {_START_ANEW}")


def store_settings(settings: Settings) -> None:
    saved = {"version": FORMAT_VERSION, "settings": settings.model_dump(mode="json")}
    home = Home(settings.home)
    for path in (home.settings_copy, home.settings):
        try:
            write_private(path, json.dumps(saved, indent=2))
        except OSError as error:
            raise ServiceError(f"Cannot write {path}: {error.strerror}.") from None
