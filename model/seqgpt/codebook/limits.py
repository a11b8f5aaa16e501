"""What one request may hold. Anything larger is refused before work starts."""

MAX_TEXT_CHARS = 200_000
MAX_TEXTS = 1_000
MAX_REQUEST_CHARS = 1_000_000
MAX_LABELS = 500
# Beyond this the labels are most of a usual prompt, and so most of its time.
MANY_LABELS = 32
MAX_FIELDS = 200
MAX_LABEL_CHARS = 200
MAX_QUESTIONS = 50
MAX_CODEBOOK_CHARS = 200_000
MAX_RECORDS = 50
MAX_NEW_TOKENS = 1_024
DEFAULT_NEW_TOKENS = 256
MAX_BODY_BYTES = 8 * 2**20
