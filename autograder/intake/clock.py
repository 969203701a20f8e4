"""Works out the time zone of a Moodle worksheet, which is that of whoever downloaded it, and is not named.

The worksheet often shows the due date. Comparing that with the policy's gives the zone.
"""

from datetime import UTC, datetime, timedelta, timezone, tzinfo

from msgspec import Struct

Span = tuple[datetime, datetime]  # the earliest and the latest that a time can be

_OFFSETS = [timedelta(minutes=minutes) for minutes in range(-12 * 60, 14 * 60 + 1, 15)]
_DAY, _HOUR = timedelta(days=1), timedelta(hours=1)


class Clock(Struct, frozen=True):
    """What a worksheet shows of due dates. This is stored as JSON."""

    dues: tuple[Span, ...] = ()  # naive, the commonest first. Overrides make several.

    def place(
        self, moment: datetime, deadline: datetime | None, zone: tzinfo | None = None
    ) -> tuple[datetime, bool]:
        """One of the worksheet's times with its zone, and whether that zone is known.

        `deadline` is the policy's, and `zone` the worksheet's if staff have named it. An unknown zone is
        taken to be the deadline's. With neither, the time stays naive.
        """
        if moment.tzinfo:
            return moment, True
        if zone or not deadline:
            return moment.replace(tzinfo=zone), bool(zone)
        due = self.class_due(deadline)
        offsets = _offsets(due, deadline) if due else []
        if due and (deadline.utcoffset() in offsets or (not offsets and _is_days_from(due, deadline))):
            return moment.replace(tzinfo=deadline.tzinfo), True
        if not offsets:
            return moment.replace(tzinfo=deadline.tzinfo), False
        likeliest = min(offsets, key=lambda offset: offset % _HOUR)
        return moment.replace(tzinfo=timezone(likeliest)), len(offsets) == 1

    def class_due(self, deadline: datetime | None) -> Span | None:
        """The due date of those with no override: the one that is the policy's, or else the commonest."""
        if deadline:
            fits = [(due, offsets) for due in self.dues if (offsets := _offsets(due, deadline))]
            if fits:
                return next((due for due, offsets in fits if deadline.utcoffset() in offsets), fits[0][0])
        return next(iter(self.dues), None)


def _offsets(due: Span, deadline: datetime) -> list[timedelta]:
    """The offsets from UTC at which the deadline reads as `due`."""
    in_utc = deadline.astimezone(UTC).replace(tzinfo=None, second=0, microsecond=0)
    return [offset for offset in _OFFSETS if due[0] <= in_utc + offset <= due[1]]


def _is_days_from(due: Span, deadline: datetime) -> bool:
    """Whether the time of day is the same, as when staff gave the class more days in only one place."""
    return (deadline.replace(tzinfo=None, second=0, microsecond=0) - due[0]) % _DAY <= due[1] - due[0]
