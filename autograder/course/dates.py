"""Deadlines as people and spreadsheets spell them."""

import re
from datetime import date, datetime, time


def read_deadline(value: object) -> datetime:
    """A date alone means the end of that day. Raises `ValueError` rather than guess."""
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime.combine(value, time(23, 59))
    if not isinstance(value, str):
        raise ValueError(f"{value} is not a date. Write it as 2026-03-05 23:59")
    from dateutil import parser  # late, as most configs hold a TOML date or none

    def refuse_zone_name(name: str | None, offset: int | None) -> int | None:
        if name is not None and offset is None:
            raise ValueError
        return offset

    def parse(default: datetime, dayfirst: bool = False) -> datetime:
        return parser.parse(value, default=default, dayfirst=dayfirst, tzinfos=refuse_zone_name)

    try:
        # What two defaults change was left out of the text.
        moment, other = parse(datetime(2000, 1, 1)), parse(datetime(2004, 3, 2, 1))
        swapped = moment if re.match(r"\s*\d{4}", value) else parse(datetime(2000, 1, 1), dayfirst=True)
    except (ValueError, OverflowError):
        raise ValueError(
            f"{value!r} is not a date. Write it as 2026-03-05 23:59, with an offset (-06:00) if it needs one"
        ) from None
    if moment.date() != other.date():
        raise ValueError(f"{value!r} needs a year, a month and a day. Write it as 2026-03-05 23:59")
    if re.search(r"(?i)(utc|gmt)\s*[+-]", value):  # people and POSIX read its sign in opposite ways
        raise ValueError(f"{value!r} is ambiguous. Write the offset alone, as in 2026-03-05 23:59 -06:00")
    if moment != swapped:
        raise ValueError(f"{value!r} is ambiguous. Write {moment:%Y-%m-%d} or {swapped:%Y-%m-%d}")
    return moment if moment == other else moment.replace(hour=23, minute=59)
