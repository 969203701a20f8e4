"""Pairs the students of a download with the people of a roster, and never where two could be meant."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from autograder.intake.found import Student
from autograder.intake.lms import blackboard, moodle
from autograder.intake.names import could_be, plain_id, plain_name, squashed, unpadded_id, words
from autograder.intake.roster import Enrolment, Roster, first_column


@dataclass
class Matches:
    """From a student's position in the list to that of the roster's person, or of all who fit."""

    sure: dict[int, int] = field(default_factory=dict)
    doubtful: dict[int, list[int]] = field(default_factory=dict)


def match(students: Sequence[Student], roster: Roster) -> Matches:
    """Each kind of evidence is tried on the whole class before a weaker kind is."""
    index = _RosterIndex(students, roster)
    matches = Matches()
    for find in index.strongest_first():
        taken = set(matches.sure.values())
        claims = {}
        for number, student in enumerate(students):
            if number not in matches.sure and number not in matches.doubtful and (found := find(student)):
                claims[number] = found
        claimants = Counter(person for found in claims.values() for person in found)
        for number, found in claims.items():
            if len(found) == 1 and claimants[found[0]] == 1 and found[0] not in taken:
                matches.sure[number] = found[0]
            else:
                matches.doubtful[number] = found
    return matches


class _RosterIndex:
    def __init__(self, students: Sequence[Student], roster: Roster) -> None:
        self.roster = roster
        self.identifier = first_column(roster.table)
        self.people = roster.people
        self.accounts = self._index(lambda person: [_plain_account(person.account)])
        self.ids = self._index(lambda person: map(plain_id, person.ids))
        self.loose_ids = self._index(lambda person: _loose([*person.ids, person.account.partition(":")[2]]))
        self.names = self._index(lambda person: _spellings(person.name))
        teams = (person.group for person in self.people if roster.has_teams)
        self.team_folders = {moodle.folder_name(group).casefold() for group in teams}
        self.prefix = shared_prefix(students, self.loose_ids.keys() | self.names.keys())

    def strongest_first(self) -> list[Callable[[Student], list[int]]]:
        return [self._by_account, self._by_id, self._by_loose_id, self._by_name, self._by_number_in_name]

    def _by_account(self, student: Student) -> list[int]:
        found = self.accounts.get(_plain_account(student.account), [])
        if student.account.startswith(moodle.LMS):
            return [number for number in found if self._is_participant(student, self.people[number])]
        return found

    def _is_participant(self, student: Student, person: Enrolment) -> bool:
        """A team's id may equal a participant's number, so the name on Moodle's folder has to fit too."""
        folder = student.name
        if student.group and student.group == person.group:  # an earlier worksheet said who they are
            return True
        if folder and folder.casefold() in self.team_folders:
            return False
        folder = folder.removeprefix(f"{moodle.folder_name(person.group)}-")
        identifier = self.roster.table.text(person.row, self.identifier)
        if not folder or words(folder) == words(identifier.rstrip("0123456789")):  # marked anonymously
            return True
        return could_be(folder, person.name) and bool(person.name or not self.roster.has_teams)

    def _by_id(self, student: Student) -> list[int]:
        return self._most_voted(student, map(plain_id, portable_ids(student)), self.ids)

    def _by_loose_id(self, student: Student) -> list[int]:
        # A list made by hand may use the LMS's own numbers. Another LMS's export never does.
        ids = portable_ids(student) if self.roster.lms else student.ids
        return self._most_voted(
            student, _loose(text.removeprefix(self.prefix) for text in ids), self.loose_ids
        )

    def _by_name(self, student: Student) -> list[int]:
        if student.account.startswith(moodle.LMS) and student.name.casefold() in self.team_folders:
            return []
        name = student.name or next(iter(student.ids), "").removeprefix(self.prefix)
        found = self.names.get(plain_name(name)) or self.names.get(squashed(name), [])
        return [
            number
            for number in found
            if self._may_be(student, number) and not (_has_email(student) and _has_email(self.people[number]))
        ]

    def _by_number_in_name(self, student: Student) -> list[int]:
        """For a plain file that a student named `ann_1002_hw1.py`."""
        if student.account or student.name or not student.ids:
            return []
        parts = words(student.ids[0])
        numbers = {unpadded_id(part) for part in parts if part.isdigit() and len(part) >= 4}
        found = {person for number in numbers for person in self.loose_ids.get(number, [])}
        return sorted(n for n in found if _shares_a_word(parts, self.people[n]))

    def _most_voted(self, student: Student, ids: Iterable[str], index: dict[str, list[int]]) -> list[int]:
        votes = Counter(
            number
            for text in set(ids)
            for number in index.get(text, [])
            if self._may_be(student, number)
            # One person's student number can be another's number in some other system.
            and (not text.isdigit() or could_be(student.name, self.people[number].name))
        )
        most = max(votes.values(), default=0)
        return sorted(number for number, count in votes.items() if count == most)

    def _may_be(self, student: Student, number: int) -> bool:
        """Two accounts of one LMS are two people, however alike they look."""
        lms = student.account.partition(":")[0]
        return not lms or lms != self.people[number].account.partition(":")[0]

    def _index(self, spell: Callable[[Enrolment], Iterable[str]]) -> dict[str, list[int]]:
        index = defaultdict(list)
        for number, person in enumerate(self.people):
            for text in set(spell(person)) - {""}:
                index[text].append(number)
        # What a crowd shares, such as a placeholder in a column of ids, is nobody's.
        return {text: numbers for text, numbers in index.items() if len(numbers) <= 50}


def _plain_account(account: str) -> str:
    lms, _, own = account.partition(":")
    return (
        f"{lms}:{plain_id(own) if lms == blackboard.LMS and not own.isdigit() else unpadded_id(own)}"
        if own
        else ""
    )


def portable_ids(student: Student) -> list[str]:
    """Those that mean something outside the LMS."""
    lms, _, own = student.account.partition(":")
    return [text for text in student.ids if text != own or lms == blackboard.LMS]


def _loose(ids: Iterable[str]) -> list[str]:
    """Without leading zeros, and an email address also as the login that it begins with."""
    return [unpadded_id(part) for text in ids for part in (text, text.partition("@")[0])]


def _spellings(name: str) -> list[str]:
    """Canvas runs a name together, family name first, and a roster does not say where that begins."""
    parts = words(name)[:12]
    return [plain_name(name), *("".join(parts[start:] + parts[:start]) for start in range(len(parts)))]


def _shares_a_word(parts: list[str], person: Enrolment) -> bool:
    """A year or a course's number may be somebody's id, so the person's name or login has to be there too."""
    theirs = {word for text in (person.name, *person.ids) for word in words(text) if not word.isdigit()}
    return not theirs or not theirs.isdisjoint(parts)


def _has_email(who: Student | Enrolment) -> bool:
    return any("@" in text for text in who.ids)


def shared_prefix(students: Sequence[Student], known: Iterable[str]) -> str:
    """The `hw1-` of repositories called `hw1-LOGIN`. Both parts may hold hyphens, so the roster decides."""
    known = set(known)
    sharing: Counter[str] = Counter()
    hits: Counter[str] = Counter()
    for student in students:
        for cut in re.finditer("[-_ ]", name := next(iter(student.ids), "")):
            prefix, rest = name[: cut.end()], name[cut.end() :]
            sharing[prefix] += 1
            hits[prefix] += unpadded_id(rest) in known or plain_name(rest) in known
    shared = (prefix for prefix, count in hits.most_common() if count)
    return next((prefix for prefix in shared if sharing[prefix] > max(1, len(students) / 2)), "")
