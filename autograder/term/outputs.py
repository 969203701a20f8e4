"""term.csv, and the page on who is falling behind and which mistakes recur."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from statistics import median
from typing import NamedTuple

from autograder.gradebook.ledger import Ledger
from autograder.reports.pages import render
from autograder.reports.spreadsheet import csv_bytes, inert_cell
from autograder.reports.wording import count, points
from autograder.term.rules import Rules
from autograder.term.standing import MISSING, TermStanding

ROSTER = ""  # in place of an assignment's name, for the roster's own rows

_OWN_COLUMNS = (
    "name",
    "total",
    "possible",
    "so_far",
    "ids",
    "dropped",
    "slip_days_used",
    "slip_days_left",
    "notes",
)
_LOW = Fraction(3, 5)  # of the class's median
_MOST_MISTAKES = 15


class RecurringMistake(NamedTuple):
    title: str
    places: list[str]  # assignments and questions
    students: int


def term_csv(standings: Sequence[TermStanding], names: Sequence[str], rules: Rules | None) -> bytes:
    columns = [f"{name} (assignment)" if name in _OWN_COLUMNS else name for name in names]
    rows = [[_OWN_COLUMNS[0], *map(inert_cell, columns), *_OWN_COLUMNS[1:]]]
    for standing in standings:
        students, scores = standing.person.students.values(), standing.scores
        ids = dict.fromkeys(id for student in students for id in student.ids or [student.key])
        has_budget = rules and rules.slip_days
        rows.append(
            [
                inert_cell(standing.name),
                *(scores[name].state or points(scores[name].points) for name in names),
                *map(points, [standing.total, standing.possible, standing.so_far]),
                inert_cell(" ".join(ids)),
                inert_cell(" ".join(name for name in names if scores[name].dropped)),
                *(
                    [str(standing.slip_days), str(rules.slip_days - standing.slip_days)]
                    if rules and has_budget
                    else ["", ""]
                ),
                inert_cell(" ".join(_notes(standing))),
            ]
        )
    return csv_bytes(rows)


def term_page(standings: Sequence[TermStanding], ledgers: Mapping[str, Ledger], rules: Rules | None) -> bytes:
    shares = {name: [s.scores[name].share for s in standings if not s.scores[name].state] for name in ledgers}
    medians = {name: median(found) for name, found in shares.items() if found}
    return render(
        "term.html",
        names=list(ledgers),
        standings=standings,
        rules=rules or Rules(),
        behind=[(one, why) for one in standings if (why := " ".join(_why_behind(one, medians)))],
        unsure=[(one, why) for one in standings if (why := " ".join(_notes(one)))],
        mistakes=_recurring(standings, ledgers),
    ).encode()


def summary_lines(standings: Sequence[TermStanding], course: Path | None) -> Iterator[str]:
    yield f"{count(len(standings), 'student')}, " + (
        f"by the rules of {course}." if course else "with the points added."
    )
    if waiting := sum(standing.total is None for standing in standings):
        yield f"No total yet for {count(waiting, 'student')}, whose work is unmarked or in doubt."
    if unsure := sum(any(_notes(standing)) for standing in standings):
        yield f"Check the `notes` of {count(unsure, 'student')}. A --roster may join them surely."


def _notes(standing: TermStanding) -> Iterator[str]:
    if standing.person.by_name:
        yield "Joined by name alone."
    absent = [name for name in standing.scores if name not in standing.person.students]
    if absent and ROSTER not in standing.person.students:
        yield f"Not found in {', '.join(absent)}, which counts as missing."


def _why_behind(standing: TermStanding, medians: Mapping[str, Fraction]) -> Iterator[str]:
    """By the last two assignments, in the order in which they were given."""
    settled = [(name, score) for name, score in standing.scores.items() if score.state in ("", MISSING)]
    missing = [name for name, score in settled if score.state]
    if len(missing) > 1 or (missing and missing[-1] == settled[-1][0]):
        yield f"Handed in nothing for {', '.join(missing)}."
    recent = [(name, score) for name, score in settled if not score.state][-2:]
    if recent and all(score.share < _LOW * medians[name] for name, score in recent):
        yield f"Far below the class's median in {' and '.join(name for name, _ in recent)}."


def _recurring(standings: Sequence[TermStanding], ledgers: Mapping[str, Ledger]) -> list[RecurringMistake]:
    places: dict[str, Counter[str]] = defaultdict(Counter)
    students: dict[str, set[int]] = defaultdict(set)
    for number, standing in enumerate(standings):
        for name, ledger in ledgers.items():
            student = standing.person.students.get(name)
            for failed in ledger.summary(ledger.grade(student.key)).failed if student else ():
                for mistake in failed.mistakes:
                    places[mistake.title][f"{name}: {failed.id}"] += 1
                    students[mistake.title].add(number)
    titles = sorted((t for t in places if places[t].total() > 1), key=lambda t: (-places[t].total(), t))
    return [RecurringMistake(t, sorted(places[t]), len(students[t])) for t in titles[:_MOST_MISTAKES]]
