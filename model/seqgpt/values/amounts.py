"""Numbers and money.

Finding is generous and reading is strict. A place takes in all that may change its number, and it
has a value only when all of it is understood.
"""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import product

from seqgpt.values import figures, messages
from seqgpt.values.currencies import currencies_of
from seqgpt.values.figures import HAN_DIGITS, HAN_UNITS, NUMBER_WORD
from seqgpt.values.locales import LETTER, territory_of
from seqgpt.values.magnitudes import magnitude_pattern, powers
from seqgpt.values.reading import Place, Reading

_FLAGS = re.IGNORECASE | re.VERBOSE
_HAN = HAN_DIGITS + HAN_UNITS
_MINUS = r"\-−–‐‑‒﹣－"
_INVISIBLE = "\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069"
_GAP = f"[ {_INVISIBLE}]{{0,3}}"
_DIGITS = r"""
    (?: \d{1,3}(?:[ ]\d{3}(?!\d))+ | \d+ | (?<![\w.])\.\d+ )
    (?: [.,'’．٫٬]\d+ | ，\d{3}(?!\d) )*"""
_WORDS = rf"{NUMBER_WORD}(?:[ {_MINUS}](?:and[ ])?{NUMBER_WORD})*"
_HAN_NUMERAL = rf"[{_HAN}]+(?:[点點][{HAN_DIGITS}]+)?"
_FIGURE = f"(?:{_DIGITS}|{_WORDS}|{_HAN_NUMERAL})"
_UNIT = r"""
    [ ]?(?:[%％]|percent\b|per[ ]cent\b)
    | (?:st|nd|rd|th|x|pcs?|[km]?g|lbs?|oz|[kc]m|m?l|ft|h|hrs?|mins?|[ap]m|[kmgt]b|kwh?|mph)\b"""
_CENTS = r"(?:cents?|pence|paise|sen)\b"
_NOT_MONEY = re.compile(r"\d[-/:]\d|[%％]|percent|[A-Za-z]-?\d|\d[A-Za-z]", re.IGNORECASE)
# Cents before a receipt's code for a tax or after a hyphen, and the w that is typed for 万.
_MAY_BE_MONEY = re.compile(r"[.,]\d\d[A-Z]$|[^\W\d]-\d+[.,]\d\d$|\dw$")
# A last digit after one of these counts in the next smaller unit: 24万6, 3块5.
_HAN_STEPS = "百千万萬亿億元圆圓块塊"
# In 240元一晚 and 5万一平米, 一 means "per".
_PER = re.compile(
    rf"(?:(?<=[\d{_HAN_STEPS}钱錢角毛])|(?<=[{_HAN_STEPS}][{HAN_DIGITS}]))一"
    "(?=[个個晚夜天日周月年斤平件次人位份张張间間套台瓶杯包盒碗条條本只双雙箱袋米克吨小公节课顿趟])"
)
_MAX_MAGNITUDES = 3


def find_amounts(text: str, locale: str, *, is_money: bool) -> Iterator[Place]:
    """Where money is sought, dates, codes, rates and measures are left out."""
    words_end = None
    for found in _finder(locale).finditer(_PER.sub("每", text)):
        start, end = found.span()
        has_currency = found["symbol"] or found["name"] or found["suffix"]
        opening = re.search(r"[(（] ?$", text[max(0, start - 2) : start])
        closing = re.match(r" ?[)）]", text[end : end + 2])
        if opening and closing and words_end != start - 2:  # as in "thirty (30) days"
            start, end = start - len(opening[0]), end + len(closing[0])
        elif _is_bullet(text, start, end):
            start += 2
        words_end = end if found["figure"][0].isalpha() else None
        may_be_money = has_currency or found["magnitude"] or _MAY_BE_MONEY.search(found[0])
        if not is_money or may_be_money or not _NOT_MONEY.search(found[0]):
            yield Place(start, end, found.start("figure"))


def read_amount(written: str, locale: str, *, is_money: bool) -> Reading:
    text = _plain(written)
    if re.fullmatch(r"\(.*\)", text):
        return Reading(note=messages.IN_BRACKETS(value=written))
    found = _reader(locale).fullmatch(text)
    values = _values(found, written, locale, is_money=is_money) if found else set()
    if re.fullmatch(r"[\d.,]+L", text, re.IGNORECASE) and territory_of(locale) == "IN":
        values = set()  # lakhs or litres
    if re.search("¢|(?<![A-Z])(?:[KMBT]|MM)[$€£¥]", text):
        values = set()  # a part of a currency, as "50 cents" is, or a multiple such as M€
    if not found or len(values) != 1:
        return Reading(
            note=(messages.AMBIGUOUS if values else messages.NOT_UNDERSTOOD)(value=written)
        )
    (value,) = values
    number = int(value) if value == int(value) else float(value)
    if not is_money or not (marks := _marks(found)):
        return Reading(number)
    # In "$40 CAD" the mark that is sure overrules what the locale makes of the other.
    codes = _codes(marks, "") or _codes(marks, locale)
    if len(codes) == 1:
        return Reading(number, codes.pop())
    return Reading(number, note=messages.WHICH_CURRENCY(mark=" ".join(marks)))


def _is_bullet(text: str, start: int, end: int) -> bool:
    """As in "- 3 towels"."""
    begins_a_line = text[start - 1 : start] in ("", "\n") and re.fullmatch(
        r"[-–] \d+", text[start:end]
    )
    return bool(begins_a_line and re.fullmatch(r" [^\W\d]{2}", text[end : end + 3]))


@lru_cache(maxsize=16)
def _finder(locale: str) -> re.Pattern[str]:
    currencies, magnitude = currencies_of(locale), magnitude_pattern(locale)
    symbol = f"(?:{currencies.symbol})"
    before = rf"""
        (?P<symbol>{symbol}) (?:\n|{_GAP}) (?P<bracket>\()?
      | [{_MINUS}] {_GAP} | [+±▲△▼{_INVISIBLE}] | (?<!\S)[—<>≤≥]
      | \b(?:minus|negative)[ ] | [负負][ ]? | 零下
      | 百分之 | [几幾数數上半](?=[{HAN_UNITS}])
      | \b(?:half|quarter|few|several|many|couple|tens|hundreds)[ -](?:of[ ])?(?:a[ -])?
        (?=hundred|thousand|[a-z]+illion)
      | \bof[ ]a[ ](?=hundred|thousand|[a-z]+illion)  # as after "a third"
      | (?<!{LETTER})(?!{NUMBER_WORD}){LETTER}{{1,20}}
        (?=[{_MINUS}]?\d|[{_MINUS}]{NUMBER_WORD})  # A-66, multi-million"""
    # In "3 to 5 million" the magnitude is the first number's too. A year is no such number.
    span_of_values = rf"""
        (?<!\b(?:19|20)\d\d) (?: [ ]?[{_MINUS}~～〜至到][ ]? | [ ](?:to|and|or)[ ] )
        {symbol}? {_FIGURE} (?=[ ]?{magnitude})"""
    after = rf"""
        {_GAP} (?P<name>{currencies.name}) (?: [ ]\d\d\b(?![.,:/]\d|[ ]{_CENTS}) | [\d{_HAN}]+ )?
      | (?: (?![ ]) | [ ](?!{symbol}[ ]?[{_MINUS}(]?\d)
          | (?(symbol)(?!)|[ ](?={symbol}[ ]\d[\d.,]*[ ]{symbol})) )
        [{_INVISIBLE}]* (?P<suffix>{symbol})
      | (?![ ][A-Za-z][-&\#'’]) [ -]?(?P<magnitude>{magnitude})  # but not a $12 K-cup
        (?: [ ]?{_FIGURE}(?=[ ]?(?:hundred|thousand|million|lakh|[万萬千만천])) )?
      | (?:\+|[ -](?:plus|odd))(?=[ ]?{magnitude}) | (?:(?<=illion)|(?<=thousand)),[ ]{_WORDS}
      | [ ]?[(（](?:in[ ])?{magnitude}[^()（）]{{0,12}}[)）] | (?<=[.,]\d\d)[{_MINUS}][A-Z]\b
      | (?(symbol)[ ][TL]\b(?![-&\#'’])|(?!)) | (?(bracket)\)|(?!)) | [ ]?[CD]R\b | [.,]-(?!\w)
      | [{_MINUS}](?![\w{_MINUS}$€£¥]) | [{_MINUS}~～/:_·*^+{_INVISIBLE}] {symbol}? {_DIGITS}
      | [ ]\d+/\d+\b(?!/) | [ ]?[¼-¾⅐-⅞] | [²³¹⁰-⁻]+ | [ ]?[x×*][ ]?10(?=[\^²³⁰-⁻])
      | (?:[ ]and)? (?:[ ]{_FIGURE})? [ ]{_CENTS}
      | (?:[ ]and[ ](?:a|one))? [ -](?:half|halves|(?:third|quarter|fourth|fifth|eighth|tenth)s?)\b
      | [ ]point(?:[ ]{NUMBER_WORD})+
      | 分之 | [多余餘几幾来半成折角毛兆] | [个個]半 | [点點](?=\d)
      | (?<=[角毛][\d{HAN_DIGITS}])分 | (?<=[元圆圓]零.)分
      | {_UNIT} | {LETTER}+ | [{_HAN}]+ | {_DIGITS}
      | (?<=[{_HAN_STEPS}][\d{HAN_DIGITS}]) (?![的了左就每吧啊呢]) [\u4e00-\u9fff]  # 10元3斤
    """
    return re.compile(
        f"(?:{before}\n){{0,5}} (?P<figure>{_FIGURE}) (?:{span_of_values})? (?:{after})*", _FLAGS
    )


@lru_cache(maxsize=16)
def _reader(locale: str) -> re.Pattern[str]:
    """For a text that is `_plain`."""
    currencies = currencies_of(locale)
    han_digit = rf"[\d{HAN_DIGITS}]"
    return re.compile(
        rf"""
        (?: (?P<sign>-|minus[ ]|negative[ ]|[负負][ ]?|零下) | \+ | 百分之 )?
        (?: (?P<prefix>{currencies.symbol})[ ]? (?(sign) | (?P<inner_sign>-|(?P<bracket>\())? ) )?
        (?: (?P<digits>[\d.](?:[\d.,'’ ]*\d)?) | (?P<words>{_WORDS})
          | (?P<han>[\d{_HAN}]+(?:[ ][\d{_HAN}]+)?(?:[点點][{HAN_DIGITS}]+)?) )
        (?P<magnitudes>(?:[ -]?(?:{magnitude_pattern(locale)}|t\b)\.?){{0,{_MAX_MAGNITUDES}}}?)
        (?(bracket)\)) (?:[.,]-)?
        (?: [ ]?(?P<suffix>{currencies.name}|{currencies.symbol})
            (?: (?:[ ]and)?[ ](?P<cents>\d\d?|{_WORDS})[ ]{_CENTS}
              | (?<=[元圆圓块塊]) (?: (?P<jiao>{han_digit})[角毛]? | 零 )
                (?: (?<=[角毛零])(?P<fen>{han_digit})分? )? )?
          | (?(prefix)(?!)|(?:{_UNIT}))
        )?""",
        _FLAGS,
    )


def _plain(written: str) -> str:
    if re.search(r"[²³¹⁰-⁻]|\d(?:\s{2,}|[\t-\r\x85\u2028\u2029])\d|(?<=[0-9])，", written):
        return ""  # NFKC would make digits of a power, and one number of two cells or a list
    text = re.sub(f"[{_INVISIBLE}]", "", unicodedata.normalize("NFKC", written))
    text = re.sub(r"\d", lambda digit: str(int(digit[0])), text)
    return " ".join(re.sub(f"[{_MINUS}]", "-", text).translate(str.maketrans("٫٬", ".,")).split())


def _marks(found: re.Match[str]) -> list[str]:
    return [mark for mark in (found["prefix"], found["suffix"]) if mark]


def _codes(marks: list[str], locale: str) -> set[str]:
    return set(filter(None, map(currencies_of(locale).code, marks)))


def _values(found: re.Match[str], written: str, locale: str, *, is_money: bool) -> set[Decimal]:
    """Every way to read it."""
    scales = _scales(found, locale, is_money=is_money or bool(_marks(found)))
    sign = -1 if found["sign"] or found["inner_sign"] else 1
    parts = product(_figures(found, written, locale), scales, _fractions(found))
    return {sign * (figure * scale + fraction) for figure, scale, fraction in parts}


def _figures(found: re.Match[str], written: str, locale: str) -> set[Decimal]:
    if found["words"]:
        return figures.read_words(found["words"])
    if found["han"]:
        return figures.read_han(found["han"])
    digits, marks = found["digits"], _marks(found)
    has_point = any(map(currencies_of(locale).has_decimal_point, marks))
    has_point |= bool(re.search(f"[{HAN_UNITS}]", found["magnitudes"]))
    values = figures.read_digits(digits, locale, has_decimal_point=has_point)
    if has_point and found["magnitudes"] and len(values) > 1:  # $1.250 billion
        return {min(values)}
    is_surely_one = "," in digits or " 0" in digits or (found["suffix"] and "." not in digits)
    if re.search(r"\d \d", written) and not (is_surely_one or figures.groups_by_spaces(locale)):
        return values and values | {Decimal(digits.split()[0])}  # 14 862 may be two numbers
    return values


def _scales(found: re.Match[str], locale: str, *, is_money: bool) -> set[int]:
    written = found["magnitudes"]
    # A letter that stands apart may be a size, and one after cents a receipt's code for a tax.
    tax_codes = ("T",) if found["prefix"] else ("B", "T")
    if re.search(r"[.,]\d\d$", found["digits"] or "") and written in tax_codes:
        return set()
    if re.fullmatch(r"[ -][A-Za-z]\.?", written) and not found["suffix"]:
        return set()
    words = re.findall(rf"{magnitude_pattern(locale)}|t\b", written, re.IGNORECASE)
    is_foreign = bool(re.search(r",\d\d?$", found["digits"] or ""))
    each = (powers(word, locale, is_money=is_money, is_foreign=is_foreign) for word in words)
    return {10 ** sum(exponents) for exponents in product(*each)}


def _fractions(found: re.Match[str]) -> set[Decimal]:
    """What cents add, or the 角 and 分 of a yuan."""
    if cents := found["cents"]:
        counts = {Decimal(cents)} if cents.isdigit() else figures.read_words(cents)
        return {count / 100 for count in counts if count < 100}
    if not (found["jiao"] or found["fen"]):
        return {Decimal(0)}
    jiao, fen = (figures.read_han(found[name] or "0") for name in ("jiao", "fen"))
    return {tenths / 10 + hundredths / 100 for tenths, hundredths in product(jiao, fen)}
