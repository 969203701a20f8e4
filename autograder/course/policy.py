"""The `[policy]` table of `assignment.toml`: deadlines, penalties and attempts."""

from datetime import date, datetime, time
from functools import cache
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from msgspec import Meta, Struct
from msgspec.structs import force_setattr

Percent = Annotated[float, Meta(ge=0, le=100)]

_CHOICES = {"percent_of": ("possible", "earned"), "count": ("last", "best")}


def read_deadline(value: object) -> datetime:
    """A date alone means the end of that day. Raises `ValueError` rather than guess."""
    if isinstance(value, str):
        value = _parsed(value)
    if not isinstance(value, date):
        raise ValueError(f"`due` must be a date such as 2026-03-05 23:59:00, not {value}")
    return value if isinstance(value, datetime) else datetime.combine(value, time(23, 59))


@cache  # the due date is read for every student
def _parsed(text: str) -> date:
    from autograder.intake.values import moment  # late, as most configs hold a TOML date or none

    return moment(text.strip())


class Policy(Struct, frozen=True, forbid_unknown_fields=True):
    """By default the last attempt counts and nothing is deducted, since the LMS may deduct too."""

    due: Any = None  # a TOML date or date-time, or one in quotes
    time_zone: str = ""  # of `due`, and of every time that comes without one
    grace_minutes: Annotated[int, Meta(ge=0, le=1_000_000)] = 0
    late_percent: Percent = 0  # once, however late
    late_percent_per_day: Percent = 0  # for each day begun
    percent_of: str = "possible"
    max_late_days: Annotated[int, Meta(ge=0)] | None = None  # later attempts are not accepted
    attempts: Annotated[int, Meta(ge=1)] | None = None
    count: str = "last"
    groups: bool | None = None  # whether a roster's groups share a grade; by default, if the LMS says so

    def __post_init__(self) -> None:
        for key, choices in _CHOICES.items():
            typed = getattr(self, key)
            if typed.strip().lower() not in choices:
                raise ValueError(f"`{key}` must be {' or '.join(map(repr, choices))}, not {typed!r}")
            force_setattr(self, key, typed.strip().lower())
        if self.time_zone:
            try:
                ZoneInfo(self.time_zone)
            except (KeyError, ValueError, OSError):
                raise ValueError(
                    f"`time_zone` must be a name such as 'America/Chicago', not {self.time_zone!r}"
                ) from None
        if self.due is not None and read_deadline(self.due).tzinfo is None and not self.time_zone:
            raise ValueError('`due` needs a time zone. Add a line such as time_zone = "America/Chicago"')

    @property
    def deadline(self) -> datetime | None:
        return None if self.due is None else self.local(read_deadline(self.due))

    @property
    def penalises(self) -> bool:
        return bool(self.late_percent or self.late_percent_per_day or self.max_late_days is not None)

    def local(self, moment: datetime) -> datetime:
        """On the course's clock, which is also how a time without a zone is read."""
        if self.time_zone:
            zone: Any = ZoneInfo(self.time_zone)
        elif self.due is not None:
            zone = read_deadline(self.due).tzinfo
        else:
            return moment
        return moment.replace(tzinfo=zone) if moment.tzinfo is None else moment.astimezone(zone)
