"""The wording of the pages."""

from seqgpt.wording.phrase import Phrase

# Frame
TAGLINE = Phrase("Classify and extract, with no training")
ANALYZE = Phrase("Analyze")
DIAGNOSTICS = Phrase("Diagnostics")
CONNECTING = Phrase("Connecting")
LOADING = Phrase("Loading")
RESTARTING = Phrase("Restarting")
READY = Phrase("Ready")
FAILED = Phrase("Failed")
STOPPED = Phrase("Stopped")
PAGE_REFUSED = Phrase(
    "The service does not know this page's address, and refuses its requests. Start it with:"
)
SERVICE_IS_DOWN = Phrase(
    "The service is down or out of reach. Your input is kept, and the page goes on by itself "
    "when the service is back."
)
OFFLINE = Phrase("Down")
CLEAR = Phrase("Clear")
CONFIRM_CLEAR = Phrase(
    "Clear the texts, labels, answers and upload that this browser keeps? Jobs stay until you "
    "delete them."
)
FALLBACK_TITLE = Phrase(
    "This is not SeqGPT but a stand-in. It misses many values, extracts nothing from Chinese, "
    "and labels Chinese only roughly."
)
TEXTS_GO_TO = Phrase("Your texts are sent to another server: {address}")
CONFIDENCE_UNKNOWN = Phrase("confidence unknown")
ONLY_TRANSLATES = Phrase(
    "This is a translation model. For labels and fields, start the service with SeqGPT."
)
FALLBACK_HOW = Phrase("How to get SeqGPT")
FALLBACK_ASK = Phrase(
    "SeqGPT could not be downloaded, so {model} answers. Whoever runs this service can start it "
    "again in one of these ways:"
)
FALLBACK_MIRROR = Phrase("through a mirror of Hugging Face")
FALLBACK_MODELSCOPE = Phrase("from ModelScope")
FALLBACK_FOLDER = Phrase("from a folder that you copied here")

# Analyze
CLASSIFY = Phrase("Classify")
EXTRACT = Phrase("Extract")
FREE_PROMPT = Phrase("Free prompt")
TRANSLATE = Phrase("Translate")
SOURCE_LANGUAGE = Phrase("Translate from")
TARGET_LANGUAGE = Phrase("Translate into")
DETECT = Phrase("Any language")
TRANSLATE_EMPTY = Phrase("The translation appears here, with its paragraphs.")
GENERATE = Phrase("Generate")
TEXT = Phrase("Text")
TEXT_HINT = Phrase("Type or paste here")
LABELS = Phrase("Labels")
LABELS_HINT = Phrase("With commas between them, or one a line")
FIELDS = Phrase("Fields")
FIELDS_HINT = Phrase("person, city, date, or a question")
UNDERSTOOD = Phrase("Read as {count}:")
OPTIONS = Phrase("Options")
MULTI_LABEL = Phrase("Several labels may apply")
PROMPT = Phrase("Prompt")
PROMPT_HINT = Phrase("Sent as it is. SeqGPT expects it to end with [GEN].")
SHORTCUT = Phrase("Shift+Enter runs it")
OPEN_DOCUMENT = Phrase("Open a document")
ON_PAGE = Phrase("page {number}")
TRY = Phrase("Try")
CLASSIFY_EMPTY = Phrase(
    "Give a text and two or more labels, or try an example. A whole file goes under Projects."
)
EXTRACT_EMPTY = Phrase("Give a text and name what to find in it, or try an example.")
GENERATE_EMPTY = Phrase("The model's own words appear here.")
WORKING = Phrase("Working…")
STOP = Phrase("Stop")
INPUT_CHANGED = Phrase("The input has changed since this answer.")
NO_REPLY = Phrase("No answer came back. Try again.")
UNREADABLE_FORM = Phrase("The page sent something unreadable. Check the numbers, or reload it.")
COPY = Phrase("Copy")
ANSWER = Phrase("Answer")
NO_LABEL = Phrase("No label")
NO_LABEL_FITS = Phrase("No label seems to fit")
CLOSEST_LABEL = Phrase("The closest is “{label}”. The bars say which would win if one had to.")
FIELD = Phrase("Field")
VALUE = Phrase("Value")
POSITION = Phrase("Position")
CONFIDENCE = Phrase("Confidence")
NOT_FOUND = Phrase("not found")
NOTHING_WRITTEN = Phrase("The model wrote nothing.")
REQUEST = Phrase("Request")
FROM_CACHE = Phrase("from the cache")
QUEUE = Phrase("Queue")
TOKENIZE = Phrase("Tokenize")
DECODE = Phrase("Decode")
TOTAL = Phrase("Total")
