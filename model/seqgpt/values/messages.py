"""Why a typed span has no value."""

from seqgpt.wording.phrase import Phrase, give_codes

AMBIGUOUS = Phrase(
    "“{value}” can be read in more than one way, so it has no value. The question's locale, "
    "such as en_GB or en_US, may settle it."
)
NOT_UNDERSTOOD = Phrase("“{value}” is not understood as one exact number, so it has no value.")
IN_BRACKETS = Phrase("“{value}” has no value, since its brackets may or may not make it negative.")
WHICH_CURRENCY = Phrase(
    "“{mark}” does not say which currency is meant. The question's locale, such as en_US, may "
    "settle it."
)
NO_WHOLE_DATE = Phrase(
    "“{value}” is not one date with its day, month and year, so it has no value."
)
TOO_LONG = Phrase("“{value}…” is too long to be one value.")
NO_EMAIL = Phrase("“{value}” is not an email address.")
NO_PHONE = Phrase("“{value}” is not a valid phone number.")
WHICH_COUNTRY = Phrase(
    "“{value}” has no country code, so it has no value. Set the question's locale, such as en_US."
)

give_codes("values", globals())
