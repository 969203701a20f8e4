"""Tables, numbers and dates, however they were saved."""

import re
from datetime import UTC, date, datetime
from fractions import Fraction

import pytest

from autograder.errors import InputError
from autograder.intake.tables import read_table

CLEAN = 'student,points\nFrançois Müller,7.5\n007,10\n"Okafor, Inès",\n'
SEMICOLONS = "student;points\nFrançois Müller;7,5\n007;10\nOkafor, Inès;\n"


def read(tmp_path, content, *required, **options):
    path = tmp_path / "marks.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, *required, **options)


def column(tmp_path, cells, kind, separator="\t"):
    lines = [f"id{separator}value", *(f'a{separator}"{cell}"' for cell in cells)]
    table = read(tmp_path, "\n".join(lines), ["id"], ["value"])
    return [getattr(table, kind)(row, 1) for row in table.rows]


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(encoding) for encoding in ["utf-8", "utf-8-sig", "utf-16"]),
        *(CLEAN.replace("\n", end) for end in ["\r\n", "\r", "\n\n", ",,\n,,,\n"]),
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
        "sep=|\n" + SEMICOLONS.replace(";", "|"),
        "Student\nPoints, week 3;\n;\n" + SEMICOLONS,
        CLEAN.replace("student,points", " STUDENT , Points"),
        CLEAN.replace("007,10", '"=""007""", 10.00'),
        CLEAN.replace("007,", "student,points\n'007,"),
        CLEAN.replace('",\n', '"'),
    ],
)
def test_every_way_of_saving_gives_the_same_values(tmp_path, content):
    table = read(tmp_path, content, ["student"], ["mark", "points"])
    who, points = table.column("student"), table.column("mark", "points")
    assert [(table.text(row, who), table.number(row, points)) for row in table.rows] == [
        ("François Müller", Fraction(15, 2)),
        ("007", 10),
        ("Okafor, Inès", None),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("student,points\n\nann,7,5\n", "line 3: there are more cells"),
        ('student,points\n"ann,7\nbob,8\n', "line 2: a quotation mark"),
        ("student,score\nann,7\n", "a column headed 'points'"),
        ("student,Points ,POINTS\nann,7,8\n", "2 columns headed 'points'"),
        (b"PK\x03\x04\x14\x00\x06\x00\x08\x00\x00\x00!\x00" + bytes(range(256)), "save it as CSV"),
        ("", "no header row"),
    ],
)
def test_a_broken_table_is_explained(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, ["student"], ["points"]).column("points")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Zoë Müller", "cp1252"),
        ("Zoë Müller", "mac-roman"),
        ("Łucja Żak", "cp1250"),
        ("Ayşe Yıldız", "cp1254"),  # noqa: RUF001
        ("王小明", "big5"),
        ("Al Roy", "utf-16-be"),
    ],
)
def test_an_encoding_is_named_and_never_guessed(tmp_path, name, encoding):
    text = f"student\n{name}\n"
    with pytest.raises(InputError, match=r"Save it as CSV \(UTF-8\), or name its encoding with --encoding"):
        read(tmp_path, text.encode(encoding), ["student"])
    for content in (text.encode(encoding), text.encode(), text.encode("utf-16")):
        assert read(tmp_path, content, ["student"], encoding=encoding).rows[0].cells == (name,)


@pytest.mark.parametrize(("encoding", "message"), [("klingon", "is not known"), ("ascii", "UTF-16 or ascii")])
def test_a_wrong_encoding_is_explained(tmp_path, encoding, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, b"student\nZo\xeb\n", ["student"], encoding=encoding)


def test_a_cell_may_hold_a_whole_essay(tmp_path):
    essay = "word, word\n" * 50_000
    assert read(tmp_path, f'student,text\nann,"{essay}"\n', ["student"]).rows[0].cells == ("ann", essay)


@pytest.mark.parametrize(
    ("cells", "separator", "values"),
    [
        (
            ["0,125", ".5", "\u22122", "1 250,5", "1,250.5", "1E+1"],
            "\t",
            [0.125, 0.5, -2, 1250.5, 1250.5, 10],
        ),
        (["1,250", "2,5"], "\t", [1.25, 2.5]),
        (["1,250", "2.5"], ",", [1250, 2.5]),
        (["1.250"], ",", [1.25]),
        (["1,250"], ";", [1.25]),
    ],
)
def test_numbers(tmp_path, cells, separator, values):
    assert column(tmp_path, cells, "number", separator) == values


@pytest.mark.parametrize(
    ("cell", "separator"),
    [
        ("1,250", ","),
        ("1.250", ";"),
        ("1,250", "\t"),
        *((bad, ",") for bad in ["nan", "1/2", "80%", "1e999"]),
    ],
)
def test_a_doubtful_number_is_refused_with_its_line(tmp_path, cell, separator):
    with pytest.raises(InputError, match=f"line 3: value: '{re.escape(cell)}'"):
        column(tmp_path, ["1", cell], "number", separator)


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        *(
            ([cell], date(2026, 3, 4))
            for cell in ["2026-03-04", "2026/3/4", "4.3.2026", "4-Mar-26", "March 4th, 2026"]
        ),
        (["3/4/26", "3/14/26"], date(2026, 3, 4)),
        (["03/04/2026", "13/04/2026"], date(2026, 4, 3)),
        (["2026-03-04 00:00"], datetime(2026, 3, 4)),
        (["Wednesday, 4 March 2026, 9:05 PM"], datetime(2026, 3, 4, 21, 5)),
        (["2026-03-04T21:05:00Z"], datetime(2026, 3, 4, 21, 5, tzinfo=UTC)),
        (["2026-03-04 23:05 UTC+2"], datetime(2026, 3, 4, 21, 5, tzinfo=UTC)),
    ],
)
def test_dates(tmp_path, cells, first):
    assert column(tmp_path, cells, "moment")[0] == first


@pytest.mark.parametrize(
    "cells",
    [
        *(
            [cell]
            for cell in ["03/04/2026", "4 March", "March 2026", "46085", "Friday", "2026-02-30", "030426"]
        ),
        *(
            [cell]
            for cell in [
                "2026-03-04 9:00 CST",
                "2026-03-04 9:00 +99:00",
                "03 04 2026",
                "2026-13-04",
                "26-03-04",
            ]
        ),
        ["03/04/2026", "13/04/2026", "04/13/2026"],
    ],
)
def test_a_doubtful_date_is_refused_with_its_line(tmp_path, cells):
    with pytest.raises(InputError, match="line 2: value: "):
        column(tmp_path, cells, "moment")
