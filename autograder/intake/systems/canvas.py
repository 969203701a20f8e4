"""Canvas: `okaforines_LATE_4821_99310_hw1.py` is a name, a user id, an attachment id and a file name."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.intake.submission import Student
from autograder.intake.systems.uploads import Claim, TopLevel, Upload, assemble

LMS = "Canvas"

_FILE = r"_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html)"
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>anon)_(?P<user>(?!\d+_)[A-Za-z0-9]+|\d{{5}}){_FILE}")
_NAMED = re.compile(rf"(?P<name>[^A-Z\s]*?)(?P<late>_LATE|_late)?_(?P<user>[1-9]\d*){_FILE}")
_MOST_FILES_OF_A_LONE_USER = 4

# Canvas shows feedback under the name of the file that it answers, so it has to be of that file's kind.
_ANSWERABLE = (".ipynb", ".zip", ".py")


def key(name: str, user: str) -> str:
    squashed = re.sub(r"\W", "", name).lower()
    return f"{squashed}_{user}"


def read(top: TopLevel) -> Claim | None:
    found = {name: match for name in top if (match := _ANONYMOUS.fullmatch(name) or _NAMED.fullmatch(name))}
    with_code = [name for name, members in top.items() if any(entry.may_hold_code for entry in members)]
    others = sum(name not in found for name in with_code)
    if len(found) < max(others, 1) or (others and others == len(with_code)):
        return None
    by_user = defaultdict(list)
    for match in found.values():
        by_user[match["user"]].append(match)
    # In names such as hw_1_2_ann.py and hw_1_2_bob.py the numbers are no ids.
    if any(_repeats_an_id(matches) for matches in by_user.values()):
        return None
    # Nor is the 229 in cs_229_1001_ann.py, cs_229_1002_bob.py, and so on through a class.
    is_one_user_with_many = len(by_user) == 1 and len(with_code) - others > 1
    if is_one_user_with_many and len(with_code) > _MOST_FILES_OF_A_LONE_USER:
        return None
    students = []
    for matches in by_user.values():
        upload = Upload(matches[0].string, marked_late=any(match["late"] for match in matches))
        for match in matches:
            upload.add(top[match.string], match["file"] or match.string.rpartition("_")[2])
        students.append((replace(_student(matches[0]), return_path=_return_path(matches)), [upload]))
    download = assemble(LMS, [*students], [])
    if is_one_user_with_many:
        flag = f"By their names, all the files are those of one Canvas user, {download.students[0].key}."
        download = replace(download, flags=(flag,))
    return download, found


def _repeats_an_id(matches: list[re.Match[str]]) -> bool:
    # A folder that an attachment was unzipped to, beside it, differs only in its suffix.
    files = {(match["attachment"], PurePosixPath(match["file"] or "").stem) for match in matches}
    return len({match["name"] for match in matches}) > 1 or len(files) > len(dict(files))


def _student(match: re.Match[str]) -> Student:
    name, user = match["name"], match["user"]
    if match.re is _ANONYMOUS:
        return Student(f"anon_{user}")
    return Student(key(name, user), name, (user,), account=f"{LMS}:{user}")


def _return_path(matches: list[re.Match[str]]) -> str:
    for suffix in _ANSWERABLE:
        for match in matches:
            if (match["file"] or "").lower().endswith(suffix):
                # Canvas reads just the ids. A name of digits, or a file called link..., would mislead it.
                start = "anon" if match.re is _ANONYMOUS else "student"
                return f"{start}_{match['user']}_{match['attachment']}_feedback{suffix}"
    return ""
