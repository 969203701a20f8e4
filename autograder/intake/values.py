"""Numbers and dates as people write them. Each parser raises ValueError where there are two readings."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta, timezone
from fractions import Fraction
from functools import lru_cache

_GROUPED_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d{1,2})([./ -]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d:])")
# Where a spreadsheet would begin a formula. In much of Europe it also begins a new cell at a semicolon.
_CELL, _FORMULA = r"(?:^|(?<=[;\t\n]))", r"(?=[ \"]*[=+\-@\uff1d\uff0b\uff0d\uff20])"
_EXAMPLE = "Write it like 2026-03-04 or 2026-03-04 23:59."


def text(cell: str) -> str:
    """Without padding, and without the ="007" or '007 that keeps a spreadsheet from dropping zeros."""
    cell = cell.strip().strip("\u200b\u200e\u200f\ufeff").strip()
    if "'" not in cell and not cell.startswith("="):
        return cell
    wrapped = re.fullmatch(r'="([^"]*)"', cell) or re.fullmatch(r"'(\d+)", cell)
    return wrapped[1] if wrapped else re.sub(f"{_CELL}'{_FORMULA}", "", cell)


def inert(cell: str) -> str:
    """Students choose their own names, and staff open our files in a spreadsheet. `text` undoes this."""
    is_plain = cell.replace("_", "").replace(" ", "").isalnum()
    return cell if is_plain or re.fullmatch(r"-[\d.,]*", cell) else re.sub(_CELL + _FORMULA, "'", cell)


def decimal_mark(column: Iterable[str], usual: str) -> str:
    """The mark that a column's unambiguous numbers use, or "" if there is no telling.

    `usual` is the one that goes with the file's separator. It counts only if no other mark is in sight.
    """
    clear: set[str] = set()
    doubtful: set[str] = set()
    for cell in set(column):
        if found := re.fullmatch(r"[+\-\u2212]?[\d.,]{0,40}([.,])\d{1,40}", cell):
            (doubtful if _GROUPED_OR_DECIMAL.fullmatch(cell) else clear).add(found[1])
    if not clear and doubtful == {usual}:
        return usual
    return clear.pop() if len(clear) == 1 else ""


@lru_cache(maxsize=1024)  # a column of marks holds few different ones
def number(cell: str, mark: str = "") -> Fraction:
    digits = cell.translate(str.maketrans("\u2212\uff0e\uff0c", "-.,"))
    if len(digits) <= 40:
        if doubt := _GROUPED_OR_DECIMAL.fullmatch(digits):
            if not mark:
                whole, decimal = digits.replace(doubt[1], ""), digits.replace(",", ".")
                raise ValueError(f"{cell!r} could be {whole} or a decimal. Write {whole} or {decimal}0.")
            return Fraction(digits.replace(doubt[1], "." if doubt[1] == mark else ""))
        if re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?", digits):
            return Fraction(digits.replace(",", "."))
        if parts := re.fullmatch(
            r"([+-]?[1-9]\d{0,2}([.,'\s])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?", digits
        ):
            return Fraction(f"{parts[1].replace(parts[2], '')}.{parts[3] or 0}")
    raise ValueError(f"{cell!r} is not a number.")


def is_day_first(column: Iterable[str]) -> bool | None:
    """The order that a column's unambiguous dates have, or None if there is no telling."""
    dates = [(int(found[1]), int(found[3])) for found in map(_NUMERIC_DATE.search, column) if found]
    orders = {first > 12 for first, second in dates if (first > 12) != (second > 12)}
    return orders.pop() if len(orders) == 1 else None


@lru_cache(maxsize=256)  # a column of due dates holds few
def moment(cell: str, day_first: bool | None = None) -> datetime | date:
    """Naive unless the cell gives an offset or says UTC."""
    from dateutil import parser  # late, as most commands read no date

    if len(cell) > 200:
        raise ValueError(f"{cell[:40]!r}... is not a date. {_EXAMPLE}")
    spelt = _NUMERIC_DATE.sub(lambda found: _iso_date(found, day_first), cell)
    # dateutil reads "UTC+2" as POSIX does, two hours west, and nobody else means that.
    spelt = re.sub(r"(?i)\b(?:UTC|GMT)\s*(?=[+-]\d)", "", spelt)
    try:
        # What the cell leaves out comes from the default, so two defaults show what that is.
        one, other = (
            parser.parse(spelt, default=default, tzinfos=_zone)
            for default in (datetime(2004, 1, 1, 0), datetime(2008, 3, 3, 1))
        )
        one.utcoffset()
    except (ValueError, OverflowError):
        raise ValueError(f"{cell!r} is not a date. {_EXAMPLE}") from None
    except LookupError as zone:
        raise ValueError(
            f"{cell!r}: several zones are called {zone}. Give an offset, such as -05:00."
        ) from None
    if one.date() != other.date() or not re.search(rf"{one.year}|\d\W?[A-Za-z]{{3,}}\W?\d\d\b", spelt):
        raise ValueError(f"{cell!r} is not a whole date. {_EXAMPLE}")
    return one if one.hour == other.hour else one.date()


def _iso_date(found: re.Match[str], day_first: bool | None) -> str:
    first, second = int(found[1]), int(found[3])
    if len(found[4]) == 2 and found[2] in "- ":
        raise ValueError(f"{found[0]!r} could have the year first or last. {_EXAMPLE}")
    if first > 12 or second > 12 or found[2] == ".":  # no country puts the month first with dots
        day_first = second <= 12
    elif day_first is None and first != second:
        raise ValueError(f"{found[0]!r} could have the day or the month first. {_EXAMPLE}")
    day, month = (first, second) if day_first else (second, first)
    return f"{found[4] if len(found[4]) == 4 else '20' + found[4]}-{month:02}-{day:02}"


def _zone(name: str | None, offset: int | None) -> timezone | None:
    if name and offset is None:
        raise LookupError(name)
    return None if offset is None else timezone(timedelta(seconds=offset))
