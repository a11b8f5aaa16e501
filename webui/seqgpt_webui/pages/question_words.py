"""What the page says about questions, definitions and codebooks."""

from seqgpt.wording.phrase import Phrase

MORE_QUESTIONS = Phrase("More questions")
ADD_QUESTION = Phrase("Add a question")
REMOVE_QUESTION = Phrase("Remove")
QUESTION_NAME = Phrase("Name of its column")
QUESTION_KIND = Phrase("Kind")
KIND_CHOICE = Phrase("A choice of labels")
KIND_YES_NO = Phrase("Yes or no")
KIND_VALUES = Phrase("Values", context="kind values")
KIND_RECORDS = Phrase("Records")
KIND_TRANSLATION = Phrase("Translation")
ASK = Phrase("Question")
ASK_OPTIONAL = Phrase("The question that the labels answer")
NONE_LABEL = Phrase("Label for texts that none fits")
LOCALE = Phrase("Locale, such as en_GB. It settles 03/04/2021, 1.250 and $")
TYPES_HINT = Phrase(
    "After a field, write [number], [money], [date], [email] or [phone] for its type, and [one] "
    "for at most one value: total [money, one]"
)
NAMES_TYPED = Phrase("Labels or fields, or the language")
NAMES_TYPED_HINT = Phrase("PAY = a charge or an invoice\npaid = the amount paid [money, one]")
ADD_DEFINITIONS = Phrase("Add definitions")
ADVICE_PLAIN = Phrase("The model reads the definition, not the name: use a few everyday words.")
ADVICE_POSITIVE = Phrase("Say what a label is, not what it is not.")
ADVICE_ONE = Phrase("Ask one thing in each question.")
START_FROM = Phrase("Start from")
TICKETS = Phrase("Support tickets")
REVIEWS = Phrase("Reviews")
CONTRACTS = Phrase("Contracts")
REPLACE_QUESTIONS = Phrase("Replace the questions that are here?")
OPEN_BOOK = Phrase("Open a codebook")
SAVE_BOOK = Phrase("Save as a codebook")
DOWNLOAD_BOOK = Phrase("Download the codebook (questions: {count})")
CHANGED_SINCE = Phrase("Answers that have changed since the last try: {count}.")
