"""Notices a Moodle zip that is older than the worksheet given with it."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from autograder.intake.found import Delivery, FoundStudent

_SLACK = timedelta(days=1)  # the zip's times and the worksheet's may be in different zones


def without_later_dates(students: list[FoundStudent]) -> list[FoundStudent]:
    """A worksheet's date that is long after the last upload in the zip describes files that the zip lacks.

    Moodle's zip has the time at which each file was uploaded. A zip that was packed again has not, so its
    times are believed only if most of them agree with the worksheet.
    """
    pairs = [
        (uploaded, delivery.submitted)
        for found in students
        for delivery in found.deliveries
        if delivery.clock and delivery.submitted and (uploaded := _uploaded(delivery))
    ]
    agreeing = sum(abs(uploaded - dated) < _SLACK for uploaded, dated in pairs)
    uploads = {uploaded for uploaded, _ in pairs}
    if 2 * agreeing < len(pairs) or len(uploads) < 2:
        return students
    end = max(uploads) + _SLACK

    def checked(delivery: Delivery) -> Delivery:
        if delivery.clock and delivery.submitted and delivery.submitted > end:
            return replace(delivery, submitted=None, clock=None, outdated=True)
        return delivery

    return [replace(found, deliveries=tuple(map(checked, found.deliveries))) for found in students]


def _uploaded(delivery: Delivery) -> datetime | None:
    with suppress(ValueError):  # it came from no zip, or with a date that does not exist
        return datetime(*max(file.packed for file in delivery.files if file.packed))
    return None
