"""Brings the ledger in line with the tables: each row that is new, changed or gone becomes a fact."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from autograder.course.policy import Policy
from autograder.gradebook.decisions import replace_terms
from autograder.gradebook.facts import SHEET, MarkGiven, Terms
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.marks import latest_marks
from autograder.gradebook.records import EVERYONE, EXTENSIONS, MARKS, Basis, Grade, Scope
from autograder.gradebook.sheets.extensions import read_extensions
from autograder.gradebook.sheets.files import find_sheets, sheets_digest
from autograder.gradebook.sheets.marks import read_marks


@dataclass(frozen=True)
class Sheets:
    digest: str
    paths: list[Path]
    marks: list[tuple[MarkGiven, str]]  # each with its author
    extensions: dict[tuple[str, Scope], Terms]


def read_sheets(ledger: Ledger, out: Path) -> Sheets:
    """Raises `InputError`, with the line, for a row that is wrong or ambiguous."""
    digest, encoding = sheets_digest(out), ledger.store.state("encoding", str) or ""
    marks, extensions = find_sheets(out, MARKS), find_sheets(out, EXTENSIONS)
    return Sheets(
        digest,
        marks + extensions,
        read_marks(marks, ledger.run, ledger.finder, encoding),
        read_extensions(extensions, ledger.run.policy or Policy(), ledger.finder, encoding),
    )


def apply_extensions(ledger: Ledger, sheets: Sheets) -> None:
    replace_terms(ledger, SHEET, sheets.extensions, EXTENSIONS)


def apply_marks(ledger: Ledger, sheets: Sheets) -> None:
    """Call this once all work is graded."""
    with ledger.store.transaction():
        ledger.refresh()
        known = {
            (key, question, scope): replace(fact, student=key, basis=Basis())
            for key in ledger.subjects()
            for (question, origin, scope), (_, fact) in latest_marks(ledger.about(key)).items()
            if origin == SHEET
        }
        new = [
            (m, author)
            for m, author in sheets.marks
            if known.pop((m.student, m.question, m.scope), None) != m
        ]
        published = ledger.store.published() if new else {}
        by_author = defaultdict(list)
        for mark, author in new:
            by_author[author].append(replace(mark, basis=_basis(ledger, mark, published.get(mark.student))))
        for key, question, scope in known:
            by_author[MARKS].append(MarkGiven(key, question, SHEET, scope))
        for author, marks in by_author.items():
            ledger.store.add(marks, author)
    ledger.refresh()


def _basis(ledger: Ledger, mark: MarkGiven, published: bytes | None) -> Basis:
    """Staff typed the mark before this run, so it was given to what the last run showed them."""
    if mark.student == EVERYONE:
        return Basis()
    present = ledger.grade(mark.student).basis(mark.question)
    shown = ledger.store.decode(published, Grade).basis(mark.question) if published else present
    return present if shown.matches(present) else shown
