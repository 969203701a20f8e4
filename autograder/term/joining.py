"""Finds the same student in several folders, whatever ids each download used. Pure."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations

from autograder.intake import Student
from autograder.intake.lms import blackboard, brightspace, canvas, moodle
from autograder.intake.names import could_be, unpadded_id, words

ROSTER = ""  # in place of an assignment's name, for the roster's own rows

_MOST_NAMESAKES = 100  # more than that share no name, but a placeholder


@dataclass(eq=False)
class Joined:
    """One person, as each folder knows them."""

    students: dict[str, Student]
    by_name: bool = False  # no id joins some of them
    # By folder that lacks them, the keys of rows there that may be theirs.
    possibly: dict[str, list[str]] = field(default_factory=dict)
    is_unlisted: bool = False  # the term has a roster, and they are not on it

    @property
    def ids(self) -> list[str]:
        """Those to show. The key of a roster's row is only its number."""
        found = (
            id
            for folder, student in self.students.items()
            for id in term_ids(student)
            if folder != ROSTER or id != student.key
        )
        return list(dict.fromkeys(found))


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
    _note_possible_rows(classes, people)
    for person in people.values():
        person.is_unlisted = ROSTER in classes and ROSTER not in person.students
    return list(dict.fromkeys(people.values()))


def _note_possible_rows(
    classes: Mapping[str, Sequence[Student]], people: Mapping[tuple[str, str], Joined]
) -> None:
    """Namesakes and anonymous rows could not be joined, which does not make anyone's work missing."""
    everyone = list(dict.fromkeys(people.values()))
    named: dict[str, list[Joined]] = defaultdict(list)
    for person in everyone:
        for name in {name for student in person.students.values() for name in _names(student)}:
            named[name].append(person)
    for namesakes in named.values():
        for person, other in permutations(namesakes[:_MOST_NAMESAKES], 2):
            if _may_be_one(person, other, check_names=False):
                for folder, student in other.students.items():
                    keys = person.possibly.setdefault(folder, [])
                    keys += [student.key] * (student.key not in keys)
    for folder, students in classes.items():
        absent = [person for person in everyone if folder not in person.students]
        if unknown := _unexplained({s.key: people[folder, s.key] for s in students}, folder, len(absent)):
            for person in absent:
                person.possibly.setdefault(folder, unknown)


def _unexplained(rows: Mapping[str, Joined], folder: str, absent: int) -> list[str]:
    """The keys of a folder's rows that may hold the work of anyone whom it lacks."""
    alone = [key for key, person in rows.items() if len(person.students) == 1]
    if min(len(alone), absent) > max(1, 4 * (len(rows) - len(alone))):  # its kind of id joins hardly anyone
        return alone
    anonymous = [key for key in alone if is_anonymous(rows[key].students[folder])]
    return anonymous + [key for key, person in rows.items() if _is_canvas_group(person, folder)]


def _is_canvas_group(person: Joined, folder: str) -> bool:
    """Graded from a zip with no roster, a group's work has one member's id and the group's name."""
    row = person.students[folder]
    names = [student.name for student in person.students.values() if " " in student.name]
    is_bare = row.account.startswith(canvas.LMS) and not row.roster_ids
    return is_bare and bool(names) and not any(could_be(row.name, name) for name in names)


def is_anonymous(student: Student) -> bool:
    if student.account.startswith(moodle.LMS):
        return not term_ids(student) and words(student.name) in ([], ["participant"])
    return student.return_path.startswith("anon_")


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
    lms, _, own = student.account.partition(":")
    return ids | ({lms: own.casefold()} if lms in (canvas.LMS, blackboard.LMS, brightspace.LMS) else {})


def _own_ids(student: Student) -> Iterable[str]:
    return (f"{kind} {value}" for kind, value in lasting_ids(student).items())


def term_ids(student: Student) -> list[str]:
    """Those that mean something beyond one assignment."""
    if student.account.startswith(moodle.LMS):
        number = student.account.rpartition(":")[2]
        return [id for id in student.ids if "@" in id or re.findall(r"\d+", id) != [number]]
    return [*student.ids, *([] if student.account else [student.key])]


def _logins(student: Student) -> Iterable[str]:
    ids = [id.casefold() for id in term_ids(student) if not id.isdigit()]
    return [*ids, *(id.partition("@")[0] for id in ids)]


def _numbers(student: Student) -> Iterable[str]:
    return (unpadded_id(id) for id in term_ids(student) if id.isdigit())


def _names(student: Student) -> Iterable[str]:
    """Run together as Canvas does it, starting from each word in turn."""
    parts = words(student.name or student.key)
    is_no_name = is_anonymous(student) or (len(parts) < 2 and student.account.startswith(moodle.LMS))
    return () if is_no_name else ("".join([*parts[n:], *parts[:n]]) for n in range(len(parts)))
