"""The ordinary characters for those that a PDF's fonts name."""

import re
import unicodedata
from functools import lru_cache

from seqgpt_webui.files.word.symbols import BULLET, in_unicode

UNKNOWN = "\ufffd"

# A font draws a radical and its character with one glyph, and a PDF may name either. NFKC knows
# the Kangxi radicals, but not their supplement, U+2E80 to U+2EF3. This is Unicode's property
# Equivalent_Unified_Ideograph for it, with the radical itself where there is no equivalent.
_SUPPLEMENT = (
    "⺀厂乛乚乙亻冂𠘨刀刂卜㔾小小兀尣尢𡯂巳幺彑𫜹忄心扌攵\u2e9a旡日月歺母"
    "民氵氺灬爫爫丬牛犭王𤴔目示礻𥫗糹纟罓罒㓁冗𦉫羊𦍌𦍋耂肀聿肉𦥑艹艹"
    "艹虎衤覀西见角𧢲讠贝𧾷车辶辶辶邑钅長镸长门𨸏阝雨青韦页风飞食𩙿飠"
    "饣𩠐马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟"
)
# Kangxi radicals, duplicates of ideographs, and ligatures with Arabic's shapes of letters.
_DECOMPOSED = (range(0x2F00, 0x2FD6), range(0xF900, 0xFE00), range(0xFE70, 0xFEFF))
# pdfium names a hyphen at the end of a line 2. A soft one that is drawn looks like any other.
_HYPHENS = (0x02, 0xAD, 0x2010, 0x2011)
# Such fonts have codes of their own, often filed among Unicode's private ones.
_SYMBOL_FONT = re.compile(r"(wingdings|webdings|symbol)[-_ ]?([23])?", re.IGNORECASE)
_PRIVATE_SYMBOLS = range(0xF000, 0xF100)


@lru_cache(maxsize=20_000)
def character(code: int, font: str = "", is_mapped: bool = True) -> str:
    """What a glyph stands for: nothing if it does not show, and several letters for a ligature."""
    if code in _HYPHENS and is_mapped:
        return "-"
    if symbol := _symbol(code, font):
        return symbol
    if not is_mapped or code > 0x10FFFF:
        return UNKNOWN
    if chr(code).isspace():
        return " "
    if 0x2E80 <= code < 0x2E80 + len(_SUPPLEMENT):
        return _SUPPLEMENT[code - 0x2E80]
    if any(code in block for block in _DECOMPOSED):
        return unicodedata.normalize("NFKC", chr(code))
    category = unicodedata.category(chr(code))
    if category == "Cf" and chr(code) not in "\u200c\u200d":  # joiners are part of the spelling
        return ""
    return UNKNOWN if category in ("Cc", "Co", "Cs") else chr(code)


def _symbol(code: int, font: str) -> str | None:
    if not (found := _SYMBOL_FONT.search(font)):
        return BULLET if code == _PRIVATE_SYMBOLS[0xB7] else None
    family = " ".join(filter(None, found.groups())).lower()
    # pdfium knows the ordinary codes of Symbol.
    if code in _PRIVATE_SYMBOLS or (code < 0x100 and family != "symbol"):
        return in_unicode(chr(code), family)
    return None
