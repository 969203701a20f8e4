"""Who is who across downloads, and which files are whose. Pure."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field

from msgspec import Struct
from msgspec.structs import replace

from autograder.gradebook.facts import Listed, Received, WorkGiven
from autograder.gradebook.open_doubts import OpenDoubts
from autograder.gradebook.records import Attempt
from autograder.intake import Student, WorksheetRow
from autograder.intake.folder import FORMAT
from autograder.intake.lms import brightspace, moodle
from autograder.intake.names import could_be

_Work = tuple[str, str]  # an attempt's source and digest


class Sighting(Struct, frozen=True):
    """An attempt as one download showed it."""

    attempt: Attempt
    seen: int  # the id of the download's fact
    download: Received
    student: Student  # as that download described them
    is_correction: bool


@dataclass(eq=False, slots=True)
class Person:
    student: Student
    keys: list[str]  # all that they have gone by, as facts refer to them by the key of the time
    flags: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    group_work: bool = False
    sightings: list[Sighting] = field(default_factory=list)
    rows: list[WorksheetRow] = field(default_factory=list)


class People:
    """The class, from the downloads that count. Give those oldest first, each with the id of its fact."""

    def __init__(self, downloads: Iterable[tuple[int, Received]], given: Iterable[WorkGiven] = ()) -> None:
        self.format = FORMAT
        self.notices: tuple[str, ...] = ()
        self.whole: set[int] = set()  # the downloads that are of the class, and not corrections
        self._all: dict[str, Person] = {}
        self._listed: set[Person] = set()  # in the last download, or its roster
        self._works: dict[Person, list[_Work]] = {}  # in the last download that had any of theirs
        self._sightings: dict[_Work, list[Sighting]] = defaultdict(list)
        self._owners: dict[_Work, list[Person]] = {}
        self._latest: set[Person] | None = None  # those with work in the last download of the class
        self._set_aside: dict[str, tuple[tuple[str, str], ...]] = {}  # by the name of the download
        self._doubts = OpenDoubts[Person]()
        for seen, download in downloads:
            self._add(seen, download)
        self.set_aside = tuple(dict.fromkeys(file for files in self._set_aside.values() for file in files))
        self.by_old_key = {key: person for person in self._all.values() for key in person.keys} | self._all
        for fact in given:
            self._give(fact)
        for work, owners in self._owners.items():
            for person in owners:
                person.sightings += self._sightings[work]
        self.by_key = {
            key: person
            for key, person in sorted(self._all.items())
            if person in self._listed or any(not s.download.retired for s in person.sightings)
        }
        with_work = {person: key for key, person in self.by_key.items() if person.sightings}
        for person, doubts in self._doubts.by_student(with_work).items():
            person.doubts = doubts
        self._note_those_kept()

    def _add(self, seen: int, download: Received) -> None:
        # In an LMS's class, plain files are corrections: they change nobody's key or ids.
        follows_lms = self.format != FORMAT and download.format == FORMAT
        is_partial = follows_lms or download.one_file
        if not is_partial:
            self.whole.add(seen)
        if not (is_partial or download.only_changes):
            self.format, self._listed = download.format, set()
        self.notices = download.notices
        earlier = self._set_aside.get(download.name, ()) if download.only_changes else ()
        self._set_aside[download.name] = earlier + download.set_aside
        absent = {} if download.only_changes else self._absent(download)
        claimed: dict[Person, Listed] = {}
        owners: dict[_Work, list[Person]] = defaultdict(list)
        for listed in download.students:
            person = self._identify(listed, absent, claimed, download.format == FORMAT)
            claimed[person] = listed
            self._listed.add(person)
            person.group_work |= listed.group_work
            if listed.row:
                person.rows.append(listed.row)
            if listed.attempts:
                self._works[person] = [(attempt.source, attempt.digest) for attempt in listed.attempts]
            for attempt in listed.attempts:
                work = attempt.source, attempt.digest
                owners[work].append(person)
                self._sightings[work].append(Sighting(attempt, seen, download, listed.student, is_partial))
        self._doubts.add(download.name, claimed)
        for work, some in owners.items() if download.only_changes else ():
            some += [partner for partner in self._owners.get(work, ()) if partner not in some]
        # The last word on whose files these are stands, as a mended roster may give them to another.
        self._owners |= owners
        is_everyone = not (is_partial or download.only_changes)
        self._latest = {person for some in owners.values() for person in some} if is_everyone else None

    def _absent(self, download: Received) -> dict[object, list[Person]]:
        """Known students whose keys are not in this download, by each clue that they could be found by."""
        present = {listed.student.key for listed in download.students}
        absent = defaultdict(list)
        for key, person in self._all.items():
            if key not in present:
                for clue in {key, *person.student.ids, *_clues(person.student, self._works.get(person, []))}:
                    absent[clue].append(person)
        return absent

    def _identify(
        self, listed: Listed, absent: dict[object, list[Person]], claimed: Container[Person], is_plain: bool
    ) -> Person:
        new, follows_lms = listed.student, is_plain and self.format != FORMAT
        person = self._all.get(new.key)
        if person is None and absent:
            clues = _clues(new, [(attempt.source, attempt.digest) for attempt in listed.attempts])
            # Nobody is claimed twice, as that would make two students one.
            hits = {hit for clue in clues for hit in absent.get(clue, ()) if hit not in claimed}
            hits = {hit for hit in hits if not _told_apart(hit.student, new)}
            person = hits.pop() if len(hits) == 1 else None
        if person is None:
            person = self._all[new.key] = Person(new, [new.key], listed.flags)
            if follows_lms and listed.attempts:
                person.flags += (
                    "Named for nobody in the LMS's download, so it is graded as a student of its own. "
                    "`autograder decide give` gives it to its author.",
                )
            return person
        old, has_work = person.student, person in self._works
        key = old.key if follows_lms or (has_work and not listed.attempts) else new.key
        if key != old.key:
            self._all[key] = self._all.pop(old.key)
            person.keys.append(key)
        if new != old:
            person.student = _updated(old, replace(new, key=key), is_plain)
        if not follows_lms and (listed.attempts or not has_work):
            person.flags = listed.flags
        elif not has_work and listed.attempts:
            person.flags = ()
        if not has_work and listed.attempts:
            self._doubts.close(person)
        return person

    def _give(self, fact: WorkGiven) -> None:
        if (receiver := self.by_old_key.get(fact.student)) is None:
            return
        for work in fact.works:
            for former in self._owners.get(work, ()):
                # A row that existed only for these files goes with them.
                if not former.student.roster_ids:
                    self._listed.discard(former)
            if work in self._owners:
                self._owners[work] = [receiver]
        if receiver not in self._works:  # what was said of their having no work no longer holds
            receiver.flags = ()
            self._doubts.close(receiver)

    def _note_those_kept(self) -> None:
        if self._latest is None:
            return
        last = max((s.seen for person in self._latest for s in person.sightings), default=0)
        people = self.by_key.items()
        if kept := [key for key, p in people if p.sightings and all(s.seen != last for s in p.sightings)]:
            some = ", ".join(kept[:5]) + (f" and {len(kept) - 5} more" if len(kept) > 5 else "")
            self.notices += (
                f"Kept from an earlier download: {some}. To leave them out, run with --replace.",
            )


def _clues(who: Student, works: Sequence[_Work]) -> list[object]:
    """What shows that a known student is this one, under another key.

    One id serves only for someone whom the roster calls missing. For anyone else it takes the same LMS
    account, the same row of a roster, or the very same files.
    """
    account = [who.account] if who.account else []
    if not works:
        return [*account, who.key, *who.ids]
    row = [(who.name, frozenset(who.ids))] if len(who.ids) > 1 else []
    return [*account, *row, tuple(works)]


def _told_apart(one: Student, other: Student) -> bool:
    """Canvas:4821 and Canvas:77 are two people, as are a Moodle team and the participant with its number."""
    lms = one.account.partition(":")[0]
    if lms != other.account.partition(":")[0]:
        return False
    # In a download of one student, Brightspace's number for the assignment can be taken for theirs.
    may_be_shared = lms in (moodle.LMS, brightspace.LMS)
    return one.account != other.account or (may_be_shared and not could_be(one.name, other.name))


def _updated(old: Student, new: Student, is_plain: bool) -> Student:
    """A plain file comes with no name or ids, and `export` still needs those that the LMS gave."""
    # An anonymous team's folder gave its name to whoever turns out to have handed it in.
    was_a_team = new.group and not old.roster_ids and new.account.startswith(moodle.LMS)
    if was_a_team and old.account != new.account:
        return new
    # Canvas's gradebook has "Ash, Ann" for its API's "Ann Ash". A changed page would be pushed again.
    is_reordered = " ".join(reversed(new.name.split(", "))) == old.name
    return replace(
        new,
        name=old.name if is_reordered else new.name or old.name,
        ids=tuple(dict.fromkeys(old.ids + new.ids)),
        account=new.account or old.account,
        return_path=old.return_path if is_plain else new.return_path,
        roster_ids=new.roster_ids or old.roster_ids,
    )
