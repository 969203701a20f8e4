"""Decisions as staff type them: finds what the words mean, records the decision and rewrites the outputs."""

from collections.abc import Callable, Iterator
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from autograder.errors import InputError
from autograder.gradebook import decisions
from autograder.gradebook.facts import Received, Undo, Withdrawn
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.questions import QuestionFinder, is_relative
from autograder.gradebook.reading import numbered_versions
from autograder.gradebook.records import TOTAL, Attempt, Scope
from autograder.gradebook.store import FolderInUse, open_store
from autograder.grading.author import current_author
from autograder.grading.run import publish
from autograder.grading.steps import collect_for
from autograder.intake import values
from autograder.reports.conclusion import decision_conclusion
from autograder.reports.history import history_lines


class TypedDecisions:
    """Each method returns the number of the action that it recorded."""

    def __init__(self, ledger: Ledger, author: str) -> None:
        self._ledger, self._author = ledger, author

    def give(self, file: str, student: str) -> int:
        ledger, key = self._ledger, self._ledger.finder.one(student)
        path = Path(file)
        # A file on disk may have the name of one in a download, and be another.
        content = sha256(path.read_bytes()).hexdigest() if path.is_file() else None
        holders = [
            holder
            for holder, person in ledger.people.by_key.items()
            if any(_is_named(sighting.attempt, path, content) for sighting in person.sightings)
        ]
        if content is None and file in ledger.people.by_key:
            holders = [file]
        if len(holders) == 1:
            return decisions.give_work(ledger, holders[0], key, self._author)
        if content is None:
            raise InputError(f"{file!r} is no row of grades.csv, no file of a download, and no file here.")
        return collect_for(ledger, path, key, self._author)

    def count(self, student: str, attempt: str) -> int:
        key = self._member(student)
        return decisions.choose_attempt(self._ledger, key, self._attempt(key, attempt), self._author)

    def time(self, student: str, when: str, attempt: str) -> int:
        key, policy = self._member(student), self._ledger.run.policy
        try:
            time = values.moment(when)
        except ValueError as error:
            raise InputError(str(error)) from None
        if not isinstance(time, datetime):
            raise InputError(f'Give the time of day too, as in "{time} 14:30".')
        time = policy.local(time) if policy else time
        return decisions.set_time(self._ledger, key, self._attempt(key, attempt), time, self._author)

    def points(self, student: str, typed: str, question: str, comment: str) -> int:
        ledger = self._ledger
        keys, scope = ledger.finder.find(student, or_everyone=True)
        question = QuestionFinder(ledger.run).find(question) if question else TOTAL
        try:
            points = values.number(typed)
        except ValueError as error:
            raise InputError(str(error)) from None
        if is_relative(typed):
            return decisions.add_points(ledger, keys, question, points, comment, self._author)
        if scope is Scope.CLASS and question == TOTAL:
            raise InputError(f"That would set every total to {typed}. To add to them, write +{typed}.")
        return decisions.give_mark(
            ledger, keys, question, self._author, points=points, comment=comment, scope=scope
        )

    def settle(self, student: str) -> int:
        keys, scope = self._ledger.finder.find(student, or_everyone=True)
        everyone = list(self._ledger.people.by_key)
        return decisions.settle(self._ledger, everyone if scope is Scope.CLASS else keys, self._author)

    def withdraw(self, download: str) -> int:
        ledger = self._ledger
        gone = {action for _, fact in ledger.live(Withdrawn) for action in fact.actions}
        held = {entry.action: fact for entry, fact in ledger.live(Received) if entry.action not in gone}
        named = [action for action, fact in held.items() if fact.name == Path(download).name]
        found = [action for action in held if str(action) == download] or named
        if len({frozenset(held[action].works) for action in found}) != 1:
            listed = history_lines([e for e in ledger.entries if e.action in (found or held)], set())
            problem = "Several downloads are" if found else "No download is"
            raise InputError(
                "\n".join([f"{problem} called {download!r}. Give one of these numbers:", *listed])
            )
        return decisions.withdraw(ledger, found[-1], self._author)

    def zone(self, name: str) -> int:
        return decisions.set_zone(self._ledger, name, self._author)

    def undo(self, number: int | None) -> int:
        """With no number, each call goes one decision further back."""
        ledger = self._ledger
        if number is None:
            live = (
                e for e in ledger.entries if e.action not in ledger.undone and not isinstance(e.fact, Undo)
            )
            made = [entry.action for entry in live if decisions.is_decision(entry.fact)]
            if not made:
                raise InputError("There is no decision to undo.")
            number = made[-1]
        return decisions.undo(ledger, number, self._author)

    def _member(self, typed: str) -> str:
        """For a group that shares its work, any member will do."""
        keys = self._ledger.find(typed)
        return keys[0] if set(keys) == set(self._ledger.team(keys[0])) else self._ledger.finder.one(typed)

    def _attempt(self, key: str, typed: str) -> Attempt:
        grade = self._ledger.grade(key)
        versions = numbered_versions(grade)
        if grade.attempt is None:
            raise InputError(f"{key} has handed nothing in.")
        name = "-".join(typed.lower().split())
        if attempt := versions.get(name) or versions.get(f"attempt-{name}") if name else grade.attempt:
            return attempt
        choices = "".join(f"\n  {name}  {attempt.source}" for name, attempt in versions.items())
        raise InputError(f"{key} has no attempt {typed!r}. Give one of these:{choices}")


def _is_named(attempt: Attempt, path: Path, content: str | None) -> bool:
    return attempt.source == path.name and (content is None or content in attempt.files.values())


def record_and_publish(out: Path, decision: Callable[[TypedDecisions], int]) -> Iterator[str]:
    """Yields the lines to show. The first comes before the outputs are rewritten, which may fail."""
    with open_store(out, write=True) as store:
        ledger = Ledger(store)
        decisions.require_policy(ledger)
        action = decision(TypedDecisions(ledger, current_author()))
        recorded = list(history_lines([entry for entry in ledger.entries if entry.action == action], set()))
    yield from recorded
    yield f"To take it back: autograder decide undo {action} --out {out}"
    try:
        yield from decision_conclusion(publish(out))
    except FolderInUse:
        yield "A run is using the folder. The next `grade` or `export` brings its files up to date."


def log_lines(out: Path) -> list[str]:
    with open_store(out) as store:
        ledger = Ledger(store)
    return list(history_lines(ledger.entries, ledger.undone))
