"""What the readers of all LMSs share: putting each student's deliveries in order."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import datetime
from pathlib import PurePosixPath

from autograder.intake.files import CODE, File, inside
from autograder.intake.found import Delivery, Download, FoundStudent
from autograder.intake.unpacking import SetAside, original_name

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
    """Deliveries with one source become one, and are sorted by date."""
    complete, set_aside = [], list(unused)
    for found in students:
        ordered, flags = _joined(found.deliveries), list(found.flags)
        if all(delivery.submitted for delivery in ordered):
            ordered.sort(key=lambda delivery: delivery.submitted or datetime.min)
        elif len(ordered) > 1:
            flags.append(f"The attempts' dates cannot be read. {ordered[-1].source} is taken for the last.")
        # A report handed in a minute after the code must not displace the code.
        kept = ordered if len(ordered) < 2 else list(filter(_holds_code, ordered)) or ordered
        for delivery in ordered:
            if delivery not in kept:
                set_aside.append(
                    SetAside(delivery.source, "an attempt with no code, beside one that has code")
                )
                if delivery is ordered[-1]:
                    flags.append(f"The last upload holds no code, and does not count: {delivery.source}.")
        before, last = map(_scripts, kept[-2:]) if len(kept) > 1 else (set(), set())
        if before and last and not before & last:
            flags.append(
                f"The last attempt has {min(last)} and the one before has {min(before)}. "
                "Each is graded alone: check that they are not two parts of one."
            )
        complete.append(replace(found, deliveries=tuple(kept), flags=tuple(flags)))
    return Download(lms, tuple(complete), tuple(set_aside))


def _joined(parts: Iterable[Delivery]) -> list[Delivery]:
    by_source: dict[str, list[Delivery]] = {}
    for part in parts:
        by_source.setdefault(part.source, []).append(part)
    return [
        replace(same[0], files=[file for part in same for file in part.files]) for same in by_source.values()
    ]


def _holds_code(delivery: Delivery) -> bool:
    return any(file.may_hold_code for file in delivery.files) or any(map(File.holds_code, delivery.files))


def _scripts(delivery: Delivery) -> set[str]:
    names = (original_name(file.name.lower()) for file in delivery.files)
    return {PurePosixPath(name).stem for name in names if name.endswith(CODE)}
