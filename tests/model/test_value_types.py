"""A typed value is whole, or it is None with the reason."""

import re
from datetime import date
from decimal import Decimal

import cn2an
import pytest
from babel import dates, numbers
from hypothesis import given, settings
from hypothesis import strategies as st

from seqgpt.codebook.answers import Span
from seqgpt.text.places import as_whole_values
from seqgpt.text.tidy import Tidy
from seqgpt.values.types import find_places, read_value

LOCALES = [
    *("en_US", "en_GB", "en_IN", "en_AU", "en_ZA", "de_DE", "de_CH", "fr_FR", "fr_CA", "es_ES"),
    *("es_CL", "es_MX", "pt_BR", "it_IT", "nl_NL", "sv_SE", "da_DK", "fi_FI", "pl_PL", "cs_CZ"),
    *("hu_HU", "ru_RU", "tr_TR", "id_ID", "vi_VN", "ms_MY", "ja_JP", "ko_KR", "zh_CN", "zh_TW"),
    *("zh_HK", "hi_IN", "ar_EG", "he_IL", "th_TH"),
]


def found(kind, sent, locale=""):
    """All that a model could pick, as it was written, with its reading."""
    tidy = Tidy(sent)
    places = find_places(kind, tidy.text, locale)
    spans = (tidy.restored(Span("", "", place.start, place.end, 1)) for place in places)
    return {span.text: read_value(kind, span.text, locale) for span in spans}


def values(kind, sent, locale=""):
    return {written: reading.value for written, reading in found(kind, sent, locale).items()}


@pytest.mark.parametrize(
    ("written", "locale", "value"),
    [
        ("1,250.50", "", 1250.5),
        ("1.250,50 €", "", 1250.5),
        ("1\u202f250,5 euros", "", 1250.5),
        ("1 250 euros", "", 1250),
        ("14 862", "fr_FR", 14_862),
        ("5 000", "", 5000),
        ("CHF 1'250.50", "", 1250.5),
        ("₹1,25,000", "", 125_000),
        ("-3,5", "", -3.5),
        ("0.125", "", 0.125),
        (".5", "", 0.5),
        ("007", "", 7),
        ("１，２５０元", "", 1250),
        ("5,000 dollars", "", 5000),
        ("1,250", "en_US", 1250),
        ("1,250", "fr-FR", 1.25),
        ("1,250.50", "de_DE", 1250.5),
        ("£1,250", "UK", 1250),
        ("1,250", "US", 1250),
        ("1,250", "DE", 1.25),
        ("£1,250", "uk", None),
        ("12.5%", "", 12.5),
        ("5kg", "", 5),
        ("40,- €", "", 40),
        # Signs
        ("-USD 40", "", -40),
        ("USD -40", "", -40),
        ("−$40", "", -40),
        ("–40", "", -40),
        ("RM-5.00", "", -5),
        ("$(1,250.00)", "", -1250),
        ("minus 40", "", -40),
        ("负3.5万", "", -35_000),
        ("+7", "", 7),
        # Magnitudes
        ("$1.5 million", "", 1_500_000),
        ("$3 trillion", "", 3 * 10**12),
        ("$1.250 billion", "", 1_250_000_000),
        ("€40 mn", "", 40_000_000),
        ("$2.5M", "", 2_500_000),
        ("£3m", "", 3_000_000),
        ("2.5bn", "", 2_500_000_000),
        ("40K", "", 40_000),
        ("Rs 5 lakh", "", 500_000),
        ("3 Mio", "de_DE", 3_000_000),
        ("2,5 millones", "es_ES", 2_500_000),
        ("3兆", "zh_TW", 3 * 10**12),
        # Words
        ("twenty-one", "", 21),
        ("two million three hundred thousand", "", 2_300_000),
        ("3 dollars and 50 cents", "", 3.5),
        ("三万五千元", "", 35_000),
        ("3万5千", "", 35_000),
        ("1.2亿", "", 120_000_000),
        ("1.2万亿", "", 12 * 10**11),
        ("3.5萬", "", 35_000),
        ("24万6", "", 246_000),
        ("1亿2000万", "", 120_000_000),
        ("1万05", "", 10_005),
        ("3个亿", "", 300_000_000),
        ("5百万美元", "", 5_000_000),
        ("3块5", "", 3.5),
        ("人民币壹佰贰拾元伍角叁分", "", 120.53),
        ("百分之五", "", 5),
        ("负 5 元", "", -5),
        ("$1.25B", "", 1_250_000_000),
        ("twenty‑five dollars", "", 25),
    ],
)
def test_a_number_is_found_whole_and_read(written, locale, value):
    assert values("number", f"It was {written} in all.", locale) == {written: value}


@pytest.mark.parametrize(
    "written",
    [
        *("1,250", "$1.250", "14 862", "1 250.00", "1,2,3", "100，200"),
        *("($1,250.00)", "(300)", "250.00-", "- 40", "40.00 CR", "±5", "△40", "<5"),
        *("$3 zillion", "3 Mrd", "5 млн", "40 m", "5M", "$2.50T", "$2.50 T", "5 grand", "2 dozen"),
        *("3兆", "1억 2천만", "1 million 200 thousand", "₹5L", "2.50S", "A-66", "7002-0014"),
        *("$3-5 million", "3 to 5 million", "$3M–$5M", "3至5万", "10-15", "3:15"),
        *("1/2", "1 1/2", "1½", "10²", "1e6", "1.5×10^6", "3·5", "40 cents", "50p", "3€50"),
        *("half a million", "two and a half million", "several thousand", "two thirds"),
        *("one point five million", "10多万", "十几万", "数十万", "三四百", "24万65", "三分之一"),
        *("$25 M", "$12 K", "multi-million", "top-ten", "$2.5 Mil", "$2.5 trill", "$5 Grand"),
        *("$5+ million", "$5-plus million", "500（万元）", "3 (in millions)", "3點5萬", "1.5w"),
        *("one million, five hundred thousand", "( $1,250.00 )", "5.00-A", "99¢", "10元3斤"),
        *("5 M€", "40K$", "M$ 5", "5 MEUR", "300 TEUR"),
        *("3元5分", "5两", "1" + "万亿" * 12 + "多", "1,5" + " billion" * 22),
    ],
)
def test_what_is_not_understood_is_taken_in_and_has_no_value(written):
    ((taken, reading),) = found("number", f"It was {written} in all.").items()
    assert (taken, reading.value) == (written, None)
    assert written in reading.note


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((f"14{gap}862", {"14": 14, "862": 862}) for gap in ("\t", "\n", "\r\n", "   ", " | ")),
        ("it rose by 3\nmillion", {"3\nmillion": 3_000_000}),
        ("1\n250.00 S\nTOTAL RM\n9.00", {"1": 1, "250.00": 250, "RM\n9.00": 9}),
        ("$5 €3 £2", {"$5": 5, "€3": 3, "£2": 2}),
        ("40 € 50 €", {"40 €": 40, "50 €": 50}),
        ("within thirty (30) days", {"thirty": 30, "30": 30}),
        ("Bring\n- 3 towels", {"3": 3}),
        ("It rose in 2019 to $3 million.", {"2019": 2019, "$3 million": 3_000_000}),
        ("9.00 GRAND TOTAL, a 40-year plan", {"9.00": 9, "40": 40}),
        ("这辆车卖24万6。", {"24万6": 246_000}),
        ("a $15 T-shirt, an $80 B&B, $12 K-cups", {"$15": 15, "$80": 80, "$12": 12}),
        ("a $5M-a-year deal", {"$5M": 5_000_000}),
        ("Shirt\t$25\tM", {"$25\tM": None}),
        ("240元一晚，房价5万一平米", {"240元": 240, "5万": 50_000}),
        ("两千一个月，三块五一斤，二十一天", {"两千": 2000, "三块五": 3.5, "二十一": 21}),
        ("a third of a million", {"of a million": None}),
        ("Discount\n- 5.00 off", {"- 5.00": None}),
    ],
)
def test_neighbours_stay_apart(text, expected):
    assert values("number", text) == expected


@pytest.mark.parametrize(
    ("written", "locale", "value", "currency"),
    [
        ("€40 mn", "", 40_000_000, "EUR"),
        ("RM134.80", "", 134.8, "MYR"),
        ("40 US dollars", "", 40, "USD"),
        ("HK$5", "en_US", 5, "HKD"),
        ("$40 CAD", "en_US", 40, "CAD"),
        ("$40", "en_AU", 40, "AUD"),
        ("$40", "", 40, None),
        ("$40", "en_GB", 40, None),
        ("¥500", "", 500, None),
        ("¥500", "ja_JP", 500, "JPY"),
        ("3.5万元", "zh_CN", 35_000, "CNY"),
        ("20万美元", "zh_CN", 200_000, "USD"),
        ("9.00", "en_US", 9, None),
        ("5M", "", 5_000_000, None),
    ],
)
def test_money_has_a_currency_only_where_that_is_sure(written, locale, value, currency):
    ((taken, reading),) = found("money", f"It cost {written} in all.", locale).items()
    assert (taken, reading.value, reading.currency) == (written, value, currency)
    assert bool(reading.note) == (currency is None and not written[0].isdigit())


def test_rates_dates_and_codes_are_no_money():
    assert values("money", "GST 6% on 21/10/2017 at 01:31, T0126, 5kg: 14.15") == {"14.15": 14.15}


@pytest.mark.parametrize(
    ("written", "locale", "value"),
    [
        *(
            (written, "", date(2021, 5, 3))
            for written in (
                *("2021年5月3日", "二〇二一年五月三日", "民國110年5月3日", "令和3年5月3日"),
                *("2021-05-03", "20210503", "2021 May 3", "3 May 2021", "May 3rd, 2021"),
                *("3rd day of May, 2021", "third of May 2021", "03/May/21", "03MAY2021"),
                *("3. Mai 2021", "3 de mayo de 2021"),
            )
        ),
        ("5/3/21", "en_US", date(2021, 5, 3)),
        ("03/04/2021", "en_GB", date(2021, 4, 3)),
        ("04/25/2021", "en_GB", date(2021, 4, 25)),
        ("13/04/2021", "", date(2021, 4, 13)),
        ("25/03/14", "ja_JP", date(2025, 3, 14)),
        ("25/03/14", "en_GB", date(2014, 3, 25)),
        ("113/05/20", "zh_TW", date(2024, 5, 20)),
        ("25/03/14", "en_US", None),
        ("03/04/2021", "zh_CN", None),
        ("03/04/2021", "en", None),
        ("12/05/45", "en_GB", None),
        ("14/03/2568", "th_TH", None),
        *(
            (written, "", None)
            for written in (
                *("03/04/2021", "25/03/14", "113/05/20", "31/02/2021", "3-5 May 2021"),
                *("yesterday", "昨天", "May 3", "May 2021", "2021", "5月3日", "2021年5月3日至5日"),
            )
        ),
    ],
)
def test_a_date_is_found_whole_and_read(written, locale, value):
    ((taken, reading),) = found("date", f"Signed: {written}.", locale).items()
    assert (taken, reading.value, bool(reading.note)) == (written, value, value is None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("On 3 May 12 people came", {"3 May": None}),
        ("March 10-12, 2024", {"March 10": None, "2024": None}),
        ("Dec 24/25", {"Dec 24": None}),
        ("10 May-12 June 2024", {"10 May": None, "12 June 2024": date(2024, 6, 12)}),
        ("3 MAY 10:30", {"3 MAY": None}),
        ("19 JAN 25 1:15 PM", {"19 JAN 25": date(2025, 1, 19)}),
        ("2021-05-03T10:00:00Z", {"2021-05-03": date(2021, 5, 3)}),
        ("ZIP 45201, version 1.2.3.4, call 03-12-3456-78", {}),
    ],
)
def test_what_stands_beside_a_date_is_not_its_year(text, expected):
    assert values("date", text) == expected


def test_email_addresses():
    text = "Write to Ana.Ruiz+bills@Example.CO.uk. 邮箱li_ming@example.cn，not @ana or a@b"
    assert list(values("email", text).values()) == [
        "Ana.Ruiz+bills@example.co.uk",
        "li_ming@example.cn",
    ]
    assert read_value("email", "ana at example.org", "").value is None


@pytest.mark.parametrize(
    ("written", "locale", "value"),
    [
        ("+44 20 7946 0958", "", "+442079460958"),
        ("+44 (0)20 7946 0958", "en_US", "+442079460958"),
        ("020 7946 0958", "en_GB", "+442079460958"),
        ("(202) 555-0143 ext. 12", "en_US", "+12025550143 ext. 12"),
        ("13800138000", "zh_CN", "+8613800138000"),
        ("020 7946 0958", "", None),
        ("020 7946 0958", "en_US", None),
        ("555-0143", "en_US", None),
    ],
)
def test_phone_numbers(written, locale, value):
    ((taken, reading),) = found("phone", f"On 2021-05-03, call {written} today", locale).items()
    assert (taken, reading.value, bool(reading.note)) == (written, value, value is None)


def same_or_none(kind, written, locale, value):
    """Whatever a model picks of it. True where it was read."""
    readings = found(kind, f"It was {written} in all.", locale).values()
    assert {reading.value for reading in readings} <= {value, None}
    assert all(reading.note for reading in readings if reading.value is None)
    return value in {reading.value for reading in readings}


def plain(number):
    return int(number) if number == int(number) else float(number)


amounts = st.builds(
    lambda digits, shift: Decimal(digits).scaleb(shift),
    st.integers(-99_999, 99_999).filter(bool),
    st.integers(-2, 6),
)


@pytest.mark.long
@settings(max_examples=600)
@given(amounts, st.sampled_from(LOCALES), st.sampled_from(["USD", "EUR", "GBP"]), st.data())
def test_amounts_in_any_locale_come_back_the_same_or_not_at_all(amount, locale, currency, data):
    written = data.draw(
        st.sampled_from(
            [
                numbers.format_decimal(amount, locale=locale),
                numbers.format_decimal(amount, locale=locale, numbering_system="default"),
                *(
                    numbers.format_currency(amount, currency, locale=locale, format_type=style)
                    for style in ("standard", "accounting", "name")
                ),
                *(
                    numbers.format_compact_decimal(
                        amount, locale=locale, format_type=style, fraction_digits=12
                    )
                    for style in ("short", "long")
                ),
            ]
        )
    )
    for kind in ("number", "money"):
        same_or_none(kind, written, locale, plain(amount))
    # Without its locale, Hungarian "5 E" or Swedish "5 bn" rightly means what it does in English.
    if not re.search(r"\d\s?([A-Z]|t|Mr|[Bb]l?n)\.?$", written):
        same_or_none("number", written, "", plain(amount))
    currencies = {reading.currency for reading in found("money", written, locale).values()}
    assert currencies <= {currency, None}


@pytest.mark.parametrize("locale", LOCALES)
def test_a_locales_usual_amount_and_date_are_read(locale):
    amount = numbers.format_currency(-1234567.5, "EUR", locale=locale)
    assert same_or_none("money", amount, locale, -1234567.5)
    day = dates.format_skeleton("yMd", date(2021, 5, 3), locale=locale)
    assert same_or_none("date", day, locale, date(2021, 5, 3))


@settings(max_examples=300)
@given(
    st.integers(1, 9999).map(lambda tenths: Decimal(tenths) / 10),
    st.sampled_from(["", "-", "−"]),
    st.sampled_from(["${}", "USD {}", "{} euros", "£{}", "{}元", "人民币{}", "{} GBP"]),
    st.sampled_from(
        [
            ("", 0),
            ("k", 3),
            ("M", 6),
            (" mn", 6),
            ("bn", 9),
            (" Trillion", 12),
            ("万", 4),
            ("億", 8),
        ]
    ),
)
def test_sign_currency_and_magnitude_go_together(figure, sign, form, magnitude):
    word, power = magnitude
    value = plain(figure.scaleb(power) * (-1 if sign else 1))
    assert same_or_none("money", sign + form.format(f"{figure}{word}"), "", value)


@settings(max_examples=300)
@given(st.integers(1, 10**11), st.sampled_from(["low", "up", "rmb"]))
def test_chinese_numerals_come_back_the_same_or_not_at_all(number, style):
    same_or_none("number", cn2an.an2cn(number, style), "", number)


@settings(max_examples=600)
@given(
    st.dates(date(1941, 1, 1), date(2068, 12, 31)),
    st.sampled_from(LOCALES),
    st.sampled_from(["short", "medium", "long", "full"]),
)
def test_dates_in_any_locale_come_back_the_same_or_not_at_all(day, locale, style):
    written = dates.format_date(day, style, locale)
    same_or_none("date", written, locale, day)
    same_or_none("date", written, "", day)


@settings(max_examples=500)
@given(
    st.text("0123９.,/-( )\t年月日三万点〇角元k$@+a", max_size=14),
    st.sampled_from(["number", "money", "date", "email", "phone"]),
)
def test_anything_has_a_value_or_a_reason(text, kind):
    for reading in (read_value(kind, text, ""), *found(kind, text).values()):
        assert reading.value is not None or reading.note


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("email=ana@x.org", "ana@x.org"),
        ("Contact...ana.ruiz@x.org", "ana.ruiz@x.org"),
        ("nguyễn@x.vn", "nguyễn@x.vn"),
        ("j***n@x.org", None),
        ("Write to ana@example.org.Please call", None),
    ],
)
def test_an_address_is_never_cut_or_padded(text, expected):
    assert list(values("email", text).values()) == [expected]


def test_a_figure_means_its_own_value_and_not_its_negative_twin():
    text = "Total: $45.00\nPayment: -$45.00"
    (span,) = as_whole_values("money", text, "", [Span("total", "45.00", 8, 13, 1)])
    assert (span.text, span.start) == ("$45.00", 7)
