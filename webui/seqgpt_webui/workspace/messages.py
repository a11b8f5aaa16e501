"""What the shared operations say."""

from seqgpt.wording.phrase import Phrase, give_codes

NAME_IT = Phrase("Give the project a name of up to {limit} characters.")
CHANGED_ELSEWHERE = Phrase(
    "The project's questions were changed elsewhere, so nothing was stored. Start from them as "
    "they are now."
)
HAS_ITS_QUESTIONS = Phrase(
    "A project has its own questions, so give no labels, fields or codebook with it."
)
IN_A_PROJECT = Phrase("This job is in a project already.")
NOTHING_DELETED = Phrase(
    "Nothing of yours has been deleted under that id, or it has gone for good."
)

NAMES_SWAPPED = Phrase(
    "“{name}” swaps its name with another label. Save one of them under a third name first."
)
OWNERS_ONLY = Phrase("Only an owner of the project can do that. You are a reviewer.")
BAD_LINK = Phrase("This link does not open a project. It may have been revoked.")
NO_SUCH_LINK = Phrase("The project has no such link.")
BAD_PERSONAL_LINK = Phrase("This personal link is not whole. Copy it again.")

NEWER_PROJECT = Phrase("This project is of version {version}, which only a newer release reads.")
NOT_A_PROJECT = Phrase("This cannot be read as a project: {cause}")
NEWER_ARCHIVE = Phrase("This archive is of version {version}, which only a newer release reads.")
NOT_AN_ARCHIVE = Phrase("This cannot be read as a project's archive: {cause}")
IN_EXAMPLE = Phrase("Example {number}: {reason}")
IN_ROW = Phrase("Row {number}: {reason}")
NO_ANSWER_COLUMN = Phrase(
    "No column has known answers. Name one after a question or field ({names}), or choose it as "
    "the known answers."
)

NO_SUCH_QUESTION = Phrase("There is no question “{name}” that a person can answer.")
NO_SUCH_EXAMPLE = Phrase("The project has no such example.")
NO_SUCH_ROW = Phrase(
    "The job has no answered row {row}. Rows are numbered as in the file, header included."
)
UNKNOWN_NAME = Phrase("“{name}” is no label or field of the question.")
NO_SUCH_SENTIMENT = Phrase("“{name}” is no sentiment. Give positive, negative or neutral.")
TAKES_NO_SENTIMENT = Phrase(
    "“{name}” takes no sentiment. Only a chosen label does, where its question asks for them."
)
ONE_LABEL_ONLY = Phrase("This question takes one label a text.")
ONE_VALUE_ONLY = Phrase("“{name}” can have only one value.")
WHOLE_ANSWER = Phrase(
    "Give an answer for each of the job's questions, and for no other. See “{name}”."
)
ANSWERS_BY_NAME = Phrase("This job has several questions, so give `answers` by their names.")
ANSWERED_ELSEWHERE = Phrase(
    "Somebody has answered “{text}” in the meantime, so nothing was stored. Look at it again."
)
ANSWERED_BY_ANOTHER = Phrase(
    "“{text}” has another answer, given by {name}, so nothing was stored. Leave that text out, "
    "or look at the answer and change it there."
)
ROW_CHANGED = Phrase(
    "Row {row} was changed elsewhere after it was shown here, so nothing was stored."
)
GIVEN_ELSEWHERE = Phrase(
    "The answer to row {row} was not given in this job's review, so it cannot be taken back "
    "here. Change it, or delete its example."
)
NOT_FINISHED = Phrase("Review begins when the job has ended.")
AWAITS_EXAMPLES = Phrase(
    "The model cannot read this language, so the job waits for examples. Check {count} rows, or "
    "add known answers, and it answers the others from them, as long as learning is on."
)
NOT_VALUES = Phrase("“{cell}” is neither a JSON map of fields to values nor a list of spans.")
NOTHING_TO_REVIEW = Phrase("A translation cannot be reviewed.")

CLOSE_CALL = Phrase("A close call: “{first}” {first_share}, “{second}” {second_share}.")
LABEL_SHARE = Phrase("The label has a confidence of {share}.")
WEAK_SENTIMENT = Phrase("The sentiment of “{label}” has a confidence of {share}.")
MAY_APPLY = Phrase("“{label}” applies with a confidence of {share}.")
NONE_FITS = Phrase("The closest label, {label}, seems not to fit.")
WEAK_VALUE = Phrase("The value “{value}” for {field} has a confidence of {share}.")
NO_CONFIDENCE = Phrase("The model's confidence is unknown.")
NOTHING_FOUND = Phrase("No value was found for any field.")
DRAWN = Phrase("Drawn at random, to measure accuracy.")
VALUE_LACKING = Phrase("A field that most texts have was not found.")
TEACHES = Phrase("Unsure, and like other rows that nobody has checked.")

give_codes("workspace", globals())
