"""Canvas: `okaforines_LATE_4821_99310_hw1.py` is a name, a user id, an attachment id and a file name."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.intake.found import Sender
from autograder.intake.lms.uploads import Claim, DeliveredFiles, TopLevel, assemble
from autograder.intake.unpacking import is_one_project

LMS = "Canvas"

_FILE = r"_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html)"
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>anon)_(?P<user>(?!\d+_)[A-Za-z0-9]+|\d{{5}}){_FILE}")
_NAMED = re.compile(rf"(?P<name>[^A-Z\s]*?)(?P<late>_LATE|_late)?_(?P<user>[1-9]\d*){_FILE}")
_DATE = re.compile(r"20[2-4]\d(?:[01]\d[0-3]\d)?")

# Canvas shows feedback under the name of the file that it answers, so it has to be of that file's kind.
_ANSWERABLE = (".ipynb", ".zip", ".py")


def key(name: str, user: str) -> str:
    squashed = re.sub(r"\W", "", name).lower()
    return f"{squashed}_{user}"


def read(top: TopLevel) -> Claim | None:
    found = {name: match for name in top if (match := _ANONYMOUS.fullmatch(name) or _NAMED.fullmatch(name))}
    if not any(map(_is_convincing, found.values())):
        return None
    by_user = defaultdict(list)
    for match in found.values():
        by_user[match["user"]].append(match)
    # In names such as hw_1_2_ann.py and hw_1_2_bob.py the numbers are no ids.
    if any(_repeats_an_id(matches) for matches in by_user.values()):
        return None
    is_one_name = len({match["name"] for match in found.values() if match.re is _NAMED}) == 1
    students = []
    for matches in by_user.values():
        upload = DeliveredFiles(matches[0].string, marked_late=any(match["late"] for match in matches))
        for match in matches:
            upload.add(top[match.string], match["file"] or match.string.rpartition("_")[2])
        # Nor is the 229 in cs_229_1001_ann.py and cs_229_1002_bob.py.
        if is_one_name and not upload.marked_late and not _is_one_submission(upload):
            return None
        students.append((replace(_student(matches[0]), return_path=_return_path(matches)), [upload]))
    return assemble(LMS, [*students], []), found


def _is_convincing(match: re.Match[str]) -> bool:
    """Canvas numbers the files of a whole site, so ann_1001_2_hw.py and ann_2026_312_hw.py are not its."""
    attachment = match["attachment"]
    if match["late"] or not attachment or match.re is _ANONYMOUS:
        return True
    return len(attachment) > 2 and not _DATE.fullmatch(attachment) and not _DATE.fullmatch(match["user"])


def _is_one_submission(upload: DeliveredFiles) -> bool:
    paths = [entry.path for entry in upload.entries]
    return len(set(paths)) == len(paths) and is_one_project(upload.entries)


def _repeats_an_id(matches: list[re.Match[str]]) -> bool:
    # A folder that an attachment was unzipped to, beside it, differs only in its suffix.
    files = {(match["attachment"], PurePosixPath(match["file"] or "").stem) for match in matches}
    return len({match["name"] for match in matches}) > 1 or len(files) > len(dict(files))


def _student(match: re.Match[str]) -> Sender:
    name, user = match["name"], match["user"]
    if match.re is _ANONYMOUS:
        return Sender(f"anon_{user}")
    return Sender(key(name, user), name, (user,), account=f"{LMS}:{user}")


def _return_path(matches: list[re.Match[str]]) -> str:
    for suffix in _ANSWERABLE:
        for match in matches:
            if (match["file"] or "").lower().endswith(suffix):
                # Canvas reads just the ids. A name of digits, or a file called link..., would mislead it.
                start = "anon" if match.re is _ANONYMOUS else "student"
                return f"{start}_{match['user']}_{match['attachment']}_feedback{suffix}"
    return ""
