"""Keeps Python's collector of cycles away from what a process loads once and keeps."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# Not never, since a download may take hours.
_OBJECTS_BETWEEN_COLLECTIONS = 500_000


@contextmanager
def lasting_objects() -> Iterator[None]:
    """The collector would walk them again and again: while they are made, which is a fifth of the
    time of an import, and later in the middle of a request."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
    gc.collect()
    gc.freeze()
