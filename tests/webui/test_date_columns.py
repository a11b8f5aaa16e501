"""A column of dates is charted rightly, is asked about, or counts as unreadable."""

import datetime

import pytest

from seqgpt.errors import InvalidInputError
from seqgpt_webui.findings.dates import is_date, read_dates


def charted(cells, name="date", order=None):
    days = read_dates(cells, name, order, today=datetime.date(2026, 6, 1))
    return [days[cell] and days[cell].date.isoformat() for cell in cells]


@pytest.mark.parametrize(
    "cell",
    [
        "2024-05-17T23:30:00.000-0700",
        "2024-05-17 10:30:00 Etc/GMT+8",
        "2024-05-17 10:30 (UTC-05:00) Eastern Time (US & Canada)",
        "Fri May 17 2024 10:30:00 GMT+0800 (中国标准时间)",
        "Fri May 17 10:30:00 GMT+08:00 2024",
        "May 17 2024 10:30:00:000AM",
        "May 17, 2024 2030hrs",
        "10:30 MAY 17 2024",
        "17-MAY-24 10.30.00.000000000 AM +08:00",
        "17/May/24 9:12 AM",
        "17 mai 2024 à 10 h 30",
        "17.5.2024 klo 10.30",
        "2024/05/17 3:30:00 下午 GMT+8",
        "2024년 5월 17일 오후 3시 30분",
        "2024-05-17_10-30-00",
        "2024-05-17-10.30.00.000000",
        "２０２４／０５／１７",
        "\u200e2024-\u200e05-\u200e17",
        "202405171030",
        "20240517_103000",
        "20240517.0",
        "45429,4375",
        "1715941800000.0",
        "1.71594E+12",
        "/Date(1715941800000+0800)/",
        "113/05/17",
        "113.5.17 下午 03:30:00",
        "113年5月17日",
        "中華民國 113-05-17",
        "1130517",
        "1130517103000",
        "R6.5.17",
    ],
)
def test_a_day_as_exports_write_it(cell):
    assert (charted([cell]), is_date(cell, "date")) == (["2024-05-17"], True)


def test_a_minguo_year_of_two_digits_is_told_by_its_column():
    assert charted(["99/12/30", "100/01/05"]) == ["2010-12-30", "2011-01-05"]
    assert charted(["99年12月30日", "民國100年1月5日"]) == ["2010-12-30", "2011-01-05"]
    assert charted(["98/03/04"], "日期(民國)") == ["2009-03-04"]
    assert charted(["98/03/04", "2001/05/06"]) == ["1998-03-04", "2001-05-06"]
    assert charted(["25/03/04", "100/01/05"]) == [None, "2011-01-05"]
    assert charted(["98/03/04", "99/05/06"]) == [None, None]


def test_other_numbers_are_no_minguo_dates():
    for cell in ("1130517", "113.5.17", "R6.5.17"):
        assert (charted([cell], "release"), is_date(cell, "release")) == ([None], False)
    assert charted(["1130517103000", "1715941800000"]) == ["2005-10-28", "2024-05-17"]


@pytest.mark.parametrize(
    "cell",
    [
        "1900-01-01 00:00:00",
        "1970-01-01T00:00:00Z",
        "17/05/69",
        "17/05/2567",
        "17/05/38",
        "1.7E+12",
    ],
)
def test_what_would_land_in_a_wrong_year_is_unreadable(cell):
    assert charted([cell], order="dmy") == [None]


@pytest.mark.parametrize(
    ("cells", "order", "days"),
    [
        (["01/03/09", "01/03/24"], "dmy", ["2009-03-01", "2024-03-01"]),
        (["15/03/28", "15/04/29"], "dmy", ["2028-03-15", "2029-04-15"]),
        (["24-May-02", "24-May-17"], "ymd", ["2024-05-02", "2024-05-17"]),
        (["24/05/02", "24/05/17", "24/02/30"], "ymd", ["2024-05-02", "2024-05-17", None]),
    ],
)
def test_the_order_is_asked_where_a_guess_could_move_the_years(cells, order, days):
    with pytest.raises(InvalidInputError, match="Choose the order"):
        charted(cells)
    assert charted(cells, order=order) == days


def test_a_usual_column_is_not_asked_about():
    for written in ("%y/%m/%d %H.%M", "%d/%m/%y", "%m/%d/%y", "%d-%b-%y"):
        days = [datetime.date(2025, 11, 1) + datetime.timedelta(n) for n in range(90)]
        assert charted([f"{day:{written}}" for day in days]) == list(map(str, days))


def test_a_mistyped_day_does_not_become_a_year():
    assert charted(["25/04/21", "31/02/21"], order="dmy") == ["2021-04-25", None]
    assert charted(["25/04/2021", "30/02/21"]) == ["2021-04-25", None]
