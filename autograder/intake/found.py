"""What intake finds in a download: facts and evidence. The gradebook decides what they mean for a grade."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from msgspec import Struct

from autograder.intake.clock import Clock
from autograder.intake.files import File
from autograder.intake.unpacking import Contents, SetAside, read_contents
from autograder.intake.worksheet import WorksheetRow


class Student(Struct, frozen=True):
    """Who a student is. This is stored as JSON, so a new field needs a default, and none may be renamed."""

    key: str  # the `student` column, and the feedback page's name: unique, stable and safe as a file name
    name: str = ""
    ids: tuple[str, ...] = ()  # all that the LMS or the roster calls them: ids, logins, emails
    group: str = ""
    account: str = ""  # an LMS and its own id for them, which means nothing elsewhere: "Canvas:4821"
    return_path: str = ""  # where the LMS looks for their feedback in an uploaded zip
    roster_ids: tuple[tuple[str, str], ...] = ()  # the heading and cell of each id in their roster row


@dataclass(frozen=True)
class Delivery:
    """The files that a student handed in at one time, not yet read, as a class may not fit in memory."""

    files: Sequence[File]  # with the LMS's renaming undone
    source: str  # where in the download they lie
    submitted: datetime | None = None  # from the LMS's data alone; naive if the LMS names no time zone
    marked_late: bool = False  # the LMS says late, and perhaps not by how much
    serial: int | None = None  # Canvas's highest file id, which grows with time across the whole site
    clock: Clock | None = None  # set if `submitted` comes from a Moodle worksheet
    draft: bool = False  # uploaded, but not submitted for grading
    outdated: bool = False  # the worksheet shows a change that came after the zip was made
    reader: Callable[[Sequence[File]], Contents] = read_contents

    def read(self) -> Contents:
        """The files by relative POSIX path, with archives unpacked. Raises `Unreadable`."""
        return self.reader(self.files)


@dataclass(frozen=True)
class FoundStudent:
    """A student, with all that one download and its roster say of them."""

    student: Student
    deliveries: tuple[Delivery, ...] = ()  # oldest first; none if they handed nothing in
    flags: tuple[str, ...] = ()  # for staff; the total stands
    doubts: tuple[str, ...] = ()  # for staff; the total is not exported until they are settled
    group_work: bool = False  # the download shows that `student.group` hands in together
    row: WorksheetRow | None = None

    def flagged(self, flag: str) -> "FoundStudent":
        return replace(self, flags=(*self.flags, flag))


@dataclass(frozen=True)
class Download:
    format: str  # "folder", "Canvas", "Moodle", ...
    students: tuple[FoundStudent, ...]
    set_aside: tuple[SetAside, ...] = ()  # files that belong to nobody
    flags: tuple[str, ...] = ()  # for staff, about the download as a whole
