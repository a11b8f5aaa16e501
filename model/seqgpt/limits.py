"""What one request may hold. Anything larger is refused before work starts."""

MAX_TEXT_CHARS = 200_000
MAX_TEXTS = 1_000
MAX_REQUEST_CHARS = 1_000_000
MAX_LABELS = 500
MAX_FIELDS = 200
MAX_LABEL_CHARS = 200
MAX_NEW_TOKENS = 1_024
MAX_BODY_BYTES = 8 * 2**20
