"""What measuring against known answers says."""

from seqgpt.wording.phrase import Phrase, give_codes

NO_KNOWN_ANSWERS = Phrase("No answered row has a known answer.")
NEVER_RIGHT = Phrase(
    "No known answer in “{column}” is one of the labels or a piece of its text. Check "
    "--known-column, --labels and --fields."
)
BAD_KNOWN = Phrase(
    "The known answer in row {row} cannot be read. Spans are a JSON list of objects with a "
    "field, and a start and an end inside the text."
)

give_codes("quality", globals())
