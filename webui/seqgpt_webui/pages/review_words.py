"""The wording of reviewing a job."""

from seqgpt.wording.phrase import Phrase

REVIEW = Phrase("Check these rows")
DOUBTFUL_FIRST = Phrase("Most useful first")
RANDOM_SAMPLE = Phrase("A random sample")
TARGET = Phrase("Accuracy needed, %")
ROW_NOTES = Phrase("More notes: {count}")
ROW_NUMBER = Phrase("Row {row}")
CHECKED = Phrase("{count} checked")
SCANNED_PAGES = Phrase("Scanned pages")
PAGE_NUMBER = Phrase("Page {number}")
OPEN_PAGE = Phrase("Open this page by itself")
ALL_CHECKED = Phrase("Every row here has been checked.")
WITH_OTHERS = Phrase("Others are checking the rows that are left.")
CONFIRM = Phrase("Confirm")
OTHER_LABEL = Phrase("Another label…")
NEW_LABEL_HINT = Phrase("+ New label, then Enter")
NO_THRESHOLD = Phrase("The model's confidence is unknown, so no rows can be accepted by it.")
NEED_SAMPLE = Phrase(
    "To learn how right the other rows are, check {count} more as a random sample."
)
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
FIRST_CHANGES = Phrase("These are the first. A download has them all.")
LEARN = Phrase("Improve the other rows with these")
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
# The card
SKIP = Phrase("Skip")
ONLY_SKIPPED = Phrase("Only the rows that you skipped are left: {count}.")
SHOW_SKIPPED = Phrase("Show them again")
NOTHING_TO_CHECK = Phrase("A translation has nothing to check.")
ONE_KEY_HINT = Phrase("A digit answers the row.")
KEYS_HINT = Phrase("A digit picks. Tab goes on, and Esc leaves a box.")
SENTIMENT_KEYS_HINT = Phrase("A digit picks a label. P, N or O gives the next sentiment.")
SENTIMENT_OF = Phrase("Sentiment of {label}")
SENTIMENT_NEEDED = Phrase("Choose one")
SELECT_HINT = Phrase("To correct one, select the right words in the text.")
USE_AS = Phrase("Use as")
ADD_VALUE = Phrase("Add another {name}")
ADD_RECORD = Phrase("Add a record")
RECORD_NUMBER = Phrase("Record {number}")
NOT_IN_TEXT = Phrase("These words are not in the text.")

# Progress
COUNT_LEFT = Phrase("{count} left in this file")
ALSO_CHECKING = Phrase("Also checking: {names}")
CHECKING_ALONE = Phrase("Nobody else is checking.")
INVITE = Phrase("Invite a colleague")
GAINED = Phrase("What checking has gained")
NOTHING_GAINED = Phrase(
    "Nothing yet. Each answer that you confirm or correct is kept, for later files too."
)
CORRECTED_SO_FAR = Phrase("Wrong answers put right: {corrected} in {count} checked rows.")
LEARNING_IN = Phrase("Check {count} more, and the other rows can learn from them.")
WHAT_CHANGED = Phrase("What has changed")
AS_WELL = Phrase("+ as well")
ALL_REMEMBERED = Phrase("The answers that were checked earlier have been carried over.")

# Learning
FIELDS_GAIN = Phrase(
    "{question}: learning takes the values from {before} to {after} right. That counts both "
    "wrong and missed ones (F1), on {count} checked rows, each left out in turn."
)
FIELDS_NO_GAIN = Phrase(
    "{question}: learning does not clearly help yet, on {count} checked rows. The model's values "
    "stand, which are {before} right (F1)."
)
CURVE = Phrase("How right it is, by the number of checked rows")
STILL_RISING = Phrase("It is still rising, so more checking should pay.")
LEVELLING_OFF = Phrase("It is levelling off.")
BY_FIELD = Phrase("Field by field")
BY_MODEL = Phrase("by the model")
BY_LEARNER = Phrase("by learning alone")
BY_BOTH = Phrase("by the model and learning")
UNFOUND = Phrase("Values that are not in their texts, and so teach nothing: {count}")
TOO_FEW_TO_TELL = Phrase("These are too few rows to tell what more would bring.")
STILL_LEARNING = Phrase("It is learning, and goes on if you leave the page.")
