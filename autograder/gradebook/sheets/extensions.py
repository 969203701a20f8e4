"""Reads tables of extensions."""

from collections.abc import Sequence
from pathlib import Path

from autograder.course.policy import Policy, read_deadline
from autograder.gradebook.facts import Terms
from autograder.gradebook.finder import StudentFinder
from autograder.gradebook.records import Scope
from autograder.gradebook.sheets.rows import STUDENT, RowOwners, place_of
from autograder.intake.tables import Row, Table, read_table

_DUE = (
    "due",
    "new due date",
    "new deadline",
    "extended to",
    "extended until",
    "due date",
    "deadline",
    "until",
)
_DAYS = ("days", "extra days", "extension days", "days extension")
_EXCUSED = ("excused", "exempt")
_YES_OR_NO = dict.fromkeys(["yes", "y", "x", "true", "1", "ex", *_EXCUSED], True)
_YES_OR_NO |= dict.fromkeys(["", "no", "n", "false", "0", "-"], False)
_ATTEMPTS = ("attempts", "max attempts", "attempts allowed")


def read_extensions(
    paths: Sequence[Path], policy: Policy, finder: StudentFinder, encoding: str = ""
) -> dict[tuple[str, Scope], Terms]:
    """By student and scope."""
    found: dict[tuple[str, Scope], tuple[Terms, Table, Row]] = {}
    for path in paths:
        table = read_table(path, STUDENT, [*_DUE, *_DAYS, *_ATTEMPTS, *_EXCUSED], encoding=encoding)
        owners = RowOwners(table, finder)
        columns = [table.column(*names) for names in (_DUE, _DAYS, _ATTEMPTS, _EXCUSED)]
        for row in table.rows:
            terms = _terms(table, row, columns, policy)
            keys, scope = owners.find(row)
            for key in keys:
                first, *_ = known = found.setdefault((key, scope), (terms, table, row))
                if first != terms:
                    place = place_of(known[1], known[2], table)
                    raise table.error(row, f"{place} gives {key or 'the class'} another extension. Keep one.")
    return {slot: terms for slot, (terms, _, _) in found.items()}


def _terms(table: Table, row: Row, columns: Sequence[int | None], policy: Policy) -> Terms:
    date = table.moment(row, columns[0])
    days, attempts = table.number(row, columns[1]), table.number(row, columns[2])
    due = policy.local(read_deadline(date)) if date else None
    excused = table.text(row, columns[3])
    if excused.casefold() not in _YES_OR_NO:
        raise table.error(row, f"`excused` must be yes or no, not {excused!r}.")
    if due is None and days is None and attempts is None and not excused:
        raise table.error(row, "give `due`, `days` or `attempts`.")
    if due and days:
        raise table.error(row, "give `due` or `days`, not both.")
    if due and not policy.deadline and not policy.time_zone:
        raise table.error(row, "a due date needs `time_zone` under [policy] in assignment.toml.")
    if due and policy.deadline and due < policy.deadline:
        raise table.error(row, f"{due:%Y-%m-%d %H:%M} is before the assignment's own due date.")
    if days is not None and not 0 <= days <= 3650:
        raise table.error(row, "`days` must be from 0 to 3650.")
    if attempts is not None and (attempts < 1 or attempts.denominator != 1):
        raise table.error(row, "`attempts` must be a whole number, 1 or more.")
    limit = int(attempts) if attempts else None
    return Terms(due, None if days is None else float(days), limit, _YES_OR_NO[excused.casefold()])
