"""What the readers of all LMSs share: putting each student's deliveries in order."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import datetime

from autograder.intake.files import File, inside
from autograder.intake.found import Delivery, Download, FoundStudent
from autograder.intake.unpacking import SetAside

TopLevel = dict[str, list[File]]  # the files of each top-level file or folder
Recognised = tuple[Download, Collection[str]]  # with the top-level names that it accounts for


def renamed(members: list[File], name: str) -> list[File]:
    """A top-level file or folder under another name. With no name, what the folder holds."""
    return [
        within.at(f"{name}/{within.path}" if name else within.path)
        if "/" in member.path
        else member.at(name or member.path)
        for member, within in zip(members, inside(members), strict=True)
    ]


def assemble(lms: str, students: Iterable[FoundStudent], unused: Iterable[SetAside] = ()) -> Download:
    """Deliveries with one source become one, and are sorted by date.

    None is weighed against another here, as a student's other uploads may be in other downloads.
    """
    complete = []
    for found in students:
        ordered = _joined(found.deliveries)
        if all(delivery.submitted for delivery in ordered):
            ordered.sort(key=lambda delivery: delivery.submitted or datetime.min)
        complete.append(replace(found, deliveries=tuple(ordered)))
    return Download(lms, tuple(complete), tuple(unused))


def _joined(parts: Iterable[Delivery]) -> list[Delivery]:
    by_source: dict[str, list[Delivery]] = {}
    for part in parts:
        by_source.setdefault(part.source, []).append(part)
    return [
        replace(same[0], files=[file for part in same for file in part.files]) for same in by_source.values()
    ]
