"""The marks that stand for a currency, and its ISO code where a mark has only one."""

import re
from functools import cache, lru_cache

from seqgpt.values.locales import any_of, load_locale, territory_of

# Those whose names are recognised. Any currency is recognised by its code.
_NAMED = (
    "USD EUR GBP CNY JPY HKD TWD SGD AUD CAD NZD CHF INR KRW MYR THB IDR PHP VND RUB BRL MXN ZAR "
    "SEK NOK DKK PLN TRY AED SAR"
)
# Codes that are also words, as in "TOP 10". They count where they are the locale's own.
_WORDS = {"ALL", "BOB", "COP", "CUP", "GEL", "MAD", "MOP", "PEN", "SOS", "TOP"}
# Usual marks that Babel's English and Chinese do not list.
_SYMBOLS = {
    "US$": "USD",
    "AU$": "AUD",
    **{f"${gap}{code[:2]}": code for code in ("USD", "CAD", "AUD") for gap in ("", " ")},
    "C$": "CAD",
    "S$": "SGD",
    "RM": "MYR",
    "RMB": "CNY",
    "Rp": "IDR",
    "zł": "PLN",
    "Kč": "CZK",
    "₽": "RUB",
    "₺": "TRY",
    "฿": "THB",
    "₴": "UAH",
    "₦": "NGN",
    "港币": "HKD",
    "港幣": "HKD",
}
_NAMES = {
    **dict.fromkeys(("pound", "pounds", "pounds sterling"), "GBP"),
    **dict.fromkeys(("yuan", "renminbi", "rmb", "元人民币", "元人民幣"), "CNY"),
    **dict.fromkeys(("yen", "円"), "JPY"),
    **dict.fromkeys(("usd", "美金"), "USD"),
    "eur": "EUR",
    "gbp": "GBP",
    "ringgit": "MYR",
    "baht": "THB",
    "원": "KRW",
}
# Marks that several currencies share. They mean the locale's currency if that is among them.
_DOLLARS = "USD CAD AUD NZD SGD HKD TWD"
_PESOS = "MXN ARS CLP COP UYU"
_SHARED_SYMBOLS = {
    "$": f"{_DOLLARS} {_PESOS}",
    "¥": "CNY JPY",
    **dict.fromkeys(("kr", "kr."), "SEK NOK DKK ISK"),
    **dict.fromkeys(("Rs", "Rs."), "INR PKR LKR NPR"),
}
_SHARED_NAMES = {
    **dict.fromkeys(("dollar", "dollars", "bucks"), _DOLLARS),
    **dict.fromkeys(("peso", "pesos"), f"{_PESOS} PHP"),
    **dict.fromkeys(("rupee", "rupees"), "INR PKR LKR NPR"),
    **dict.fromkeys(("franc", "francs"), "CHF XAF XOF"),
    **dict.fromkeys(("元", "圆", "圓", "块", "塊", "块钱", "塊錢"), "CNY TWD HKD MOP"),
}
_SIGNS = "$¢-¥฿₠-⃀＄￡￥￦"
# Where these are the money, a comma is no decimal mark.
_WRITTEN_WITH_POINTS = {"USD", "GBP", "CNY", "JPY", "HKD", "TWD", "SGD", "AUD", "INR", "KRW", "MYR"}


class Currencies:
    """As a locale writes them, or with "" as anybody does. Marks are looked up in NFKC."""

    def __init__(self, locale: str) -> None:
        from babel.numbers import get_territory_currencies

        territory = territory_of(locale)
        local = next(iter(get_territory_currencies(territory)), None) if territory else None
        symbols: dict[str, str | None] = dict(_symbols())
        names: dict[str, str | None] = dict(_names(locale or "en"))
        for shared, marks in ((_SHARED_SYMBOLS, symbols), (_SHARED_NAMES, names)):
            for mark, codes in shared.items():
                marks[mark] = local if local in codes.split() else None
        if local:
            symbols[local] = symbols[load_locale(locale).currency_symbols.get(local, local)] = local
        self._codes = names | symbols
        # A symbol or a code stands on either side of its number, and a name after it.
        self.symbol = (
            rf"(?-i:(?<![A-Za-z])(?:{any_of(symbols)}(?!(?<=[^\W\d])[A-Za-zÀ-ž])"
            rf"|[A-Z]{{1,3}}[{_SIGNS}])|[{_SIGNS}])|人民[币幣]|新[台臺][币幣]"
        )
        self.name = rf"{any_of(names)}(?![A-Za-z])"

    def code(self, mark: str) -> str | None:
        return self._codes.get(mark) or self._codes.get(mark.lower())

    def has_decimal_point(self, mark: str) -> bool:
        is_usual = re.fullmatch(r"[$¥元圆圓块塊].?|dollars?|Rs\.?", mark, re.IGNORECASE)
        return bool(is_usual) or self.code(mark) in _WRITTEN_WITH_POINTS


currencies_of = lru_cache(maxsize=16)(Currencies)


@cache
def _symbols() -> dict[str, str]:
    from babel.core import get_global
    from babel.numbers import get_territory_currencies

    territories = get_global("territory_currencies")
    codes = {code for name in territories for code in get_territory_currencies(name)} - _WORDS
    english = load_locale("en").currency_symbols
    listed = {english[code]: code for code in codes if code in english}
    return {code: code for code in codes} | listed | _SYMBOLS


def _names(locale: str) -> dict[str, str]:
    from babel.numbers import get_currency_name

    listed = {
        " ".join(get_currency_name(code, count, load_locale(language)).lower().split()): code
        for code in _NAMED.split()
        for language in (locale, "en", "zh", "zh_Hant")
        for count in (1, 2)
    }
    return listed | _NAMES
