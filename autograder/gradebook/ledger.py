"""A store's facts in memory, and the grades that follow from them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import TypeVar
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from autograder.course.policy import Policy
from autograder.errors import InputError
from autograder.gradebook import facts
from autograder.gradebook.attempts import Calendar
from autograder.gradebook.facts import Entry, Fact, Received, StudentFact
from autograder.gradebook.finder import StudentFinder
from autograder.gradebook.people import People, Person
from autograder.gradebook.records import EVERYONE, Attempt, Grade, Gradebook, Run
from autograder.gradebook.scoring import Scorer
from autograder.gradebook.store import NOT_GRADED, Store
from autograder.gradebook.summaries import Summary
from autograder.gradebook.teams import Team, class_notices, form_teams
from autograder.results import Result, Status

F = TypeVar("F", bound=Fact)

_MISSING = Summary(Status.MISSING, "Nothing was handed in.")
_NOT_GRADED = Summary(Status.FAULT, NOT_GRADED)


class Ledger:
    """Grades are computed when first asked for, and again only for students whom a new fact concerns.

    with open_store(out) as store:
        print(Ledger(store).grade("okafor").total)
    """

    def __init__(self, store: Store) -> None:
        self.store = store
        self.entries: list[Entry] = []  # every fact, those that were undone too
        self.undone: set[int] = set()  # actions
        self.people = People(())
        self._class_facts: list[Entry] = []
        self._about: dict[str, list[Entry]] = defaultdict(list)
        self._people_from: list[int] = []
        self._trial: Run | None = None
        self._run: Run | None = None
        self._teams: dict[str, Team] = {}
        self._grades: dict[str, Grade] = {}
        self._finder: StudentFinder | None = None
        self._summaries: dict[str, Summary] = {}
        self._summaries_at = "", 0  # their fingerprint, and the position read to
        self._waiting: dict[str, tuple[Attempt, list[Team]]] = {}
        self.refresh()

    @property
    def position(self) -> int:
        return self.entries[-1].id if self.entries else 0

    @property
    def recorded_run(self) -> Run | None:
        """The assignment as it was last graded, with nothing of the downloads."""
        return next((fact.run for _, fact in reversed(self.live(facts.AssignmentGraded))), None)

    @property
    def run(self) -> Run:
        if self._run is None:
            raise InputError(
                f"No run has finished in {self.store.path.parent}. Run `autograder grade` again."
            )
        return self._run

    def refresh(self) -> list[str]:
        """Take in what any process has added. Returns the keys of those for whom a result has come."""
        with self.store.transaction(write=False):
            new = self.store.entries(self.position)
            self.entries += new
            for entry in new:
                if isinstance(entry.fact, StudentFact):
                    self._about[entry.fact.student].append(entry)
                    self._forget(entry.fact.student)
                else:
                    self._class_facts.append(entry)
            if not all(isinstance(entry.fact, StudentFact) for entry in new):
                self._rebuild()
            return self._read_summaries()

    def try_out(self, run: Run) -> None:
        """Score by `run` here, while others go by the recorded one until all of its results are in."""
        if run != (self._trial or self.recorded_run):
            self._trial = run
            self._rebuild()
            self._read_summaries()

    def live(self, kind: type[F]) -> list[tuple[Entry, F]]:
        """The facts of a kind that is not about one student, less those that were undone."""
        found = (entry for entry in self._class_facts if entry.action not in self.undone)
        return [(entry, entry.fact) for entry in found if isinstance(entry.fact, kind)]

    def last(self, kind: type[F], default: F) -> F:
        return next((fact for _, fact in reversed(self.live(kind))), default)

    def downloads(self) -> list[tuple[Entry, Received]]:
        """Those that count: not withdrawn, and not before one that replaced all others."""
        withdrawn = {action for _, fact in self.live(facts.Withdrawn) for action in fact.actions}
        found = [(entry, fact) for entry, fact in self.live(Received) if entry.action not in withdrawn]
        return found[max((index for index, (_, fact) in enumerate(found) if fact.replaces), default=0) :]

    def grade(self, key: str) -> Grade:
        if key not in self._grades:
            if self.run.policy is None:  # format 1 kept its grades, but not the policy that made them
                published = self.store.published().items()
                self._grades = {key: self.store.decode(data, Grade) for key, data in published}
            else:
                self._grades.update((g.student.key, g) for g in self._score(self._teams[key]))
        return self._grades[key]

    def gradebook(self) -> Gradebook:
        keys = self.people.by_key if self.run.policy else self.store.published()
        return Gradebook(self.run, tuple(map(self.grade, keys)))

    def what_if(self, key: str, extra_days: float) -> Grade:
        """The student's grade if they had this many more days."""
        return next(grade for grade in self._score(self._teams[key], extra_days) if grade.student.key == key)

    def ungraded(self) -> dict[str, Attempt]:
        """The attempts that grades need, and that have no result or only a fault, by digest."""
        self.gradebook()
        return {digest: attempt for digest, (attempt, _) in self._waiting.items()}

    def team(self, key: str) -> list[str]:
        """The keys of all who share this student's work."""
        return [person.student.key for person in self._teams[key].members]

    def summary(self, grade: Grade) -> Summary:
        return self._summary(None, grade.attempt) if grade.attempt else _MISSING

    def result(self, grade: Grade) -> Result:
        return self.store.result(self.run.fingerprint, grade.attempt)

    @property
    def finder(self) -> StudentFinder:
        self._finder = self._finder or StudentFinder(
            [person.student for person in self.people.by_key.values()],
            {key: person.student.key for key, person in self.people.by_old_key.items()},
        )
        return self._finder

    def find(self, typed: str) -> list[str]:
        """The key of the student whom staff mean, or the keys of a group."""
        return self.finder.find(typed)[0]

    def about(self, key: str) -> list[Entry]:
        """The facts in force about this student or, for `EVERYONE`, the class. Oldest first."""
        person = self.people.by_old_key.get(key)
        keys = {k for k in person.keys if self.people.by_old_key[k] is person} if person else {key}
        found = [entry for k in keys for entry in self._about.get(k, ()) if entry.action not in self.undone]
        return sorted(found, key=lambda entry: entry.id) if len(keys) > 1 else found

    def subjects(self) -> list[str]:
        """The keys of the students whom any fact is about, and `EVERYONE`."""
        people = (self.people.by_old_key.get(key) for key in self._about)
        return [EVERYONE, *dict.fromkeys(person.student.key for person in people if person)]

    def history(self, key: str) -> list[Entry]:
        """Every fact that concerns this student, oldest first. `undone` tells which no longer hold."""
        keys = {EVERYONE, *self.people.by_key[key].keys}
        seen = {sighting.seen for person in self._teams[key].members for sighting in person.sightings}
        return [e for e in self.entries if e.id in seen or getattr(e.fact, "student", None) in keys]

    def _score(self, team: Team, extra_days: float = 0) -> list[Grade]:
        everyone = self.about(EVERYONE) if EVERYONE in self._about else []
        about: dict[Person, Sequence[Entry]] = {p: everyone + self.about(p.student.key) for p in team.members}
        scorer = Scorer(
            self.run, self._calendar, self._last_download, partial(self._summary, team), extra_days
        )
        return scorer.grade_team(team, about)

    def _summary(self, team: Team | None, attempt: Attempt) -> Summary:
        if attempt.unreadable:
            return Summary(Status.UNREADABLE, attempt.unreadable)
        summary = self._summaries.get(attempt.digest, _NOT_GRADED)
        if team and summary.status is Status.FAULT:
            self._waiting.setdefault(attempt.digest, (attempt, []))[1].append(team)
        return summary

    def _forget(self, key: str) -> None:
        if key == EVERYONE:
            self._grades.clear()
        elif (person := self.people.by_old_key.get(key)) and person.student.key in self._teams:
            for member in self.team(person.student.key):
                self._grades.pop(member, None)

    def _read_summaries(self) -> list[str]:
        if self._run is None:
            return []
        fingerprint, position = self._summaries_at
        if fingerprint != self._run.fingerprint:
            self._summaries, position = {}, 0
        position, new = self.store.summaries(self._run.fingerprint, position)
        self._summaries_at = self._run.fingerprint, position
        self._summaries |= new
        teams = [team for digest in new if digest in self._waiting for team in self._waiting.pop(digest)[1]]
        keys = list(dict.fromkeys(person.student.key for team in teams for person in team.members))
        for key in keys:
            self._grades.pop(key, None)
        return keys

    def _rebuild(self) -> None:
        """After a fact that may concern anyone."""
        self.undone = set(_undone(self._class_facts))
        downloads, given = self.downloads(), self.live(facts.WorkGiven)
        if (
            ids := [entry.id for entry, _ in downloads] + [entry.id for entry, _ in given]
        ) != self._people_from:
            self._people_from, self._finder = ids, None
            self.people = People([(e.id, fact) for e, fact in downloads], [fact for _, fact in given])
        self._grades, self._waiting = {}, {}
        run = self._run = self._trial or self.recorded_run
        if run is None:
            return
        policy = run.policy or Policy()
        self._teams = form_teams(self.people, policy)
        if run.policy is not None:
            self._run = self._with_class_facts(run, policy)
        # A correction does not show that nobody else has handed anything in.
        whole = [entry for entry, _ in downloads if entry.id in self.people.whole or not self.people.whole]
        counting, times = {entry.action for entry in whole}, [entry.time for entry in whole]
        times += [entry.time for entry, fact in self.live(facts.ReceivedAgain) if fact.action in counting]
        zone = self.last(facts.WorksheetZone, facts.WorksheetZone("")).name
        self._calendar = Calendar(policy, ZoneInfo(zone) if zone else None)
        self._last_download = max(times, default=datetime.fromtimestamp(0, UTC))

    def _with_class_facts(self, run: Run, policy: Policy) -> Run:
        people = self.people
        seen = [s.attempt for p in people.by_key.values() for s in p.sightings if not s.download.retired]
        return replace(
            run,
            format=people.format,
            reveal=self.last(facts.Reveal, facts.Reveal(False)).shown,
            notices=(*run.notices, *people.notices, *class_notices(self._teams.values(), seen, policy)),
            set_aside=people.set_aside,
            dated=any(attempt.submitted for attempt in seen),
            rubrics=run.rubrics | {edit.question: edit.rubric for _, edit in self.live(facts.RubricEdit)},
        )


def _undone(entries: Sequence[Entry]) -> Iterator[int]:
    """An undo may itself be undone, so they are read from the last to the first."""
    undone = set()
    for entry in reversed(entries):
        if isinstance(entry.fact, facts.Undo) and entry.action not in undone:
            undone.add(entry.fact.action)
            yield entry.fact.action
