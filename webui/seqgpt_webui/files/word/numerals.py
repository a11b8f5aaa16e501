"""A number in one of Word's formats, as in `iv`, `(aa)` and `十二`."""

from string import ascii_lowercase

# Past this Word has no Roman numerals, and letters would fill lines.
_MOST = 3999
_ROMAN = {
    "m": 1000,
    "cm": 900,
    "d": 500,
    "cd": 400,
    "c": 100,
    "xc": 90,
    "l": 50,
    "xl": 40,
    "x": 10,
    "ix": 9,
    "v": 5,
    "iv": 4,
    "i": 1,
}
# After the last sign come doubled ones.
_ALPHABETS = {
    "lowerLetter": ascii_lowercase,
    "upperLetter": ascii_lowercase.upper(),
    "russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "russianUpper": "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ",
    "chicago": "*†‡§",
}
_CIRCLED = "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"
# After the last sign come digits.
_SERIES = {
    "decimalEnclosedCircle": _CIRCLED,
    "decimalEnclosedCircleChinese": _CIRCLED[:10],
    "decimalEnclosedParen": "⑴⑵⑶⑷⑸⑹⑺⑻⑼⑽⑾⑿⒀⒁⒂⒃⒄⒅⒆⒇",
    "decimalEnclosedFullstop": "⒈⒉⒊⒋⒌⒍⒎⒏⒐⒑⒒⒓⒔⒕⒖⒗⒘⒙⒚⒛",
    "ideographEnclosedCircle": "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "aiueoFullWidth": "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモ",
    "irohaFullWidth": "イロハニホヘトチリヌルヲワカヨタレソツネナラム",
    "ganada": "가나다라마바사아자차카타파하",
    "chosung": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
}
_HAN_DIGITS = "〇一二三四五六七八九"
_DIGITS = {
    "decimalFullWidth": "０１２３４５６７８９",
    "decimalFullWidth2": "０１２３４５６７８９",
    "ideographDigital": _HAN_DIGITS,
    "taiwaneseDigital": _HAN_DIGITS,
    "thaiNumbers": "๐๑๒๓๔๕๖๗๘๙",
    "hindiNumbers": "०१२३४५६७८९",
}
_CARDINALS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"
)
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth "
    "fortieth fiftieth sixtieth seventieth eightieth ninetieth"
)


def numeral(number: int, number_format: str) -> str:
    """Digits where the format is unknown, or has no sign for the number."""
    if number_format in ("none", "bullet"):
        return ""
    if number_format == "decimalZero":
        return f"{number:02}"
    if number_format.startswith("0"):  # a custom one, given as "001, 002, 003, ..."
        return str(number).zfill(len(number_format.partition(",")[0]))
    if digits := _DIGITS.get(number_format):
        return str(number).translate(str.maketrans("0123456789", digits))
    if not 0 < number <= _MOST:
        return str(number)
    if letters := _ALPHABETS.get(number_format):
        rounds, place = divmod(number - 1, len(letters))
        return letters[place] * (rounds + 1)
    if signs := _SERIES.get(number_format):
        return signs[number - 1 : number] or str(number)
    return _western(number, number_format) or _han(number, number_format) or str(number)


def _western(number: int, number_format: str) -> str:
    match number_format:
        case "lowerRoman":
            return _roman(number)
        case "upperRoman":
            return _roman(number).upper()
        case "ordinal":
            last_digit = 0 if 10 < number % 100 < 20 else number % 10
            return str(number) + {1: "st", 2: "nd", 3: "rd"}.get(last_digit, "th")
        case "cardinalText" if number < 100:
            return _in_english(number, _CARDINALS.split()).capitalize()
        case "ordinalText" if number < 100:
            return _in_english(number, _ORDINALS.split()).capitalize()
    return ""


def _roman(number: int) -> str:
    written = ""
    for sign, worth in _ROMAN.items():
        count, number = divmod(number, worth)
        written += sign * count
    return written


def _in_english(number: int, words: list[str]) -> str:
    """The `words` go from one to twenty, and then by tens."""
    if number <= 20:
        return words[number - 1]
    tens, ones = divmod(number, 10)
    if not ones:
        return words[17 + tens]
    return f"{_CARDINALS.split()[17 + tens]}-{words[ones - 1]}"


def _han(number: int, number_format: str) -> str:
    if not number_format.startswith(("chinese", "taiwanese", "japaneseCounting", "ideographLegal")):
        return ""
    import cn2an

    if number_format in ("chineseCounting", "taiwaneseCounting") and number >= 100:
        return numeral(number, "ideographDigital")
    written = str(cn2an.an2cn(number, "up" if "Legal" in number_format else "low"))
    if number_format == "ideographLegalTraditional":
        return written.translate(str.maketrans("贰叁陆", "貳參陸"))
    if number_format == "japaneseCounting":
        return written.replace("零", "").replace("一百", "百").replace("一十", "十")
    return written
