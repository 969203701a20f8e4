"""term.csv, and the page on who is falling behind and which mistakes recur."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from statistics import median
from typing import NamedTuple

from autograder.gradebook.ledger import Ledger
from autograder.reports.pages import render
from autograder.reports.spreadsheet import csv_bytes, inert_cell, roster_columns
from autograder.reports.wording import count, points
from autograder.term.joining import ROSTER, is_anonymous, term_ids
from autograder.term.rules import Rules
from autograder.term.standing import MISSING, TermStanding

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
    header = [_OWN_COLUMNS[0], *columns, *_OWN_COLUMNS[1:]]
    roster_ids = [_roster_ids(standing) for standing in standings]
    titles = roster_columns((title for found in roster_ids for title in found), header)
    rows = [list(map(inert_cell, [*header, *titles.values()]))]
    for standing, headed in zip(standings, roster_ids, strict=True):
        scores = standing.scores
        has_budget = rules and rules.slip_days
        rows.append(
            [
                inert_cell(standing.name),
                *(scores[name].state or points(scores[name].points) for name in names),
                *map(points, [standing.total, standing.possible, standing.so_far]),
                inert_cell(" ".join(standing.person.ids)),
                inert_cell(" ".join(name for name in names if scores[name].dropped)),
                *(
                    [str(standing.slip_days), str(rules.slip_days - standing.slip_days)]
                    if rules and has_budget
                    else ["", ""]
                ),
                inert_cell(" ".join(_notes(standing))),
                *(inert_cell(headed.get(title, "")) for title in titles),
            ]
        )
    return csv_bytes(rows)


def _roster_ids(standing: TermStanding) -> dict[str, str]:
    """By heading. The term's own roster comes first, and goes before those of the assignments."""
    students = sorted(standing.person.students.items(), key=lambda item: item[0] == ROSTER)
    return {
        title: id for _, student in students for title, id in student.roster_ids if id in term_ids(student)
    }


def term_page(standings: Sequence[TermStanding], ledgers: Mapping[str, Ledger], rules: Rules | None) -> bytes:
    shares = {name: [s.scores[name].share for s in standings if not s.scores[name].state] for name in ledgers}
    medians = {name: median(found) for name, found in shares.items() if found}
    return render(
        "term.html",
        names=list(ledgers),
        standings=standings,
        rules=rules or Rules(),
        namesakes={name for name, n in Counter(one.name for one in standings).items() if n > 1},
        behind=[(one, why) for one in standings if (why := " ".join(_why_behind(one, medians)))],
        unsure=[(one, why) for one in standings if (why := " ".join(_notes(one)))],
        mistakes=_recurring(standings, ledgers),
    ).encode()


def summary_lines(standings: Sequence[TermStanding], course: Path | None) -> Iterator[str]:
    yield f"{count(len(standings), 'student')}, " + (
        f"by the rules of {course}." if course else "with the points added."
    )
    if waiting := sum(standing.total is None for standing in standings):
        yield f"No total yet for {count(waiting, 'student')}, whose work is unmarked, in doubt or not due."
    if unsure := sum(any(_notes(standing)) for standing in standings):
        yield f"Check the `notes` of {count(unsure, 'student')}. A --roster may join them surely."


def _notes(standing: TermStanding) -> Iterator[str]:
    if standing.person.by_name:
        yield "Joined by name alone."
    students, possibly = standing.person.students, standing.person.possibly
    if all(map(is_anonymous, students.values())):
        yield "Anonymous. Grade that assignment again once the LMS shows the names."
        return
    if standing.person.is_unlisted:
        yield "Not on the roster."
    for name in standing.scores:
        if name in possibly:
            rows = possibly[name][:3] + ["others"] * (len(possibly[name]) > 3)
            yield f"In {name}, may be the row of {' or '.join(rows)}."
    absent = [
        name for name, score in standing.scores.items() if name not in students and score.state == MISSING
    ]
    if absent and ROSTER not in students:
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
