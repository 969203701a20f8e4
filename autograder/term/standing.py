"""Each student's standing over the term."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from autograder.gradebook.facts import TERM
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.records import ZERO, Grade, Scope
from autograder.gradebook.terms import latest_terms
from autograder.term.choice import Candidate, best_choice
from autograder.term.joining import Joined
from autograder.term.rules import Rules

MISSING, EXCUSED, UNMARKED, IN_DOUBT = "missing", "excused", "unmarked", "in doubt"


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
    possible: Fraction

    @property
    def name(self) -> str:
        students = self.person.students.values()
        return max((each.name for each in students), key=lambda name: " " in name) or next(
            id for each in students for id in each.ids or [each.key]
        )

    @property
    def total(self) -> Fraction | None:
        return (
            None
            if any(score.state in (UNMARKED, IN_DOUBT) for score in self.scores.values())
            else self.so_far
        )

    @property
    def slip_days(self) -> int:
        return sum(score.slip_days for score in self.scores.values())


def standing_of(person: Joined, ledgers: Mapping[str, Ledger], rules: Rules | None) -> TermStanding:
    """With no `rules`, each grade is taken as it stands."""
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
        open_to_choice, best_choice(candidates, rules.slip_days, rules.drop_lowest), strict=True
    ):
        scores[name] = scores[name]._replace(dropped=True) if days is None else options[name][days]
    counting = [(weights[name], score.share) for name, score in scores.items() if score.counts]
    earned, weight = sum((w * share for w, share in counting), ZERO), sum((w for w, _ in counting), ZERO)
    if rules.weights:
        return TermStanding(person, scores, 100 * earned / (weight or 1), Fraction(100))
    return TermStanding(person, scores, earned, weight)


def _options(person: Joined, name: str, ledger: Ledger, rules: Rules | None) -> list[TermScore]:
    """The score with no slip day, with one, and so on while more could help."""
    possible = ledger.run.possible
    if name not in person.students:
        return [TermScore(None, possible, MISSING)]
    key = person.students[name].key
    grade = ledger.grade(key)
    if rules is None:
        return [_score(grade, possible, 0)]
    given = latest_terms(ledger.about(key)).get((TERM, Scope.OWN))
    if spent := (given and given.days) or 0:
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
        return TermScore(None, possible, UNMARKED if grade.attempts or grade.marks else MISSING)
    return TermScore(grade.total, possible, slip_days=days)
