"""Why a typed span has no value."""

from seqgpt.wording.phrase import Phrase, give_codes

AMBIGUOUS = Phrase(
    "“{value}” can be read in more than one way, so it has no value. The question's locale, such "
    "as en_GB or en_US, may settle it.",
    "“{value}”有不止一种读法，因此没有解析值。设置问题的地区（locale），"
    "例如 zh_CN 或 en_US，或可确定。",
)
NOT_UNDERSTOOD = Phrase(
    "“{value}” is not understood as one exact number, so it has no value.",
    "“{value}”无法理解为一个确切的数，因此没有解析值。",
)
IN_BRACKETS = Phrase(
    "“{value}” has no value, since its brackets may or may not make it negative.",
    "“{value}”的括号可能表示负数，也可能不是，因此没有解析值。",
)
WHICH_CURRENCY = Phrase(
    "“{mark}” does not say which currency is meant. The question's locale, such as en_US, may "
    "settle it.",
    "“{mark}”未指明是哪种货币。设置问题的地区（locale），例如 zh_CN，或可确定。",
)
NO_WHOLE_DATE = Phrase(
    "“{value}” is not one date with its day, month and year, so it has no value.",
    "“{value}”不是年月日齐全的一个日期，因此没有解析值。",
)
TOO_LONG = Phrase("“{value}…” is too long to be one value.", "“{value}…”太长，不是单个值。")
NO_EMAIL = Phrase("“{value}” is not an email address.", "“{value}”不是电子邮件地址。")
NO_PHONE = Phrase("“{value}” is not a valid phone number.", "“{value}”不是有效的电话号码。")
WHICH_COUNTRY = Phrase(
    "“{value}” has no country code, so it has no value. Set the question's locale, such as en_US.",
    "“{value}”没有国家代码，因此没有解析值。请设置问题的地区（locale），例如 zh_CN。",
)

give_codes("values", globals())
