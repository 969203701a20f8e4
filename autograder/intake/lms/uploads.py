"""What the readers of all LMSs share: from one student's uploads to their attempts."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import PurePosixPath

from autograder.intake.files import CODE, File, inside
from autograder.intake.found import Delivery, Download, Sender, SetAside
from autograder.intake.unpacking import original_name, read_contents

TopLevel = dict[str, list[File]]  # the entries of each top-level file or folder
Claim = tuple[Download, Collection[str]]  # with the top-level names that it accounts for


@dataclass
class DeliveredFiles:
    """The files that a student handed in at one time."""

    source: str
    submitted: datetime | None = None
    marked_late: bool = False
    entries: list[File] = field(default_factory=list)

    def add(self, members: list[File], name: str) -> None:
        """Take a top-level file or folder, and call it `name`. With no name, take what a folder holds."""
        for member, within in zip(members, inside(members), strict=True):
            if "/" in member.path:
                self.entries.append(within.at(f"{name}/{within.path}" if name else within.path))
            else:
                self.entries.append(member.at(name or member.path))


def assemble(
    lms: str, students: list[tuple[Sender, Collection[DeliveredFiles]]], unused: list[SetAside]
) -> Download:
    complete = []
    for student, uploads in students:
        ordered, flags = list(uploads), list(student.flags)
        if all(upload.submitted for upload in uploads):
            ordered.sort(key=lambda upload: upload.submitted or datetime.min)
        elif len(uploads) > 1:
            flags.append(f"The attempts' dates cannot be read. {ordered[-1].source} is taken for the last.")
        # A report handed in a minute after the code must not displace the code.
        kept = [u for u in ordered if any(entry.may_hold_code for entry in u.entries)] or ordered
        for upload in ordered:
            if upload not in kept:
                unused.append(SetAside(upload.source, "an attempt with no code, beside one that has code"))
                if upload is ordered[-1]:
                    flags.append(f"The last upload holds no code, and does not count: {upload.source}.")
        if (
            len(kept) > 1
            and (before := _scripts(kept[-2]))
            and (last := _scripts(kept[-1]))
            and not before & last
        ):
            flags.append(
                f"The last attempt has {min(last)} and the one before has {min(before)}. "
                "Each is graded alone: check that they are not two parts of one."
            )
        attempts = (
            Delivery(partial(read_contents, u.entries), u.source, u.submitted, u.marked_late) for u in kept
        )
        complete.append(replace(student, attempts=tuple(attempts), flags=(*flags,)))
    return Download(lms, tuple(complete), tuple(unused))


def _scripts(upload: DeliveredFiles) -> set[str]:
    names = (original_name(entry.name.lower()) for entry in upload.entries)
    return {PurePosixPath(name).stem for name in names if name.endswith(CODE)}
