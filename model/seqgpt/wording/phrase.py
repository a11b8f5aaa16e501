"""A message is a code with arguments. It is put into words where it is shown."""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Annotated, Any, Self

# Give this to pydantic when it writes for our own reading. Otherwise messages become English.
WITH_CODES = {"codes": True}
BY_CODE: dict[str, "Phrase"] = {}


class Phrase:
    """An English `str.format` template. Catalogues translate it, by its words and its `context`."""

    def __init__(self, english: str, *, context: str = "") -> None:
        self.english, self.context, self.code = english, context, ""

    def __call__(self, /, **arguments: object) -> "Message":
        return Message(self, arguments)

    def matches(self, said: str) -> bool:
        return isinstance(said, Message) and said.phrase is self


class Message(str):
    """It is also its own English sentence, as logs, exceptions and the library's users need."""

    phrase: Phrase
    arguments: dict[str, str]

    def __new__(cls, phrase: Phrase, arguments: Mapping[str, object]) -> Self:
        filled = {name: v if isinstance(v, str) else str(v) for name, v in arguments.items()}
        message = super().__new__(cls, phrase.english.format_map(filled))
        message.phrase, message.arguments = phrase, filled
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return from_data, (to_data(self),)


def give_codes(prefix: str, names: Mapping[str, object]) -> None:
    """Call at the end of a module of messages. A phrase's name there is its code."""
    for name, phrase in names.items():
        if isinstance(phrase, dict) and name.isupper():
            give_codes(f"{prefix}.{name.lower()}", phrase)
        elif isinstance(phrase, Phrase):
            phrase.code = f"{prefix}.{name.lower()}"
            BY_CODE[phrase.code] = phrase


def joined(sentences: Iterable[str]) -> str:
    return reduce(lambda a, b: BOTH(first=a, second=b) if a else b, filter(None, sentences), "")


def listed(names: Iterable[str]) -> str:
    return reduce(lambda a, b: ONE_MORE(first=a, second=b), names)


def to_data(said: str) -> Any:
    if not isinstance(said, Message):
        return said
    arguments = {name: to_data(value) for name, value in said.arguments.items()}
    return {"code": said.phrase.code, "arguments": arguments, "text": str(said)}


def from_data(data: Any) -> str:
    """A stored message whose code has since gone or changed shows as it was first worded."""
    if isinstance(data, str):
        return data
    try:
        return Message(
            BY_CODE[data["code"]], {n: from_data(v) for n, v in data["arguments"].items()}
        )
    except KeyError:
        return str(data["text"])


class _KeepsItsCode:
    """Tells pydantic, which this package must do without, how to read and write a message."""

    def __get_pydantic_core_schema__(self, *_: object) -> Any:
        from pydantic_core import core_schema

        writer = core_schema.plain_serializer_function_ser_schema(
            lambda said, info: to_data(said) if info.context else str(said), info_arg=True
        )
        return core_schema.no_info_plain_validator_function(from_data, serialization=writer)

    def __get_pydantic_json_schema__(self, *_: object) -> dict[str, str]:
        return {"type": "string"}


# For a field that holds a message, and crosses the worker's socket or is stored.
Said = Annotated[str, _KeepsItsCode()]

BOTH = Phrase("{first} {second}")
ONE_MORE = Phrase("{first}, {second}")
give_codes("phrase", {"BOTH": BOTH, "ONE_MORE": ONE_MORE})
