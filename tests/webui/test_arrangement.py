"""Pieces of text on a page come out as a person reads them."""

import math
import random
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqgpt_webui.files.arrangement import Piece, arrange

PROSE = (
    "The tenant shall keep the rooms in good repair and shall return them at the end of the term "
    "in the state in which they were found. The landlord may enter on any working day after giving "
    "notice in writing, and must make good whatever damage is done by the visit. Either side may "
    "end this lease by letter, provided that all the rent which has fallen due has been paid."
)
CHINESE = (
    "承租人应当妥善保管房屋，并在租期届满时按原状返还。出租人提前书面通知后，可以进入检查。" * 3
)
RECEIPT = [
    (f"ITEM {name}", str(count), f"{count * 7}.50") for count, name in enumerate("ABCDEFGHIJKL", 1)
]


def at(text, left, top, height=10):
    """A letter is half as wide as it is high, and a Chinese character is square."""
    width = sum(1 if letter > "\u2e80" else 0.5 for letter in text) * height
    return Piece(text, left, top, left + width, top + height)


def column(lines, left, top=0):
    return [at(line, left, top + 13 * number) for number, line in enumerate(lines)]


def table(rows, lefts, top=0):
    return [
        at(cell, left, top + 13 * number)
        for number, row in enumerate(rows)
        for cell, left in zip(row, lefts, strict=True)
    ]


def as_rows(rows):
    return [" | ".join(filter(None, row)) for row in rows]


def justified(line, left, top, width):
    words = line.split()
    space = (width - 5 * len("".join(words))) / (len(words) - 1)
    pieces = []
    for word in words:
        pieces.append(at(word, left, top))
        left = pieces[-1].right + space
    return pieces


def scanned(pieces, degrees):
    """Loose, uneven boxes around the pieces of a turned page."""
    chance, turn = random.Random(1), math.radians(degrees)
    for text, left, top, right, bottom in pieces:
        corners = [(x, y) for x in (left - 2, right + 2) for y in (top - 2.5, bottom + 2.5)]
        xs = [x * math.cos(turn) - y * math.sin(turn) for x, y in corners]
        ys = [x * math.sin(turn) + y * math.cos(turn) for x, y in corners]
        edges = (min(xs), min(ys), max(xs), max(ys))
        yield Piece(text, *(edge + chance.uniform(-1, 1) for edge in edges))


def read(pieces, **options):
    pieces = list(pieces)
    random.Random(0).shuffle(pieces)
    return arrange(pieces, **options)[0].split("\n")


@pytest.mark.parametrize("degrees", [0, 0.5, -1, 2, -2.5])
def test_a_receipt_keeps_its_rows_on_a_turned_page(degrees):
    pieces = [at("CORNER SHOP", 150, -30, height=16), *table(RECEIPT, (0, 250, 380))]
    assert read(scanned(pieces, degrees)) == ["CORNER SHOP", *as_rows(RECEIPT)]


@pytest.mark.parametrize("degrees", [0, 1.5, -2])
@pytest.mark.parametrize("offset", [0, 6])
@pytest.mark.parametrize("count", [2, 3])
def test_columns_are_read_in_turn_between_titles(count, offset, degrees):
    lines = textwrap.wrap(PROSE, 32)
    title = "A TITLE THAT RUNS ACROSS ALL OF THE COLUMNS ON THIS PAGE, FROM SIDE TO SIDE"
    pieces, expected = [], []
    for top in (0, 230):
        pieces.append(at(title, 0, top))
        expected.append(title)
        for number in range(count):
            marked = [f"Part{number}", *lines]
            pieces += column(marked, 185 * number, top + 25 + offset * (number % 2))
            expected += marked
    assert read(scanned(pieces, degrees)) == expected


def test_a_running_head_and_a_table_stay_out_of_the_columns():
    lines = textwrap.wrap(PROSE, 32)
    pieces = table([("Lease", "Page 3")], (0, 300), top=-40) + column(lines, 0) + column(lines, 185)
    pieces += table(RECEIPT, (0, 200, 300), top=200)
    assert read(pieces) == ["Lease | Page 3", *lines, *lines, *as_rows(RECEIPT)]


def test_chinese_columns_and_a_short_last_column():
    lines = textwrap.wrap(CHINESE, 16)
    assert read(column(lines[:5], 0) + column(lines[5:], 180)) == lines
    lines = textwrap.wrap(PROSE, 32)
    assert read(column(lines[:-2], 0) + column(lines[-2:], 185)) == lines


def test_clause_numbers_hang_in_their_columns():
    lines = textwrap.wrap(PROSE, 32)
    pieces = [at("1.1", 0, 0), *column(lines, 30), at("1.2", 215, 0), *column(lines, 245)]
    assert read(pieces) == [f"1.1 | {lines[0]}", *lines[1:], f"1.2 | {lines[0]}", *lines[1:]]


@pytest.mark.parametrize(
    "rows",
    [
        [("Delivery of shelves to the site", "Paid in full on the third of May")] * 5,
        [("甲方：长沙青山贸易有限公司", "乙方：上海白云物流有限公司")] * 5,
        [(line, "12.50") for line in textwrap.wrap(PROSE, 32)],
        [("Remarks", line) for line in textwrap.wrap(PROSE, 32)],
        [(line, line, "12.50") for line in textwrap.wrap(PROSE, 32)],
    ],
)
def test_a_wordy_table_keeps_its_rows(rows):
    assert read(table(rows, (0, 200, 400)[: len(rows[0])])) == as_rows(rows)


def test_a_table_of_paragraphs_is_read_cell_by_cell():
    long, short = textwrap.wrap(PROSE, 32), textwrap.wrap(PROSE[:134], 32)
    pieces = column(long, 0) + column(short, 185) + column(short, 0, 170) + column(long, 185, 170)
    assert read(pieces) == long + short + short + long


def test_a_first_column_that_starts_lower_and_ends_in_a_table():
    lines = textwrap.wrap(PROSE, 32)
    pieces = column(["A TITLE " * 8], 0, -13) + column(lines, 0, 13) + column(lines, 185)
    pieces += table(RECEIPT, (0, 60, 100), top=13 * (len(lines) + 1))
    assert read(pieces) == ["A TITLE " * 8, *lines, *lines, *as_rows(RECEIPT)]


def test_justified_prose_has_no_cells():
    lines = textwrap.wrap(PROSE, 32)[:-1]
    pieces = [
        piece
        for left in (0, 200)
        for number, line in enumerate(lines)
        for piece in justified(line, left, 13 * number, 180)
    ]
    assert read(pieces, is_exact=True) == lines + lines


@pytest.mark.parametrize(
    ("before", "gap", "after", "expected"),
    [
        ("12", 3, "145.00", "12 | 145.00"),
        ("12", -2, "145.00", "12 | 145.00"),
        ("Oak", 3, "shelf", "Oak shelf"),
        ("Oak", -1, "shelf", "Oak shelf"),
        ("TOTAL", 200, "12.50", "TOTAL | 12.50"),
        ("长沙", 4, "青山", "长沙青山"),
        ("长沙", 20, "青山", "长沙 | 青山"),
        ("•", 15, "2 keys", "• 2 keys"),
        ("(a)", 15, "Keys", "(a) Keys"),
        ("It was paid late.", 12, "We did not mind", "It was paid late. We did not mind"),
        ("Acme Ltd.", 12, "Leeds", "Acme Ltd. | Leeds"),
        ("עולם", 3, "שלום", "שלום עולם"),
    ],
)
def test_what_stands_between_neighbours(before, gap, after, expected):
    first = at(before, 0, 0)
    assert read([first, at(after, first.right + gap, 0)]) == [expected]


def test_typeset_pieces_that_touch_are_one_word():
    assert read([at("14", 0, 0), at("5.00", 10, 0)], is_exact=True) == ["145.00"]


def test_a_tall_piece_does_not_gather_the_lines_beside_it():
    pieces = [at("ACME", 0, 0, height=36), *column(["1 High St", "Leeds", "England"], 200)]
    assert read(pieces) == ["ACME | 1 High St", "Leeds", "England"]


def test_a_centred_cell_goes_with_the_first_line_of_its_row():
    pieces = [*column(["Oak shelf with", "brass fittings"], 0), at("145.00", 200, 6.5)]
    assert read(pieces, is_exact=True) == ["Oak shelf with | 145.00", "brass fittings"]


EDGES = st.integers(0, 300)


@given(st.lists(st.builds(Piece, st.text("a1长 ", max_size=4), EDGES, EDGES, EDGES, EDGES)))
def test_every_piece_is_placed_once(pieces):
    text, placed = arrange(pieces)
    assert sorted(place.piece for place in placed) == sorted(p for p in pieces if p.text.strip())
    assert all(text[start:end] == piece.text for start, end, piece in placed)
