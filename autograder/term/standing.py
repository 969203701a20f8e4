"""Each student's standing over the term."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from typing import NamedTuple

from autograder.gradebook.facts import TERM
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.records import ZERO, Grade, Scope, instant
from autograder.gradebook.terms import latest_terms
from autograder.term.choice import Candidate, best_choice
from autograder.term.joining import Joined
from autograder.term.rules import Rules

MISSING, EXCUSED, UNMARKED, IN_DOUBT = "missing", "excused", "unmarked", "in doubt"
NOT_DUE = "not due"


class TermScore(NamedTuple):
    points: Fraction | None  # None unless it is settled
    possible: Fraction
    state: str = ""  # why there are no points
    slip_days: int = 0
    dropped: bool = False

    @property
    def share(self) -> Fraction:
        return (self.points or ZERO) / (self.possible or 1)

    @property
    def counts(self) -> bool:
        return self.state in ("", MISSING) and not self.dropped


@dataclass(frozen=True)
class TermStanding:
    person: Joined
    scores: dict[str, TermScore]  # by assignment
    so_far: Fraction  # the total of what is settled
    possible: Fraction  # 0 if nothing counts
    slip_days: int  # spent over the term

    @property
    def name(self) -> str:
        students = self.person.students.values()
        name = max((each.name for each in students), key=lambda name: (" " in name, bool(name)))
        return name or self.id or next(each.key for each in students)

    @property
    def id(self) -> str:
        """One that tells them from a namesake."""
        return next(iter(self.person.ids), "")

    @property
    def total(self) -> Fraction | None:
        is_open = any(score.state in (UNMARKED, IN_DOUBT, NOT_DUE) for score in self.scores.values())
        return None if is_open or not self.possible else self.so_far


def standing_of(
    person: Joined, ledgers: Mapping[str, Ledger], rules: Rules | None, left_out: Mapping[str, Ledger]
) -> TermStanding:
    """With no `rules`, each grade is taken as it stands. Slip days spent on `left_out` stay spent."""
    spent = sum(_days_spent(left_out[name], s.key) for name, s in person.students.items() if name in left_out)
    options = {name: _options(person, name, ledger, rules) for name, ledger in ledgers.items()}
    rules = rules or Rules()
    weights = {
        name: Fraction(str(rules.weights[name])) if rules.weights else ledger.run.possible
        for name, ledger in ledgers.items()
    }
    open_to_choice = [name for name in options if weights[name] and any(one.counts for one in options[name])]
    candidates = [
        Candidate(
            float(weights[name]), [float(one.share) for one in options[name]], name not in rules.never_drop
        )
        for name in open_to_choice
    ]
    scores = {name: found[0] for name, found in options.items()}
    for name, days in zip(
        open_to_choice,
        best_choice(candidates, max(0, rules.slip_days - spent), rules.drop_lowest),
        strict=True,
    ):
        scores[name] = scores[name]._replace(dropped=True) if days is None else options[name][days]
    counting = [(weights[name], score.share) for name, score in scores.items() if score.counts]
    earned, weight = sum((w * share for w, share in counting), ZERO), sum((w for w, _ in counting), ZERO)
    spent += sum(score.slip_days for score in scores.values())
    if rules.weights and weight:
        return TermStanding(person, scores, 100 * earned / weight, Fraction(100), spent)
    return TermStanding(person, scores, earned, weight, spent)


def _days_spent(ledger: Ledger, key: str) -> int:
    given = latest_terms(ledger.about(key)).get((TERM, Scope.OWN))
    return int((given and given.days) or 0)


def _options(person: Joined, name: str, ledger: Ledger, rules: Rules | None) -> list[TermScore]:
    """The score with no slip day, with one, and so on while more could help."""
    possible = ledger.run.possible
    if name not in person.students:
        due = ledger.run.policy.deadline if ledger.run.policy else None
        return [TermScore(None, possible, IN_DOUBT if name in person.possibly else _absent(due))]
    key = person.students[name].key
    grade = ledger.grade(key)
    if rules is None or ledger.run.policy is None:
        return [_score(grade, possible, 0)]
    if spent := _days_spent(ledger, key):
        grade = ledger.what_if(key, -spent)
    latest = max((attempt.days_late or 0 for attempt in grade.attempts), default=0)
    most = min(
        latest,
        rules.slip_days,
        latest if rules.slip_days_per_assignment is None else rules.slip_days_per_assignment,
    )
    later = (_score(ledger.what_if(key, days - spent), possible, days) for days in range(1, most + 1))
    return [_score(grade, possible, 0), *later]


def _score(grade: Grade, possible: Fraction, days: int) -> TermScore:
    if grade.excused:
        return TermScore(None, possible, EXCUSED)
    if grade.doubts:
        return TermScore(None, possible, IN_DOUBT)
    if grade.total is None:
        return TermScore(None, possible, UNMARKED if grade.attempts or grade.marks else _absent(grade.due))
    return TermScore(grade.total, possible, slip_days=days)


def _absent(due: datetime | None) -> str:
    return NOT_DUE if due and instant(due) > time.time() else MISSING
