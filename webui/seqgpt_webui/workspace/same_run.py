"""Whether a stored run is the one that a command asks for, on a file with the same bytes."""

from dataclasses import replace

from seqgpt_webui.files.formats import Reading
from seqgpt_webui.files.layout import fold
from seqgpt_webui.store.spec import Spec


def is_same_run(stored: Spec, asked: Spec, said: Reading) -> bool:
    """An earlier release guessed otherwise. Its guesses stand, unless the user overrules them."""
    stored = replace(stored, project="", codebook=stored.codebook.without_groups())
    asked = replace(asked, codebook=asked.codebook.without_groups())
    if stored.format.edition < asked.format.edition and _fits(stored, asked, said):
        asked = replace(asked, format=stored.format, layout=stored.layout, column=stored.column)
    return stored == asked


def _fits(stored: Spec, asked: Spec, said: Reading) -> bool:
    """Whether they differ only in what has been guessed anew: the rows, and so the columns."""
    old, new = stored.layout, asked.layout
    spaced = replace(asked.format.dialect, skips_spaces=stored.format.dialect.skips_spaces)
    is_same_format = (stored.format.encoding, stored.format.dialect) == (
        asked.format.encoding,
        spaced,
    )
    if said.column or old.columns == new.columns:
        is_same_column = fold(stored.column_name) == fold(asked.column_name)
    else:
        is_same_column = True
    return (
        is_same_format
        and is_same_column
        and old.sheet == new.sheet
        and not (said.sheet and asked.format.lists)
        and said.header_row in (None, old.header_row or 0)
        and said.first_row in (None, old.first_row)
        and not said.last_row
    )
