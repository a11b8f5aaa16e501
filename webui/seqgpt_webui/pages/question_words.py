"""What the page says about questions, definitions and codebooks."""

from seqgpt.wording.phrase import Phrase

ADD_QUESTION = Phrase("Add a question")
REMOVE_QUESTION = Phrase("Remove this question")
QUESTION_NAME = Phrase("Name of its column")
QUESTION_KIND = Phrase("Kind of question")
KIND_CHOICE = Phrase("A choice of labels")
KIND_YES_NO = Phrase("Yes or no")
KIND_VALUES = Phrase("Fields to extract")
KIND_RECORDS = Phrase("Records, such as a bill's lines")
KIND_TRANSLATION = Phrase("Translation")
ASK = Phrase("Question")
ADD_DEFINITIONS = Phrase("Add definitions")
ADVICE_PLAIN = Phrase("The model reads the definition, not the name: use a few everyday words.")
ADVICE_POSITIVE = Phrase("Say what a label is, not what it is not.")
ADVICE_ONE = Phrase("Ask one thing in each question.")
START_FROM = Phrase("Start from…")
TICKETS = Phrase("Support tickets")
REVIEWS = Phrase("Reviews")
CONTRACTS = Phrase("Contracts")
OPEN_BOOK = Phrase("Open a codebook")
SAVE_BOOK = Phrase("Download as a codebook")
FELT_POSITIVE = Phrase("positive")
FELT_NEGATIVE = Phrase("negative")
FELT_NEUTRAL = Phrase("neutral")
FELT_UNKNOWN = Phrase("sentiment unknown")
# The editor
LABEL = Phrase("Label")
DEFINITION = Phrase("Definition")
DEFINITION_HINT = Phrase("optional")
TYPE = Phrase("Type")
TYPE_TEXT = Phrase("Text")
TYPE_NUMBER = Phrase("Number")
TYPE_MONEY = Phrase("Money")
TYPE_DATE = Phrase("Date")
TYPE_EMAIL = Phrase("Email")
TYPE_PHONE = Phrase("Phone")
ONE_VALUE = Phrase("One value")
MORE_LABELS = Phrase("More labels")
MORE_FIELDS = Phrase("More fields")
ADD_TYPES = Phrase("Add types and definitions")
TO_TABLE = Phrase("Add to the table")
LABEL_GROUP = Phrase("Group")
ADD_GROUPS = Phrase("Put labels in groups")
ADD_ROW = Phrase("Add a row")
REMOVE_ROW = Phrase("Remove {name}")
CAN_UNDO = Phrase("What was here before can be brought back.")
UNDO = Phrase("Undo")
CLOSE = Phrase("Close")

# A question's settings, by their names
SETTING_ASK = Phrase("The question that the labels answer")
SETTING_NONE = Phrase("Label for texts that none fits")
SETTING_NONE_BELOW = Phrase("Below this fit of the best label, none fits")
SETTING_MULTI_LABEL = Phrase("Several labels may apply")
SETTING_SENTIMENT = Phrase("A sentiment for each label")
SETTING_MIN_CONFIDENCE = Phrase("Minimum confidence. Below it there is no label.")
SETTING_SHORTLIST = Phrase("Of many labels, weigh only the closest")
SETTING_ABSENT_THRESHOLD = Phrase(
    "Confidence needed to call a field absent. Higher finds more values, and more wrong ones."
)
SETTING_LOCALE = Phrase("Locale, such as en_GB. It settles 03/04/2021, 1.250 and $")
SETTING_MAX_NEW_TOKENS = Phrase("Longest answer, in tokens")

# The step Questions
QUESTIONS_HINT = Phrase("Give labels to sort the texts by, fields to find in them, or both.")
RUN_IT_IN = Phrase("Is it the next file of a project? Run it in")
CREATE_PROJECT = Phrase("Create the project")
SAVE_AND_RUN = Phrase("Save and run the file")
DISCARD = Phrase("Discard the changes")
CHANGED_BY_ANOTHER = Phrase(
    "Somebody has changed these questions since you began. Discard your changes to see theirs."
)
CONFIRM_RENAME = Phrase(
    "“{old}” is now written “{new}”. Renaming gives it all the answers of “{old}”."
)
CONFIRM_DROPPED = Phrase(
    "These leave the questions: {names}. What people have answered for them is kept, but counts "
    "again only when they return under the same name."
)
NOT_THE_SAME = Phrase("It is another label: leave the answers")
SAVE_ANYWAY = Phrase("Save anyway")
TRIAL = Phrase("Trial")
TRIAL_OF = Phrase("{count} of {rows} rows, from the column “{column}”.")
WRONG_COLUMN = Phrase("Wrong column?")
TRIAL_HINT = Phrase("The answers appear here as you write the questions.")
TRY_IT = Phrase("Try it")
