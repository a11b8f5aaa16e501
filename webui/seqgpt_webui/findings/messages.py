"""What themes and charts say."""

from seqgpt.wording.phrase import Phrase, give_codes

TOO_FEW_TEXTS = Phrase(
    "There are too few different texts to find themes in: {count}, and it takes {least}."
)
ALL_ALIKE = Phrase("These texts are too alike to be divided into themes.")
THEMES_GONE = Phrase("These themes are no longer kept. Suggest them again.")
SAMPLED = Phrase("From a random {count} of the {total} different texts.")
SAME_THEME_NAME = Phrase("Two themes have the same name. Rename one, or merge them.")

DAY_OR_MONTH = Phrase(
    "These dates can be read with the day, the month or the year first. Choose the order, which "
    "in the API is day_first or year_first."
)
ROSE = Phrase("“{label}” rose from {before} to {after}, from {group} on.")
FELL = Phrase("“{label}” fell from {before} to {after}, from {group} on.")
STANDS_OUT = Phrase("“{label}” has {after} in {group}, against {before} elsewhere.")
ALL_ROWS = Phrase("All rows")
NO_GROUP = Phrase("(empty or unreadable)")
OTHER_GROUPS = Phrase("(all others)")
SHARE = Phrase("Share")
CORRECTED = Phrase("Corrected share")
LOW = Phrase("From (95%)")
HIGH = Phrase("To (95%)")

NO_KNOWN_COLUMN = Phrase("The job was started without a column of known answers (known_column).")

give_codes("findings", globals())
