"""One run of `autograder term`: from the assignments' folders to term.csv and its page."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from autograder.course.config import read_toml
from autograder.errors import InputError
from autograder.files import cannot_write, write_whole
from autograder.gradebook import decisions
from autograder.gradebook.facts import TERM, Terms
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.store import open_store
from autograder.grading.author import current_author
from autograder.grading.present import present_gradebook
from autograder.grading.run import publish
from autograder.intake import Student, read_roster
from autograder.reports.wording import count
from autograder.term.joining import join
from autograder.term.outputs import ROSTER, summary_lines, term_csv, term_page
from autograder.term.rules import COURSE_FILE, Rules
from autograder.term.standing import TermStanding, standing_of


def add_up_term(folders: Sequence[Path], out: Path, course: Path | None, roster: Path | None) -> list[str]:
    """Returns the lines to show. With no `course`, the course file in this folder is used if there is one."""
    course = course or (Path(COURSE_FILE) if Path(COURSE_FILE).is_file() else None)
    rules = read_toml(course, Rules) if course else None
    roster = roster or (course.parent / rules.roster if course and rules and rules.roster else None)
    with ExitStack() as stack:
        ledgers = _open(folders, stack, writes=rules is not None)
        if rules:
            _check(rules, ledgers)
        classes = {name: [g.student for g in ledger.gradebook().grades] for name, ledger in ledgers.items()}
        people = join(({ROSTER: _enrolled(roster)} if roster else {}) | classes)
        standings = sorted(
            (standing_of(person, ledgers, rules) for person in people), key=lambda s: s.name.casefold()
        )
        if rules:
            _give_slip_days(standings, ledgers, rules)
        try:
            out.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise cannot_write(out, error.strerror or "") from None
        write_whole(out / "term.csv", term_csv(standings, list(ledgers), rules))
        write_whole(out / "term.html", term_page(standings, ledgers, rules))
    return [
        *summary_lines(standings, course),
        f"  Totals  {out / 'term.csv'}",
        f"  Page    {out / 'term.html'}",
    ]


def _open(folders: Sequence[Path], stack: ExitStack, *, writes: bool) -> dict[str, Ledger]:
    ledgers: dict[str, Ledger] = {}
    for folder in dict.fromkeys(folder.resolve() for folder in folders):
        name = present_gradebook(folder).run.name
        if name in ledgers:
            raise InputError(f"{folder} and {ledgers[name].store.path.parent} both hold {name}. Give one.")
        ledgers[name] = Ledger(stack.enter_context(open_store(folder, write=writes)))
        if writes:
            decisions.require_policy(ledgers[name])
    return ledgers


def _check(rules: Rules, ledgers: Mapping[str, Ledger]) -> None:
    if rules.weights and (unweighted := [name for name in ledgers if name not in rules.weights]):
        raise InputError(f"The course file gives {unweighted[0]} no weight. Add one under [weights], or 0.")
    known = {*ledgers, *rules.weights, *(path.name for path in Path().glob("assignments/*"))}
    if unknown := [name for name in rules.never_drop if name not in known]:
        raise InputError(f"`never_drop` names {unknown[0]}, which is no assignment of this course.")


def _enrolled(roster: Path) -> list[Student]:
    return [
        Student(f"row {number}", person.name, person.ids, "", person.account, "", person.headed_ids)
        for number, person in enumerate(read_roster(roster).people)
    ]


def _give_slip_days(standings: Sequence[TermStanding], ledgers: Mapping[str, Ledger], rules: Rules) -> None:
    for name, ledger in ledgers.items():
        terms = {}
        for standing in standings if rules.slip_days else ():
            if student := standing.person.students.get(name):
                days, left = standing.scores[name].slip_days, rules.slip_days - standing.slip_days
                spent = f"{count(days, 'slip day')} spent on this assignment. " if days else ""
                terms[student.key] = Terms(
                    days=days or None,
                    note=f"{spent}You have {left} of {count(rules.slip_days, 'slip day')} left.",
                )
        before = ledger.position
        decisions.set_terms(ledger, TERM, terms, current_author())
        if ledger.position != before:
            publish(ledger.store.path.parent)
