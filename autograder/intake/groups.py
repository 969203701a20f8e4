"""Finds the work that a download names for a group, and which of a roster's groups hand in together."""

from collections import defaultdict
from collections.abc import Sequence

from autograder.intake.found import Student
from autograder.intake.lms import canvas, moodle
from autograder.intake.matching import match, portable_ids, shared_prefix
from autograder.intake.names import could_be, plain_name, squashed
from autograder.intake.roster import Enrolment, Roster


def named_groups(students: Sequence[Student], roster: Roster) -> dict[int, list[str]]:
    """For each position whose work is named for a group and no person, the groups that the name fits."""
    groups = list(dict.fromkeys(person.group for person in roster.people if person.group))
    if not groups:
        return {}
    exact, loose = defaultdict(list), defaultdict(list)
    for group in groups:
        exact[moodle.folder_name(group)].append(group)
        for spelling in {squashed(group), squashed(moodle.folder_name(group))} - {""}:
            loose[spelling].append(group)
    prefix = shared_prefix(students, map(plain_name, groups))
    people = match(students, roster).sure
    named = {}
    for number, student in enumerate(students):
        names = (student.name, *(text.removeprefix(prefix) for text in portable_ids(student)))
        # 1.1 and 11 are two groups, so the exact spelling goes first.
        fits = (exact.get(" ".join(name.split())) or loose.get(squashed(name)) for name in names if name)
        if number not in people and (found := next(filter(None, fits), None)):
            named[number] = found
    return named


def shown_by_members(members: Sequence[tuple[Student, Enrolment]]) -> bool:
    """Whether the work filed under the ids of one group's members shows that they hand in together."""
    if all(student.account.startswith(canvas.LMS) for student, _ in members):
        # A tutorial group's members would have handed in under several names.
        is_one_name = len({student.name for student, _ in members}) == 1
        return is_one_name and not any(is_own_name(student, person) for student, person in members)
    # Before Moodle 4.1, a team's files were repeated for each member, as `Team Red-Ines Okafor`.
    return all(student.name.startswith(f"{moodle.folder_name(person.group)}-") for student, person in members)


def is_own_name(student: Student, person: Enrolment) -> bool:
    """False if Canvas filed work under the person's id and another name, as it does a group's."""
    if person.group and squashed(student.name) == squashed(person.group):
        return False
    if person.account.startswith(canvas.LMS):
        return canvas.is_persons_name(student.name, person.name)
    return could_be(student.name, person.name)  # a roster from elsewhere may have another form of the name
