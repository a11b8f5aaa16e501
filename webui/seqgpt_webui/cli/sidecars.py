"""The files beside a labelled set that name its labels, and the fields of each row."""

import json
from pathlib import Path

from seqgpt.errors import InvalidInputError


def read_sidecars(path: Path) -> tuple[list[str], list[list[str]]]:
    """The names in NAME.labels.json, and each row's fields by NAME.intents.json."""
    beside = (path.with_suffix(f".{kind}.json") for kind in ("labels", "intents"))
    try:
        names, intents = (json.loads(p.read_bytes()) if p.exists() else None for p in beside)
        asked = (
            [intents["fields_by_intent"][i] for i in intents["intent_of_row"]] if intents else []
        )
        return list(map(str.strip, names or ())), asked
    except (ValueError, LookupError, TypeError) as error:
        raise InvalidInputError(
            f"A .labels.json or .intents.json beside {path} is damaged: {error!r}"
        ) from None
