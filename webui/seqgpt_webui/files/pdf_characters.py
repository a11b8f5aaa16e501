"""The ordinary characters for those that a PDF's fonts name."""

import unicodedata
from functools import lru_cache

UNKNOWN = "\ufffd"
TICKED, UNTICKED = "☒", "☐"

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
# Symbol fonts have codes of their own. Wingdings comes last, as its name starts the others'.
_SYMBOLS = {
    "wingdings2": {0x4F: "✗", 0x50: "✓", 0xA3: UNTICKED, 0x2A: UNTICKED, 0x97: "•"}
    | dict.fromkeys((0x51, 0x52, 0x53, 0x54), TICKED),
    "wingdings3": {},
    "wingdings": {0xFB: "✗", 0xFC: "✓"}
    | dict.fromkeys((0x78, 0xFD, 0xFE), TICKED)
    | dict.fromkeys((0x6F, 0x70, 0x71, 0x72, 0xA8), UNTICKED)
    | dict.fromkeys((0x6C, 0x6E, 0x75, 0x76, 0x9F, 0xA7, 0xD8), "•"),
}
_PRIVATE_SYMBOLS = 0xF000


@lru_cache(maxsize=20_000)
def character(code: int, font: str, is_mapped: bool) -> str:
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
    if code >> 8 not in (0, _PRIVATE_SYMBOLS >> 8):
        return None
    if code & 0xFF == ord(" "):
        return " "
    name = "".join(filter(str.isalnum, font.lower()))
    for family, symbols in _SYMBOLS.items():
        if family in name:
            return symbols.get(code & 0xFF, UNKNOWN)
    return "•" if code == _PRIVATE_SYMBOLS + 0xB7 else None
