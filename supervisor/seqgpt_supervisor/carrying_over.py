"""Which settings stay from one `seqgpt up` to the next, and how the admin is told."""

from collections.abc import Collection, Iterator
from urllib.parse import urlsplit

from seqgpt_supervisor.errors import ServiceError
from seqgpt_supervisor.settings import Settings, flag_of


def carried_over(
    before: Settings, given: Settings, *, reset: bool = False, unset: Collection[str] = ()
) -> Settings:
    """With what stays from before: all that was not given or unset, or only the access key."""
    names = {"access_key"} if reset else given.defaults().keys()
    staying = names - given.model_fields_set - {_name_to_unset(typed, given) for typed in unset}
    kept = {name: getattr(before, name) for name in staying}
    for name in _outdated(before, given.model_copy(update=kept), given.model_fields_set):
        kept.pop(name, None)
    return given.model_copy(update=kept)


def changes(before: Settings, now: Settings) -> list[str]:
    return [
        f"{flag_of(name)} was {_in_words(before, name)}, and is now {_in_words(now, name)}."
        for name in _differing(before, now)
    ]


def kept_flags(given: Settings, now: Settings) -> list[str]:
    """The settings that are neither given nor the default, with their values."""
    return [f"{flag_of(name)} {_in_words(now, name)}" for name in _differing(given, now)]


def _name_to_unset(typed: str, given: Settings) -> str:
    name = typed.strip("-").replace("-", "_")
    if name not in given.defaults():
        raise ServiceError(f"There is no setting {typed!r} to unset. See: seqgpt up --help")
    if name in given.model_fields_set:
        raise ServiceError(
            f"{flag_of(name)} cannot be unset while it is given, as a flag or as a variable."
        )
    return name


def _outdated(before: Settings, now: Settings, given_names: Collection[str]) -> Iterator[str]:
    """What was decided for other circumstances, and would be unsafe in these."""
    if now.open_access and "open_access" in given_names:
        yield "access_key"
    elif now.access_key or before.access_key or now.lets_others_in > before.lets_others_in:
        yield "open_access"
    if urlsplit(now.engine_url or "").hostname != urlsplit(before.engine_url or "").hostname:
        yield "engine_key"


def _differing(first: Settings, second: Settings) -> list[str]:
    return [name for name in second.defaults() if getattr(first, name) != getattr(second, name)]


def _in_words(settings: Settings, name: str) -> str:
    value = settings.shown()[name]
    return "none" if value in (None, "") else str(value)
