"""Finds the same student in several folders, whatever ids each download used. Pure."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from autograder.intake import Student
from autograder.intake.lms import canvas, moodle
from autograder.intake.names import could_be, unpadded_id, words


@dataclass(eq=False)
class Joined:
    """One person, as each folder knows them."""

    students: dict[str, Student]
    by_name: bool = False  # no id joins some of them


def join(classes: Mapping[str, Sequence[Student]]) -> list[Joined]:
    """The surest kinds of evidence go first. What two students of one folder share is no evidence."""
    people = {
        (folder, student.key): Joined({folder: student})
        for folder, students in classes.items()
        for student in students
    }
    for clues_of in (_own_ids, _logins, _numbers, _names):
        for holders in _holders(classes, clues_of):
            for other in holders[1:]:
                first, second = people[holders[0]], people[other]
                if first is not second and _may_be_one(first, second, check_names=clues_of is _numbers):
                    first.students |= second.students
                    first.by_name |= second.by_name or clues_of is _names
                    people |= {(folder, student.key): first for folder, student in second.students.items()}
    return list(dict.fromkeys(people.values()))


def _holders(
    classes: Mapping[str, Sequence[Student]], clues_of: Callable[[Student], Iterable[str]]
) -> list[list[tuple[str, str]]]:
    holders = defaultdict(list)
    for folder, students in sorted(classes.items()):
        for student in students:
            for clue in sorted(set(clues_of(student))):
                holders[clue].append((folder, student.key))
    return [found for found in holders.values() if len(found) == len(dict(found))]


def _may_be_one(first: Joined, second: Joined, *, check_names: bool) -> bool:
    if first.students.keys() & second.students.keys():
        return False
    for one in first.students.values():
        for other in second.students.values():
            theirs = lasting_ids(other)
            if any(theirs.get(kind, value) != value for kind, value in lasting_ids(one).items()):
                return False
            if check_names and one.name and other.name and not _is_same_name(one.name, other.name):
                return False
    return True


def _is_same_name(one: str, other: str) -> bool:
    return could_be(one, other) or could_be(other, one)


def lasting_ids(student: Student) -> dict[str, str]:
    """By kind. A bare `ID` means something else in each roster, and Moodle numbers each assignment anew."""
    ids = {
        heading.casefold(): unpadded_id(value.casefold())
        for heading, value in student.roster_ids
        if heading.casefold() not in ("id", "identifier")
    }
    return ids | ({canvas.LMS: student.account} if student.account.startswith(canvas.LMS) else {})


def _own_ids(student: Student) -> Iterable[str]:
    return (f"{kind} {value}" for kind, value in lasting_ids(student).items())


def _ids(student: Student) -> list[str]:
    if student.account.startswith(moodle.LMS):
        number = student.account.rpartition(":")[2]
        return [id for id in student.ids if "@" in id or re.findall(r"\d+", id) != [number]]
    return [*student.ids, *([] if student.account else [student.key])]


def _logins(student: Student) -> Iterable[str]:
    ids = [id.casefold() for id in _ids(student) if not id.isdigit()]
    return [*ids, *(id.partition("@")[0] for id in ids)]


def _numbers(student: Student) -> Iterable[str]:
    return (unpadded_id(id) for id in _ids(student) if id.isdigit())


def _names(student: Student) -> Iterable[str]:
    """Run together as Canvas does it, starting from each word in turn."""
    parts = words(student.name or student.key)
    is_anonymous = len(parts) < 2 and student.account.startswith(moodle.LMS)
    return () if is_anonymous else ("".join([*parts[n:], *parts[:n]]) for n in range(len(parts)))
