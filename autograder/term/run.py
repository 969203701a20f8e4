"""One run of `autograder term`: from the assignments' folders to term.csv and its page."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from autograder.course.config import read_toml
from autograder.errors import InputError
from autograder.files import cannot_write, write_whole
from autograder.gradebook import decisions
from autograder.gradebook.facts import TERM, Terms
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.store import STORE, open_store
from autograder.grading.author import current_author
from autograder.grading.present import present_gradebook
from autograder.grading.run import publish
from autograder.intake import Student, read_roster
from autograder.reports.wording import count
from autograder.term.joining import ROSTER, join
from autograder.term.outputs import summary_lines, term_csv, term_page
from autograder.term.rules import COURSE_FILE, Rules
from autograder.term.standing import TermStanding, standing_of

_FOLDERS = "term folders"  # the others that share the slip days, as paths from this one


def add_up_term(
    folders: Sequence[Path], out: Path, course: Path | None, roster: Path | None, encoding: str = ""
) -> list[str]:
    """Returns the lines to show. With no `course`, the course file in this folder is used if there is one."""
    course = course or (Path(COURSE_FILE) if Path(COURSE_FILE).is_file() else None)
    rules = read_toml(course, Rules) if course else None
    roster = roster or (course.parent / rules.roster if course and rules and rules.roster else None)
    with ExitStack() as stack:
        ledgers = _open(folders, stack, rules)
        if rules:
            _check(rules, ledgers)
        left_out = _left_out(ledgers, stack) if rules and rules.slip_days else {}
        classes = {
            name: [grade.student for grade in ledger.gradebook().grades]
            for name, ledger in (ledgers | left_out).items()
        }
        people = join(({ROSTER: _enrolled(roster, encoding)} if roster else {}) | classes)
        standings = sorted(
            (standing_of(p, ledgers, rules, left_out) for p in people if p.students.keys() - left_out.keys()),
            key=lambda standing: standing.name.casefold(),
        )
        if rules:
            _give_slip_days(standings, ledgers, rules, left_out)
        try:
            out.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise cannot_write(out, error.strerror or "") from None
        write_whole(out / "term.csv", term_csv(standings, list(ledgers), rules))
        write_whole(out / "term.html", term_page(standings, ledgers, rules))
    return [
        *summary_lines(standings, course),
        *(f"{name} was not given, and keeps the slip days spent on it." for name in left_out),
        f"  Totals  {out / 'term.csv'}",
        f"  Page    {out / 'term.html'}",
    ]


def _open(folders: Sequence[Path], stack: ExitStack, rules: Rules | None) -> dict[str, Ledger]:
    ledgers: dict[str, Ledger] = {}
    for folder in dict.fromkeys(folder.resolve() for folder in folders):
        run = present_gradebook(folder).run
        if run.name in ledgers:
            raise InputError(f"{folder} and {_folder(ledgers[run.name])} both hold {run.name}. Give one.")
        writes = rules is not None and run.policy is not None
        ledgers[run.name] = Ledger(stack.enter_context(open_store(folder, write=writes)))
        if rules and rules.slip_days:
            decisions.require_policy(ledgers[run.name])
    return ledgers


def _left_out(ledgers: Mapping[str, Ledger], stack: ExitStack) -> dict[str, Ledger]:
    """Assignments that an earlier run had and this one lacks, so that their days are not spent twice."""
    known = {
        (_folder(ledger) / path).resolve()
        for ledger in ledgers.values()
        for path in ledger.store.state(_FOLDERS, list[str]) or ()
    }
    folders = sorted(known - set(map(_folder, ledgers.values())))
    found = (Ledger(stack.enter_context(open_store(each))) for each in folders if (each / STORE).is_file())
    return {ledger.run.name: ledger for ledger in found if ledger.run.name not in ledgers}


def _folder(ledger: Ledger) -> Path:
    return ledger.store.path.parent


def _check(rules: Rules, ledgers: Mapping[str, Ledger]) -> None:
    if rules.weights and (unweighted := [name for name in ledgers if name not in rules.weights]):
        raise InputError(f"The course file gives {unweighted[0]} no weight. Add one under [weights], or 0.")
    known = {*ledgers, *rules.weights, *(path.name for path in Path().glob("assignments/*"))}
    if unknown := [name for name in rules.never_drop if name not in known]:
        raise InputError(f"`never_drop` names {unknown[0]}, which is no assignment of this course.")


def _enrolled(roster: Path, encoding: str) -> list[Student]:
    return [
        Student(f"row {number}", person.name, person.ids, "", person.account, "", person.headed_ids)
        for number, person in enumerate(read_roster(roster, encoding).people)
    ]


def _give_slip_days(
    standings: Sequence[TermStanding],
    ledgers: Mapping[str, Ledger],
    rules: Rules,
    left_out: Mapping[str, Ledger],
) -> None:
    folders = list(map(_folder, [*ledgers.values(), *left_out.values()]))
    for name, ledger in ledgers.items():
        if ledger.run.policy is None:
            continue
        ledger.store.set_state(_FOLDERS, [os.path.relpath(folder, _folder(ledger)) for folder in folders])
        terms = {}
        for standing in standings if rules.slip_days else ():
            if student := standing.person.students.get(name):
                days, left = standing.scores[name].slip_days, max(0, rules.slip_days - standing.slip_days)
                spent = f"{count(days, 'slip day')} spent on this assignment. " if days else ""
                terms[student.key] = Terms(
                    days=days or None,
                    note=f"{spent}You have {left} of {count(rules.slip_days, 'slip day')} left.",
                )
        before = ledger.position
        decisions.set_terms(ledger, TERM, terms, current_author())
        if ledger.position != before:
            publish(_folder(ledger))
