"""What themes and charts say."""

from seqgpt.wording.phrase import Phrase, give_codes

TOO_FEW_TEXTS = Phrase(
    "There are too few different texts to find themes in: {count}, and it takes {least}."
)
ALL_ALIKE = Phrase("These texts are too alike to be divided into themes.")
NO_SUBJECTS = Phrase("These texts only praise or blame, and name no subject to make a theme of.")
THEMES_GONE = Phrase("These themes are no longer kept. Suggest them again.")
SAMPLED = Phrase("From a random {count} of the {total} different texts.")
SAME_THEME_NAME = Phrase("Two themes have the same name. Rename one, or merge them.")

DAY_OR_MONTH = Phrase(
    "These dates can be read with the day, the month or the year first. Choose the order, which "
    "in the API is day_first or year_first."
)
ROSE = Phrase("“{label}” rose from {before} to {after}, from {group} on.")
FELL = Phrase("“{label}” fell from {before} to {after}, from {group} on.")
STANDS_OUT = Phrase(
    "“{label}” is in {after} of the rows where {by} is “{group}”, against {before} elsewhere."
)
NO_SUCH_SPLIT = Phrase("“{name}” is not one column, question or field. There are: {names}.")
NO_SUCH_FIELD = Phrase("“{name}” is not one field. There are: {names}.")
FELT = {
    "positive": Phrase("positive"),
    "negative": Phrase("negative"),
    "neutral": Phrase("neutral"),
}
ALL_ROWS = Phrase("All rows")
NO_GROUP = Phrase("(empty or unreadable)")
OTHER_GROUPS = Phrase("(all others)")
NO_ANSWER = Phrase("(no answer)")
NO_LABEL = Phrase("No label")
OTHER_LABELS = Phrase("Other labels")
GROUP_OF_LABELS = Phrase("{group} (group)")
UNKNOWN = Phrase("none or unknown")
SEVERAL_LABELS = Phrase("a group of labels")
ONLY_FELT = Phrase("Only {felt} mentions")
OF_BASE = Phrase("of {rows} rows")
MEAN_OF = Phrase("{mean} in {rows} rows")
LABEL = Phrase("Label")
ROWS = Phrase("Rows")
OTHER_ROWS = Phrase("Other rows")
BASE = Phrase("Base")
SIGN = Phrase("Sign")
SHARE = Phrase("Share")
OF_ROWS = Phrase("Shares are of {rows} rows.")
SEVERAL = Phrase("A row may have several labels, so shares can add up to more than 100%.")
CORRECTED_TO = Phrase("{share}, corrected: {corrected}")
SIGNS_MEAN = Phrase("▲▼ Higher or lower than in the other rows, beyond chance.")
SMALL_MEANS = Phrase("† Fewer than {rows} rows: read with care.")
COMMONEST_ONLY = Phrase("These are the {count} commonest labels. The workbook has them all.")
WITH_IT = Phrase("Mean with it")
WITHOUT_IT = Phrase("Mean without it")
MEAN_WITH = Phrase("Mean {column} with it")
MEAN_WITHOUT = Phrase("Without it")
MEANS_MEAN = Phrase(
    "Lines and brackets are 95% intervals. Labels with fewer than {rows} rows are not tested. A "
    "label may go with a higher or lower number for many reasons."
)
CORRECTED = Phrase("Corrected share")
LOW = Phrase("From (95%)")
HIGH = Phrase("To (95%)")

NO_KNOWN_COLUMN = Phrase("The job was started without a column of known answers (known_column).")

give_codes("findings", globals())
