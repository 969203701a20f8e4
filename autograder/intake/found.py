"""What intake finds in a download."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Delivery:
    # Files by relative POSIX path, with archives unpacked and the LMS's renaming undone. They are read on
    # demand, so that a class is never in memory at once. Raises `Unreadable`.
    read: Callable[[], "Contents"]
    source: str  # where in the download it lies
    submitted: datetime | None = None  # from the LMS's data alone; naive if the LMS names no time zone
    marked_late: bool = False  # the LMS says late, and perhaps not by how much


@dataclass(frozen=True)
class SetAside:
    path: str
    reason: str


@dataclass(frozen=True)
class Contents:
    files: dict[str, bytes]
    set_aside: tuple[SetAside, ...] = ()
    flags: tuple[str, ...] = ()  # for staff: something that might hold the answers was not read


@dataclass(frozen=True)
class Sender:
    key: str  # the `student` column, and the feedback page's name: unique, stable and safe as a file name
    name: str = ""
    ids: tuple[str, ...] = ()  # all that the LMS or the roster calls them: ids, logins, emails
    group: str = ""
    attempts: tuple[Delivery, ...] = ()  # oldest first; none if they handed nothing in
    flags: tuple[str, ...] = ()  # for staff: unknown to the roster, ambiguous, ...
    account: str = ""  # an LMS and its own id for them, which means nothing elsewhere: "Canvas:4821"
    return_path: str = ""  # where the LMS looks for their feedback in an uploaded zip


@dataclass(frozen=True)
class Download:
    format: str  # "folder", "Canvas", "Moodle", ...
    students: tuple[Sender, ...]
    set_aside: tuple[SetAside, ...] = ()  # files that belong to nobody
    flags: tuple[str, ...] = ()  # for staff, about the download as a whole
