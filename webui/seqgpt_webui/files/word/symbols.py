"""Characters in a font of symbols, where `þ` shows as a ticked box, as what they look like."""

TICKED, UNTICKED = "☒", "☐"
# Also stands for any ornament that has no meaning here.
BULLET = "•"

# Word files a symbol font's 256 characters here, among Unicode's private ones.
_PRIVATE = range(0xF000, 0xF100)


def _from(first: int, signs: str) -> dict[int, str]:
    return dict(enumerate(signs, first))


_FONTS = {
    "wingdings": {
        **dict.fromkeys((0x78, 0xFD, 0xFE), TICKED),
        **dict.fromkeys((0x6F, 0x70, 0x71, 0x72, 0xA8), UNTICKED),
        0x28: "☎",
        0x2A: "✉",
        0xAB: "★",
        0xB6: "☆",
        0xFB: "✗",
        0xFC: "✓",
        **_from(0x4A, "☺😐☹"),
        **_from(0x6C, "●○■"),
        **_from(0x80, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿"),
        **_from(0xA1, "○○○◉◎"),
        **_from(0xDF, "←→↑↓"),
        **_from(0xE7, "←→↑↓"),
    },
    "wingdings 2": {
        **dict.fromkeys((0x51, 0x52, 0x53, 0x54), TICKED),
        **dict.fromkeys((0x2A, 0x30, 0x35, 0xA3, 0xA4, 0xA5, 0xA6), UNTICKED),
        0x4F: "✗",
        0x50: "✓",
        0xA2: "■",
        **_from(0x69, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿"),
        **_from(0x98, "●○○○○◉◉"),
    },
    "wingdings 3": {},
    "webdings": {0x61: "✓", 0x63: UNTICKED, 0x67: "■", 0x72: "✗"},
    "symbol": {
        **_from(0x21, "!∀#∃%&∋()*+,−./0123456789:;<=>?≅"),
        **_from(0x41, "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾"),
        **_from(0x61, "αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}~"),
        **_from(0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…"),
        **_from(0xD2, "®©™∏√⋅"),
        **_from(0xE2, "®©™∑"),
        # The font lacks these, so Word draws an empty box, which forms use as one.
        **dict.fromkeys((0x7F, 0x80, 0xF0, 0xFF), UNTICKED),
    },
}


def in_unicode(text: str, font: str) -> str:
    if (signs := _FONTS.get(font.lower())) is None:
        return text
    return "".join(_sign(character, signs) for character in text)


def symbol(code: int, font: str) -> str:
    """A character that was inserted by its number in a font."""
    shown = in_unicode(chr(code), font)
    return shown if shown.isprintable() or shown.isspace() else BULLET


def _sign(character: str, signs: dict[int, str]) -> str:
    code = ord(character) - _PRIVATE.start if ord(character) in _PRIVATE else ord(character)
    return chr(code) if code <= 0x20 or code > 0xFF else signs.get(code, BULLET)
