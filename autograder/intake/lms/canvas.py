"""Canvas: `okaforines_LATE_4821_99310_hw1.py` is a name, a user id, an attachment id and a file name."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from statistics import median
from typing import NamedTuple

from autograder.intake.files import File
from autograder.intake.found import Delivery, FoundStudent, Student
from autograder.intake.lms.deliveries import Recognised, TopLevel, assemble, renamed
from autograder.intake.names import could_be, squashed, unpadded_id, words
from autograder.intake.unpacking import is_one_project

LMS = "Canvas"
ANOTHER_NAME = "Canvas has another name on this. If it is a group's work, add `group` to the roster."

_FILE = r"_(?:(?P<attachment>[1-9]\d{0,19})_(?P<file>.+)|(?:text|link)\.html)"
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?anon_(?P<user>(?!\d+_)[A-Za-z0-9]+|\d{{5}}){_FILE}")
_AFTER_THE_NAME = re.compile(rf"(?P<late>_LATE|_late)?_(?P<user>[1-9]\d*){_FILE}")
_DATE = re.compile(r"20[2-4]\d(?:[01]\d[0-3]\d)?")

# Canvas shows feedback under the name of the file that it answers, so it has to be of that file's kind.
_ANSWERABLE = (".ipynb", ".zip", ".py", ".ipynb.json", ".txt")


@dataclass(frozen=True)
class Enrolled:
    """The names on a roster, by the numbers that may be in a file's name."""

    by_canvas_id: Mapping[str, str] = field(default_factory=dict)
    by_other_id: Mapping[str, str] = field(default_factory=dict)  # without leading zeros


class _FileName(NamedTuple):
    """One way to split a file's name."""

    whole: str
    name: str | None  # None if anonymous
    late: bool
    user: str
    attachment: int  # 0 for a text or a link
    file: str


def key(name: str, user: str) -> str:
    return re.sub(r"\W", "", name).lower() + f"_{user}"


def is_persons_name(in_file: str, name: str) -> bool:
    """Whether Canvas's `leesam` is "Sam Lee" and no group. One word proves little: `teameng` holds "Ng"."""
    rest, found = squashed(in_file), 0
    parts = sorted(words(name), key=len, reverse=True)
    for part in parts:
        found += len(part) > 2 and part in rest
        rest = rest.replace(part, " ", 1)
    is_whole = not rest.strip() or sorted(squashed(in_file)) == sorted(squashed(name))
    return is_whole or found >= 2 or not parts


def read(top: TopLevel, enrolled: Enrolled, certain: bool) -> Recognised | None:
    """Unless staff are `certain` that the files are Canvas's, names that only look like it are refused."""
    splits = {name: found for name in top if (found := list(_splits(name)))}
    clear = [found[0].attachment for found in splits.values() if len(found) == 1 and found[0].attachment]
    typical = median(clear) if clear else None
    by_user = defaultdict(list)
    for found in splits.values():
        chosen = _choose(found, enrolled, typical)
        by_user[chosen.user].append(chosen)
    deliveries = {user: _delivery(names, top) for user, names in by_user.items()}
    if not by_user or not (certain or _is_canvas(by_user, deliveries, top, enrolled)):
        return None
    students = []
    for user, names in by_user.items():
        student = FoundStudent(_student(names), (deliveries[user],))
        if user not in enrolled.by_canvas_id and (other := splits[names[0].whole][0].user) != user:
            student = student.flagged(
                f"The Canvas id in {names[0].whole} is taken to be {user}, not {other}. "
                "Canvas's gradebook as --roster settles it."
            )
        students.append(student)
    return assemble(LMS, students), splits


def _splits(whole: str) -> Iterator[_FileName]:
    """A group's name and a file's may both hold numbers, as in `team_1_4821_99310_hw.py`."""
    found: list[tuple[str | None, re.Match[str]]] = []
    if anonymous := _ANONYMOUS.fullmatch(whole):
        found.append((None, anonymous))
    else:
        for cut in re.finditer("_", whole):
            name = whole[: cut.start()]
            if re.search(r"[A-Z\s]", name):
                break
            if not name.endswith("_late") and (rest := _AFTER_THE_NAME.fullmatch(whole, cut.start())):
                found.append((name, rest))
    for who, match in found:
        file = match["file"] or whole.rpartition("_")[2]
        yield _FileName(whole, who, bool(match["late"]), match["user"], int(match["attachment"] or 0), file)


def _choose(splits: list[_FileName], enrolled: Enrolled, typical: float | None) -> _FileName:
    """By the roster, else by the size of the download's other attachment ids. Failing both, the first."""
    listed = [split for split in splits if split.user in enrolled.by_canvas_id]
    for split in listed:
        if is_persons_name(split.name or "", enrolled.by_canvas_id[split.user]):
            return split
    first, *later = listed or splits
    later = list(filter(_is_convincing, later))
    if not later or first.late:
        return first
    if typical:
        # One assignment's files are uploaded within weeks, so their ids are of one size.
        def distance(split: _FileName) -> float:
            return abs(math.log2((split.attachment or typical) / typical))

        return first if distance(first) < 1 else min([first, *later], key=distance)
    is_team_number = len(first.user) <= 2 < len(later[0].user)
    return later[0] if is_team_number or not _is_convincing(first) else first


def _delivery(names: list[_FileName], top: TopLevel) -> Delivery:
    return Delivery(
        [file for name in names for file in renamed(top[name.whole], name.file)],
        names[0].whole,
        marked_late=any(name.late for name in names),
        serial=max(name.attachment for name in names) or None,
    )


def _is_canvas(
    by_user: dict[str, list[_FileName]], deliveries: dict[str, Delivery], top: TopLevel, enrolled: Enrolled
) -> bool:
    names = [name for same in by_user.values() for name in same]
    # In names such as hw_1_2_ann.py and hw_1_2_bob.py the numbers are no ids.
    if any(map(_repeats_an_id, by_user.values())):
        return False
    if 2 * sum(user in enrolled.by_canvas_id for user in by_user) > len(by_user):
        return True
    if not any(map(_is_convincing, names)):
        return False
    if any(name.late for name in names):
        return True
    if 2 * sum(_is_named_by_hand(same[0], enrolled) for same in by_user.values()) > len(by_user):
        return False
    # Nor is the 229 in ann_1002_229_hw.py and bob_1003_229_hw.py, or in cs_229_1001_ann.py.
    is_one_name = len({name.name for name in names} - {None}) == 1
    return not _shares_an_attachment(names, top) and not (
        is_one_name and not all(map(_is_one_submission, deliveries.values()))
    )


def _is_convincing(name: _FileName) -> bool:
    """Canvas numbers the files of a whole site, so ann_1001_2_hw.py and ann_2026_312_hw.py are not its."""
    if name.late or not name.attachment or name.name is None:
        return True
    return name.attachment >= 100 and not any(map(_DATE.fullmatch, (str(name.attachment), name.user)))


def _is_named_by_hand(name: _FileName, enrolled: Enrolled) -> bool:
    """Whether the roster has the whole stem, or has the number as the student number of such a person."""
    if unpadded_id(PurePosixPath(name.whole).stem) in enrolled.by_other_id:
        return True
    person = enrolled.by_other_id.get(name.user)
    if name.name is None or person is None or not could_be(name.name, person):
        return False
    # A roster made by hand may hold Canvas's ids, but only Canvas runs a whole name together.
    return len(words(person)) < 2 or not all(word in squashed(name.name) for word in words(person))


def _is_one_submission(delivery: Delivery) -> bool:
    paths = [file.path for file in delivery.files]
    return len(set(paths)) == len(paths) and is_one_project(delivery.files)


def _repeats_an_id(names: list[_FileName]) -> bool:
    # A folder that an attachment was unzipped to, beside it, differs only in its suffix.
    files = {(name.attachment, PurePosixPath(name.file).stem) for name in names if name.attachment}
    return len({name.name for name in names}) > 1 or len(files) > len(dict(files))


def _shares_an_attachment(names: list[_FileName], top: TopLevel) -> bool:
    """Whether two users have different files under one id. A group's members may have the same file."""
    holders: dict[int, dict[str, File]] = defaultdict(dict)
    for name in names:
        if name.attachment and top[name.whole][0].path == name.whole:
            holders[name.attachment][name.user] = top[name.whole][0]
    return any(
        len(files) > 1 and len({hash(f.peek()) for f in files.values()}) > 1 for files in holders.values()
    )


def _student(names: list[_FileName]) -> Student:
    name, user = names[0].name, names[0].user
    if name is None:
        return Student(f"anon_{user}", return_path=_return_path(names))
    return Student(key(name, user), name, (user,), account=f"{LMS}:{user}", return_path=_return_path(names))


def _return_path(names: list[_FileName]) -> str:
    for suffix in _ANSWERABLE:
        for name in names:
            if name.attachment and name.file.lower().endswith(suffix):
                # Canvas reads just the ids. A name of digits, or a file called link..., would mislead it.
                start = "anon" if name.name is None else "student"
                return f"{start}_{name.user}_{name.attachment}_feedback{suffix}"
    return ""
