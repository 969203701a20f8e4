"""Pairs the students of a download with the people of a roster, and never where two could be meant."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from autograder.intake.found import Download, Sender
from autograder.intake.lms import blackboard, canvas, moodle
from autograder.intake.names import could_be, plain_id, plain_name, unpadded_id, words
from autograder.intake.roster import Enrolment, Roster


@dataclass
class Matches:
    """By position, from the students to the roster's people."""

    sure: dict[int, int] = field(default_factory=dict)
    doubtful: dict[int, list[int]] = field(default_factory=dict)


def match(students: Sequence[Sender], roster: Roster) -> Matches:
    """Each kind of evidence has its turn for the whole class before a weaker one is heard."""
    evidence = _Evidence(students, roster)
    matches = Matches()
    for find in evidence.strongest_first():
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


def with_roster(download: Download, roster: Roster) -> Download:
    people = roster.people
    students, teams = _split_off_teams(download.students, roster)
    matches = match(students, roster)
    enrolled: dict[int, Sender] = {}
    others = []
    suspected = defaultdict(list)
    for number, student in enumerate(students):
        if number in matches.sure:
            person = people[matches.sure[number]]
            if download.format == canvas.LMS and not person.group and not could_be(student.name, person.name):
                flag = "Canvas has another name on this. If it is a group's work, add `group` to the roster."
                student = replace(student, flags=(*student.flags, flag))
            enrolled[matches.sure[number]] = _as_enrolled(student, person)
        else:
            flag = _doubt([people[found] for found in matches.doubtful.get(number, [])])
            others.append(replace(student, flags=(*student.flags, flag)))
            for found in matches.doubtful.get(number, []):
                suspected[found].append(student.key)
    key_column = _key_column(enrolled, roster)
    present: list[Sender] = []
    absent: list[Sender] = []
    for number, person in enumerate(people):
        key = _key(person, download.format, roster.table.text(person.row, key_column))
        student = enrolled.get(number) or _absent(person, key, download.format, suspected[number])
        for team in teams.pop(person.group, []):  # the gradebook passes it on to the other members
            attempts = _as_enrolled(team, person).attempts
            student = replace(student, attempts=student.attempts + attempts, flags=student.flags + team.flags)
        (present if student.attempts else absent).append(student)
    # Those who handed something in come first, so that it is they who keep a contested key.
    return replace(download, students=(*present, *others, *absent))


class _Evidence:
    def __init__(self, students: Sequence[Sender], roster: Roster) -> None:
        self.roster = roster
        self.people = roster.people
        self.accounts = self._index(lambda person: [_plain_account(person.account)])
        self.ids = self._index(lambda person: map(plain_id, person.ids))
        self.loose_ids = self._index(lambda person: _loose([*person.ids, person.account.partition(":")[2]]))
        self.names = self._index(lambda person: _spellings(person.name))
        self.prefix = _shared_prefix(students, self.loose_ids.keys() | self.names.keys())

    def strongest_first(self) -> list[Callable[[Sender], list[int]]]:
        return [self._by_account, self._by_id, self._by_loose_id, self._by_name]

    def _by_account(self, student: Sender) -> list[int]:
        found = self.accounts.get(_plain_account(student.account), [])
        if student.account.startswith(moodle.LMS):  # where a team's number may equal a participant's
            return [number for number in found if could_be(student.name, self.people[number].name)]
        return found

    def _by_id(self, student: Sender) -> list[int]:
        return self._most_voted(student, map(plain_id, _portable_ids(student)), self.ids)

    def _by_loose_id(self, student: Sender) -> list[int]:
        # A list made by hand may use the LMS's own numbers. Another LMS's export never does.
        ids = _portable_ids(student) if self.roster.lms else student.ids
        return self._most_voted(
            student, _loose(text.removeprefix(self.prefix) for text in ids), self.loose_ids
        )

    def _by_name(self, student: Sender) -> list[int]:
        name = student.name or next(iter(student.ids), "").removeprefix(self.prefix)
        found = self.names.get(plain_name(name)) or self.names.get("".join(words(name)), [])
        return [
            number
            for number in found
            if self._may_be(student, number) and not (_has_email(student) and _has_email(self.people[number]))
        ]

    def _most_voted(self, student: Sender, ids: Iterable[str], index: dict[str, list[int]]) -> list[int]:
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

    def _may_be(self, student: Sender, number: int) -> bool:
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


def _portable_ids(student: Sender) -> list[str]:
    lms, _, own = student.account.partition(":")
    return [text for text in student.ids if text != own or lms == blackboard.LMS]


def _loose(ids: Iterable[str]) -> list[str]:
    """Without leading zeros, and an email address also as the login that it begins with."""
    return [unpadded_id(part) for text in ids for part in (text, text.partition("@")[0])]


def _spellings(name: str) -> list[str]:
    """Canvas runs a name together, family name first, and a roster does not say where that begins."""
    parts = words(name)[:12]
    return [plain_name(name), *("".join(parts[start:] + parts[:start]) for start in range(len(parts)))]


def _has_email(who: Sender | Enrolment) -> bool:
    return any("@" in text for text in who.ids)


def _shared_prefix(students: Sequence[Sender], known: Iterable[str]) -> str:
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


def _split_off_teams(
    students: Sequence[Sender], roster: Roster
) -> tuple[list[Sender], dict[str, list[Sender]]]:
    """Work that is named for a group of the roster's, not for a person, by that group."""
    groups = {"".join(words(person.group)): person.group for person in roster.people if person.group}
    prefix = _shared_prefix(students, map(plain_name, groups.values()))
    people = match(students, roster) if groups else Matches()
    individuals, teams = [], defaultdict(list)
    for number, student in enumerate(students):
        names = (student.name, *(text.removeprefix(prefix) for text in _portable_ids(student)))
        group = next(filter(None, (groups.get("".join(words(name))) for name in names)), None)
        if group and number not in people.sure:
            teams[group].append(student)
        else:
            individuals.append(student)
    return individuals, teams


def _as_enrolled(student: Sender, person: Enrolment) -> Sender:
    attempts = student.attempts
    if person.submitted and student.account.startswith(moodle.LMS):
        attempts = tuple(replace(attempt, submitted=person.submitted) for attempt in attempts)
    return replace(
        student,
        name=person.name or student.name,
        ids=tuple(dict.fromkeys(student.ids + _all_ids(person))),
        group=person.group,
        account=student.account or person.account,
        attempts=attempts,
    )


def _key_column(enrolled: dict[int, Sender], roster: Roster) -> int | None:
    """The roster's column that most of the submissions are named by."""
    columns = Counter(
        column
        for number, student in enrolled.items()
        for column, cell in enumerate(roster.people[number].row.cells)
        if plain_id(cell) == plain_id(student.key)
    )
    return next((column for column, _ in columns.most_common(1)), None)


def _key(person: Enrolment, source: str, like_the_others: str) -> str:
    """The key that their work would have, where the roster tells."""
    lms, _, own = person.account.partition(":")
    if lms == source == canvas.LMS:
        return canvas.key(person.name, own)
    if lms == source == moodle.LMS:
        return moodle.key(person.name or "Participant", own)
    return like_the_others.removeprefix("#") or next(iter(person.ids), person.name or own)


def _absent(person: Enrolment, key: str, source: str, suspects: list[str]) -> Sender:
    lms, _, own = person.account.partition(":")
    # Moodle takes feedback for a team's members too, who have no files in the download.
    return_path = moodle.return_path(own) if lms == source == moodle.LMS else ""
    flags = (f"May be the one who handed in {' or '.join(suspects[:5])}.",) if suspects else ()
    return Sender(key, person.name, _all_ids(person), person.group, (), flags, person.account, return_path)


def _all_ids(person: Enrolment) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (*person.ids, person.account.partition(":")[2]))))


def _doubt(people: Sequence[Enrolment]) -> str:
    lines = " and ".join(str(person.row.line) for person in people[:5])
    if len(people) > 1:
        return f"Fits lines {lines} of the roster alike, so is matched to none of them."
    if people:
        return f"Fits line {lines} of the roster, but so does another submission."
    return "Not on the roster."
