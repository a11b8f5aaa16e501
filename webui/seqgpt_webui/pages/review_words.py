"""The wording of reviewing a job."""

from seqgpt.wording.phrase import Phrase

REVIEW = Phrase("Check these rows")
DOUBTFUL_FIRST = Phrase("Most useful first")
RANDOM_SAMPLE = Phrase("A random sample")
TARGET = Phrase("Accuracy needed, %")
ROW_NUMBER = Phrase("Row {row}")
CHECKED = Phrase("{count} checked")
ALL_CHECKED = Phrase("Every row here has been checked.")
WITH_OTHERS = Phrase("Others are checking the rows that are left.")
CONFIRM = Phrase("Confirm")
GO_BACK = Phrase("Back")
OTHER_LABEL = Phrase("Another label…")
NEW_LABEL_HINT = Phrase("+ New label")
RECORDS_HINT = Phrase("one record a line")
VALUES_HINT = Phrase("no value; put ; between several")
ONE_VALUE_HINT = Phrase("One value at most.")
UP_NEXT = Phrase("Next", context="up next")
NEED_SAMPLE = Phrase("Check {count} more random rows to learn which rows you can accept unseen.")
CHECK_THE_REST = Phrase("Too few rows are left to sample. Check the last {count}.")
BAD_TARGET = Phrase("Give the accuracy needed, from 1 to 100.")
ACCEPT = Phrase(
    "Accept the {accept} unchecked rows with {certainty} or more in the column “{column}”: at "
    "least {low} are right (about {accuracy}). Review the other {review}."
)
NOT_YET = Phrase(
    "Not shown yet: the {accept} surest unchecked rows are about {accuracy} right ({low} to "
    "{high}). About {more} more random rows would settle it."
)
CANNOT_ACCEPT = Phrase(
    "No rows can be accepted unseen, and sampling the rest is unlikely to change that. The best "
    "group is about {accuracy} right ({low} to {high})."
)
FROM_SAMPLE = Phrase("From {count} random rows.")
OLD_LABEL = Phrase("Was")
NEW_LABEL = Phrase("Is now")
FIRST_CHANGES = Phrase("These are the first. A download has them all.")
LEARN = Phrase("Learn from my corrections")
UNLEARN = Phrase("Undo learning")
UNLEARNED = Phrase("The model's own answers are back.")

AGAINST_KNOWN = Phrase("Against the known answers")
ON_ROWS = Phrase("{count} rows, 95% intervals")
ACCURACY = Phrase("Accuracy")
MACRO_F1 = Phrase("Macro F1")
CALIBRATION_ERROR = Phrase("Calibration error")
PRECISION = Phrase("Precision")
RECALL = Phrase("Recall")
F1 = Phrase("F1")
KNOWN_GIVEN = Phrase("Known ↓ Given →")
MISTAKES = Phrase("Commonest mistakes")
CALIBRATION_BIN = Phrase("Rows at {confidence} confidence: {count}")
WERE_RIGHT = Phrase("{accuracy} right")
