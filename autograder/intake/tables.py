"""Reads CSV and TSV files as spreadsheets save them."""

import codecs
import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from fractions import Fraction
from itertools import islice
from pathlib import Path

from autograder.errors import InputError
from autograder.intake import values
from autograder.intake.names import squashed
from autograder.limits import MEGABYTE

MOST_BYTES = 32 * MEGABYTE
_MOST_TITLE_ROWS = 30
_SEPARATORS = ",;\t|"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx and .xls files begin
_EXAMPLES = "cp1252 (Western Windows), mac-roman, cp1250, big5 or utf-16-le"

csv.field_size_limit(max(csv.field_size_limit(), MOST_BYTES))  # a cell may hold a whole essay


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: tuple[str, ...]  # as they were written, and as many as the header has


@dataclass(frozen=True)
class Table:
    """A column is a position in `header`. The column None, which the file lacks, is empty in every row."""

    path: Path
    header: tuple[str, ...]
    rows: tuple[Row, ...]
    separator: str
    content: str = field(repr=False)  # the whole file
    _decimal_marks: dict[int, str] = field(default_factory=dict)
    _day_first: dict[int, bool | None] = field(default_factory=dict)

    def columns(self, *names: str) -> list[int]:
        """All that are headed by one of the names, in the order of the names."""
        headings = [heading(cell) for cell in self.header]
        wanted = dict.fromkeys(map(heading, names))
        return [column for name in wanted for column, found in enumerate(headings) if found == name]

    def column(self, *names: str) -> int | None:
        """The one headed by the earliest of the names that the file has."""
        for name in names:
            found = self.columns(name)
            if len(found) > 1:  # such as the questions `f` and `F`
                found = [column for column in found if self.header[column].strip() == name] or found
            if len(found) > 1:
                raise InputError(f"{self.path} has {len(found)} columns headed {name!r}. Keep one.")
            if found:
                return found[0]
        return None

    def text(self, row: Row, column: int | None) -> str:
        return "" if column is None else values.text(row.cells[column])

    def number(self, row: Row, column: int | None) -> Fraction | None:
        """None for an empty cell. The rest of the column settles whether 1,250 is more than a thousand."""
        if column is None or not (text := self.text(row, column)):
            return None
        if column not in self._decimal_marks:
            usual = {",": ".", ";": ","}.get(self.separator, "")
            self._decimal_marks[column] = values.decimal_mark(self._texts(column), usual)
        try:
            return values.number(text, self._decimal_marks[column])
        except ValueError as problem:
            raise self.error(row, f"{self.header[column].strip()}: {problem}") from None

    def moment(self, row: Row, column: int | None) -> datetime | date | None:
        """A `date` if the cell has no time. The rest of the column settles whether 03/04 is in March."""
        if column is None or not (text := self.text(row, column)):
            return None
        if column not in self._day_first:
            self._day_first[column] = values.is_day_first(self._texts(column))
        try:
            return values.moment(text, self._day_first[column])
        except ValueError as problem:
            raise self.error(row, f"{self.header[column].strip()}: {problem}") from None

    def error(self, row: Row, problem: str) -> InputError:
        return InputError(f"{self.path}, line {row.line}: {problem}")

    def _texts(self, column: int) -> list[str]:
        return [self.text(row, column) for row in self.rows]


def heading(text: str) -> str:
    """Equal for "Student ID", "student_id" and "StudentID"."""
    return squashed(text)


def read_table(path: Path, *required: Collection[str], encoding: str = "") -> Table:
    """Each of `required` holds the names that one column may go by. They tell the header from a title.

    `encoding` is used only if the file is neither UTF-8 nor UTF-16, so that one can serve for several files.
    """
    text = content = _read_text(path, encoding)
    separators = _SEPARATORS
    if declared := re.match(r'(?i)"?sep=(.)"?[,;\t]*(?=[\r\n])', text):
        separators, text = declared[1], text[declared.end() :]
    separator, header = _find_header(path, text, separators, required)
    width = len(header.cells)
    rows = []
    for row in _rows(path, text, separator, strict=True):
        if row.line <= header.line or row.cells == header.cells:
            continue
        if "".join(row.cells[width:]).strip():
            raise InputError(
                f"{path}, line {row.line}: there are more cells than the header's {width}. "
                f"Put quotes around a value that holds {separator!r}."
            )
        rows.append(Row(row.line, (row.cells + ("",) * (width - len(row.cells)))[:width]))
    return Table(path, header.cells, tuple(rows), separator, content)


def _read_text(path: Path, encoding: str) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > MOST_BYTES:
        raise InputError(f"{path} is past the limit of {MOST_BYTES // MEGABYTE} MB for a table.")
    if data.startswith(_WORKBOOKS):
        raise InputError(f"{path} is a workbook, not text. Open it and save it as CSV (UTF-8).")
    unicode = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"
    for name in filter(None, (unicode, encoding)):
        try:
            if "\0" not in (text := data.decode(name)):
                return text.removeprefix("\ufeff")
        except UnicodeError:
            continue
        except LookupError:
            raise InputError(f"--encoding {name} is not known. Some that are: {_EXAMPLES}.") from None
    if data.count(0) == 1:  # UTF-16 has many
        line = data.partition(b"\0")[0].count(b"\n") + 1
        raise InputError(f"{path}, line {line}: there is a NUL character, as in a damaged file.")
    raise InputError(
        f"{path} is not in UTF-8{f', UTF-16 or {encoding}' if encoding else ' or UTF-16'}. "
        f"Save it as CSV (UTF-8), or name its encoding with --encoding, such as {_EXAMPLES}."
    )


def _find_header(
    path: Path, text: str, separators: str, required: tuple[Collection[str], ...]
) -> tuple[str, Row]:
    wanted = [set(map(heading, names)) for names in required]
    known = set().union(*wanted)
    candidates = []
    for separator in separators:
        for row in islice(_rows(path, text, separator, strict=False), _MOST_TITLE_ROWS + 1):
            found = [heading(cell) for cell in row.cells if cell.strip()]
            if all(names.intersection(found) for names in wanted):
                # A title can hold a column's name too, as in "Student" or "Name:,Homework 1".
                fit = (len(known.intersection(found)), len(found), -row.line)
                candidates.append((fit, separator, row))
    if not candidates:
        needs = " and ".join(f"a column headed {_either(names)}" for names in required)
        raise InputError(f"{path} has no header row with {needs}.")
    return max(candidates, key=lambda candidate: candidate[0])[1:]


def _rows(path: Path, text: str, separator: str, strict: bool) -> Iterator[Row]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for row in reader:
            if any(cell.strip() for cell in row):
                yield Row(line, tuple(row))
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(f"{path}, line {line}: a quotation mark is out of place ({error}).") from None


def _either(names: Collection[str]) -> str:
    return " or ".join(map(repr, islice(names, 5)))
