"""A bare number, in digits, in English words or in Chinese numerals."""

import re
from decimal import Decimal

from seqgpt.values.locales import load_locale

HAN_DIGITS = "零〇一二两兩三四五六七八九壹贰貳叁參肆伍陆陸柒捌玖"
HAN_UNITS = "十百千万萬亿億拾佰仟廿"
NUMBER_WORD = (
    r"\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
    r"|hundred|thousand|[mb]illion|trillion)\b"
)
_SIMPLIFIED = str.maketrans("〇兩萬億貳參陸點", "零两万亿贰叁陆点")
_WITH_POINT = re.compile(r"(\d*|[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d+)?")
_SWAPPED = str.maketrans(",.", ".,")
_SPACED = re.compile(r"[1-9]\d{0,2}(?:[ '’]\d{3})+(?:[.,]\d+)?")


def read_digits(digits: str, locale: str, *, has_decimal_point: bool) -> set[Decimal]:
    """Two readings where `1,250` may have three decimals or none.

    `has_decimal_point` says that the currency or the language beside it is written with points.
    """
    from babel.numbers import get_decimal_symbol

    if re.search("[ '’]", digits):
        if not _SPACED.fullmatch(digits):
            return set()
        return {Decimal(re.sub("[ '’]", "", digits).replace(",", "."))}
    by_point, by_comma = _with_point(digits), _with_point(digits.translate(_SWAPPED))
    if locale:
        uses_comma = get_decimal_symbol(load_locale(locale)) == ","
        if uses_comma and has_decimal_point:  # £1,250 in a German text may be either
            return by_point | by_comma
        return (by_comma or by_point) if uses_comma else (by_point or by_comma)
    if has_decimal_point and "," in digits:
        return by_point or by_comma
    return by_point | by_comma


def groups_by_spaces(locale: str) -> bool:
    from babel.numbers import get_group_symbol

    return bool(locale) and get_group_symbol(load_locale(locale)).isspace()


def read_words(words: str) -> set[Decimal]:
    import number_parser

    number = number_parser.parse_number(words, "en")
    return set() if number is None else {Decimal(number)}


def read_han(numeral: str) -> set[Decimal]:
    """Digits may be mixed in, as in 1亿2000万 and in the spoken 24万6."""
    import cn2an

    numeral = numeral.translate(_SIMPLIFIED).replace(" ", "")
    # Is 24万65 short for 246,500? 三四 is "three or four", and a last 两 a weight.
    unclear = rf"万[1-9]\d\d?$|亿[1-9]\d*$|千[1-9]\d$|^[{HAN_DIGITS}]{{2}}$|\d[{HAN_DIGITS}]|.两$"
    if re.search(unclear, numeral):
        return set()
    try:
        numeral = re.sub(r"(?<=\D)0+", "零", numeral)
        numeral = re.sub(r"\d+", lambda digits: cn2an.an2cn(digits[0]), numeral)
        numeral = f"一{numeral}" if numeral[0] in "百千万亿" else numeral
        return {Decimal(str(cn2an.cn2an(numeral, "normal")))}
    except (ValueError, KeyError):
        return set()


def _with_point(digits: str) -> set[Decimal]:
    return {Decimal(digits.replace(",", ""))} if _WITH_POINT.fullmatch(digits) else set()
