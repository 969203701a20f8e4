"""Joins a download with a roster: who handed in what, who is missing, and who is not on the list."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from msgspec import structs

from autograder.intake import groups, worksheet
from autograder.intake.found import Delivery, Download, FoundStudent, Student
from autograder.intake.lms import canvas, moodle
from autograder.intake.matching import match
from autograder.intake.names import plain_id
from autograder.intake.outdated import without_later_dates
from autograder.intake.roster import Enrolment, Roster, is_default_group

_MAY_BE = "May be the one who handed in "


def with_roster(download: Download, roster: Roster) -> Download:
    joining = _Joining(download, roster)
    students = without_later_dates(joining.students())
    flags = download.flags
    if any(person.work for person in roster.people) and not worksheet.is_in_english(roster.table):
        flags += (
            "The worksheet is not in English, so its drafts, extensions, overrides and dates in words "
            "were not read. Switch Moodle to English, and download it again.",
        )
    # Those who handed something in come first, so that it is they who keep a contested key.
    ordered = [*(s for s in students if s.deliveries), *joining.unmatched]
    return replace(download, students=(*ordered, *(s for s in students if not s.deliveries)), flags=flags)


def may_have_handed_in(keys: Iterable[str]) -> str:
    """The doubt about somebody with no work, whom these unmatched submissions fit."""
    return f"{_MAY_BE}{' or '.join(sorted(keys)[:5])}."


def submissions_named(doubt: str) -> list[str]:
    """The keys that `may_have_handed_in` was given. Any other doubt names none."""
    return doubt[len(_MAY_BE) : -1].split(" or ") if doubt.startswith(_MAY_BE) else []


class _Joining:
    """People are known by their position in the roster."""

    def __init__(self, download: Download, roster: Roster) -> None:
        self.format, self.roster, self.people = download.format, roster, roster.people
        self.own: dict[int, FoundStudent] = {}  # what was filed under the person's name or id
        self.of_group: dict[str, list[FoundStudent]] = defaultdict(list)  # what was filed under a group's
        self.unmatched: list[FoundStudent] = []
        self.suspected: dict[int, list[str]] = defaultdict(list)  # unmatched work that may be theirs
        self.members: dict[str, list[int]] = defaultdict(list)
        for number, person in enumerate(self.people):
            self.members[person.group].append(number)
        self._match_people(self._match_groups(download.students))

    def students(self) -> list[FoundStudent]:
        """One for each of the roster's people."""
        together, key_column = self._groups_that_work_together(), self._key_column()
        students = []
        for number, person in enumerate(self.people):
            found = self.own.get(number) or self._missing(person, key_column, self.suspected[number])
            group = (
                "" if is_default_group(person.group) and person.group not in self.of_group else person.group
            )
            student = structs.replace(
                found.student,
                name=person.name or found.student.name,
                ids=tuple(dict.fromkeys(found.student.ids + _all_ids(person))),
                group=group,
                account=found.student.account or person.account,
                roster_ids=person.headed_ids,
            )
            for work in self.of_group.get(group, []):
                if self.format == moodle.LMS:  # Moodle hands a group's feedback to all its members
                    student = structs.replace(student, return_path=work.student.return_path)
                if number == self.members[group][0]:  # the gradebook shares it with the others
                    found = replace(
                        found, deliveries=found.deliveries + work.deliveries, flags=found.flags + work.flags
                    )
            students.append(
                self._with_row(replace(found, student=student, group_work=group in together), person)
            )
        return students

    def _match_groups(self, students: Sequence[FoundStudent]) -> list[FoundStudent]:
        """Gives back the work that is named for no group."""
        named = groups.named_groups([found.student for found in students], self.roster)
        claims = Counter(group for fits in named.values() for group in fits)
        for number, fits in named.items():
            # A Moodle group has one folder, so a second is that of another group with a name like it.
            if len(fits) == 1 and (claims[fits[0]] == 1 or self.format != moodle.LMS):
                self.of_group[fits[0]].append(students[number])
            else:
                flag = f"Is named for {' or '.join(fits[:5])}, but two groups' names are spelt alike here."
                self._leave(students[number], flag, [n for group in fits for n in self.members[group]])
        return [found for number, found in enumerate(students) if number not in named]

    def _match_people(self, students: Sequence[FoundStudent]) -> None:
        matches = match([found.student for found in students], self.roster)
        for number, found in enumerate(students):
            if number not in matches.sure:
                fits = matches.doubtful.get(number, [])
                self._leave(found, _why_unmatched([self.people[fit] for fit in fits]), fits)
                continue
            person = self.people[matches.sure[number]]
            if (
                self.format == canvas.LMS
                and not person.group
                and not groups.is_own_name(found.student, person)
            ):
                found = found.flagged(canvas.ANOTHER_NAME)
            self.own[matches.sure[number]] = found

    def _leave(self, found: FoundStudent, flag: str, suspects: list[int]) -> None:
        self.unmatched.append(found.flagged(flag))
        for number in suspects:
            self.suspected[number].append(found.student.key)

    def _groups_that_work_together(self) -> set[str]:
        together = set(self.of_group)
        for group, numbers in self.members.items():
            work = [(self.own[n].student, self.people[n]) for n in numbers if n in self.own]
            if group and work and groups.shown_by_members(work):
                together.add(group)
        # In Moodle an assignment is for teams or it is not.
        return set(self.members) - {""} if together and self.roster.has_teams else together

    def _key_column(self) -> int | None:
        """The roster's column that most of the submissions are named by."""
        columns = Counter(
            column
            for number, found in self.own.items()
            for column, cell in enumerate(self.people[number].row.cells)
            if plain_id(cell) == plain_id(found.student.key)
        )
        return next((column for column, _ in columns.most_common(1)), None)

    def _missing(self, person: Enrolment, key_column: int | None, suspected: list[str]) -> FoundStudent:
        """A person with no work under their own name gets the key that their work would have."""
        lms, _, own = person.account.partition(":")
        if lms == self.format == canvas.LMS:
            key = canvas.key(person.name, own)
        elif lms == self.format == moodle.LMS:
            key = moodle.key(person.name or "Participant", own)
        else:
            like_the_others = self.roster.table.text(person.row, key_column).removeprefix("#")
            key = like_the_others or next(iter(person.ids), person.name or own)
        return FoundStudent(Student(key), doubts=(may_have_handed_in(suspected),) if suspected else ())

    def _with_row(self, found: FoundStudent, person: Enrolment) -> FoundStudent:
        if not (row := person.work):
            return found
        # Reopening an attempt resets its date, which then describes no files.
        if row.state in ("reopened", "nothing"):
            return replace(found, row=row)

        def dated(delivery: Delivery) -> Delivery:
            if not moodle.owner_of(delivery.source):  # such as a file sent by email
                return delivery
            return replace(delivery, submitted=row.modified, clock=row.clock, draft=row.state == "draft")

        return replace(found, row=row, deliveries=tuple(map(dated, found.deliveries)))


def _all_ids(person: Enrolment) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (*person.ids, person.account.partition(":")[2]))))


def _why_unmatched(fits: Sequence[Enrolment]) -> str:
    lines = " and ".join(str(person.row.line) for person in fits[:5])
    if len(fits) > 1:
        return f"Fits lines {lines} of the roster alike, so is matched to none of them."
    if fits:
        return f"Fits line {lines} of the roster, but so does another submission."
    return "Not on the roster."
