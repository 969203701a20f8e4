"""Writes the output folder. Each file appears whole or not at all, and a page only if it has changed."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from hashlib import sha256
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from autograder.environment import tree_digest
from autograder.errors import InputError
from autograder.files import replacing, write_whole
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.records import MARKS, Grade, Gradebook, Run, question_columns
from autograder.gradebook.sheets.applying import Sheets
from autograder.gradebook.sheets.files import find_sheets
from autograder.gradebook.store import NOT_GRADED, Store
from autograder.reports.class_report import report_page, student_part
from autograder.reports.overview import Overview
from autograder.reports.pages import feedback_page
from autograder.reports.similar import failure_note, similar_note, stored_pairs
from autograder.reports.spreadsheet import blank_marks_csv, grades_csv
from autograder.results import to_json
from autograder.submission.code import is_code

GRADES = "grades.csv"
REPORT = "report.html"
FEEDBACK = "feedback"


@dataclass(frozen=True)
class RunSummary:
    book: Gradebook
    graded: int  # submissions graded in this run; the others' results were in the store
    moved: list[tuple[Grade, Grade]]  # before and after, where points changed
    overview: Overview
    edited_grades: Path | None  # where a grades.csv that someone had edited is now
    sheets: list[Path]  # the tables of marks and extensions that were read
    similar: str  # whether any pair of students stands out


class OutputFolder:
    """Use it while holding `one_run`."""

    def __init__(self, out: Path, ledger: Ledger) -> None:
        self._out, self._ledger, self._store = out, ledger, ledger.store
        self._feedback = f"{out / FEEDBACK}{os.sep}"
        self._stamps = self._store.page_stamps()
        self._keys: dict[str, str] = {}  # by their spelling in lower case
        self._run: Run | None = None
        self._run_digest = b""

    def write_pages(self, keys: Iterable[str]) -> None:
        for grade in map(self._ledger.grade, keys):
            if self._ledger.summary(grade).reason != NOT_GRADED:
                self._write_page(grade, to_json(grade))

    def finish(self, book: Gradebook, sheets: Sheets, graded: int = 0) -> RunSummary:
        before = self._store.published()
        renamed = self._under_other_keys(before)
        overview, changed, moved = Overview(self._ledger.result), {}, []
        for grade in book.grades:
            key, encoded = grade.student.key, to_json(grade)
            self._write_page(grade, encoded)
            overview.add(grade, self._ledger.summary(grade))
            if (published := before.get(key)) != encoded:
                changed[key] = encoded
                old = self._store.decode(published, Grade) if published else renamed.get(key, grade)
                moved += [(old, grade)] if _has_moved(old, grade) else []
        gone = (before.keys() | self._stamps.keys()) - {grade.student.key for grade in book.grades}
        for key in gone:
            if key.casefold() not in self._keys or not self._shares_page(key, self._keys[key.casefold()]):
                Path(self._page(key)).unlink(missing_ok=True)
        pairs = stored_pairs(self._store)
        with replacing(self._out / REPORT) as file:
            file.writelines(report_page(book, overview, self._store.report_part, pairs))
        edited = self._write_grades(book)
        with self._store.transaction():
            self._store.set_published(changed, gone)
            self._store.set_state("sheets", sheets.digest)
        similar = failure_note(self._store) or similar_note(pairs)
        return RunSummary(book, graded, moved, overview, edited, sheets.paths, similar)

    def _under_other_keys(self, published: Mapping[str, bytes]) -> dict[str, Grade]:
        """The last grades of those whose key has changed since, by their present key."""
        people, found = self._ledger.people, {}
        # Withdrawing a download also takes away the key that it gave.
        accounts = {p.student.account: p for p in people.by_key.values() if p.student.account}
        for key in sorted(published.keys() - people.by_key.keys()):
            grade = self._store.decode(published[key], Grade)
            if person := people.by_old_key.get(key) or accounts.get(grade.student.account):
                found[person.student.key] = grade
        return found

    def _write_page(self, grade: Grade, encoded: bytes) -> None:
        key, ledger = grade.student.key, self._ledger
        twin = self._keys.setdefault(key.casefold(), key)
        if twin != key and self._shares_page(key, twin):
            raise InputError(
                f"{twin} and {key} would share a feedback page, as this disk ignores letter case. "
                "Rename one's submission, and run again with --replace."
            )
        inputs = sha256(self._digest_of_run() + encoded + ledger.summary(grade).reason.encode()).hexdigest()
        if self._stamps.get(key) == self._stamp(key, inputs):
            return
        result = ledger.result(grade)
        write_whole(Path(self._page(key)), feedback_page(ledger.run, grade, result))
        files = grade.attempt.files if grade.attempt else {}
        code = {
            path: self._store.file(d) for path, d in files.items() if is_code(path) or path == result.file
        }
        self._stamps[key] = self._stamp(key, inputs)
        self._store.set_page(key, self._stamps[key], student_part(ledger.run, grade, result, code))

    def _digest_of_run(self) -> bytes:
        """Of all that a page depends on, apart from the student's grade."""
        if self._run is not (run := self._ledger.run):
            shown = replace(run, notices=(), set_aside=(), policy=None, rubrics={})
            self._run = run
            self._run_digest = sha256(to_json(shown) + tree_digest(Path(__file__).parent, ())).digest()
        return self._run_digest

    def _stamp(self, key: str, inputs: str) -> str:
        """With the file's own size and time, as a kill or a person may have changed it since."""
        try:
            status = os.stat(self._page(key))  # noqa: PTH116
        except (OSError, UnicodeEncodeError):
            return ""
        return f"{inputs} {status.st_size} {status.st_mtime_ns}"

    def _shares_page(self, one: str, other: str) -> bool:
        page = Path(self._page(one))
        return page.exists() and page.samefile(self._page(other))

    def _page(self, key: str) -> str:
        return f"{self._feedback}{key}.html"  # a string, as making thousands of Paths is slow

    def _write_grades(self, book: Gradebook) -> Path | None:
        """Returns where a grades.csv that someone had edited was moved to."""
        path, content, moved = self._out / GRADES, grades_csv(book), None
        if is_edited(self._store, self._out):
            names = (self._out / f"grades-edited-{number}.csv" for number in count(1))
            moved = path.rename(next(name for name in names if not name.exists()))
        # Both are ours until the new one is in place, which a kill may prevent.
        self._store.set_state("spreadsheets", [sha256(content).hexdigest(), _file_digest(path)])
        write_whole(path, content)
        return moved


def _has_moved(old: Grade, new: Grade) -> bool:
    """A question that has come or gone changes nothing, unless it has points."""
    if old.total != new.total:
        return True
    shared = old.points.keys() & new.points.keys()
    return any(
        old.points[question] != new.points[question] if question in shared else points
        for question, points in (old.points | new.points).items()
    )


def is_edited(store: Store, out: Path) -> bool:
    """Whether grades.csv is another than a run wrote."""
    present = _file_digest(out / GRADES)
    return bool(present) and present not in (store.state("spreadsheets", list[str]) or [])


def _file_digest(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def start_marks(out: Path, run: Run, students: Iterable[str]) -> None:
    """Give staff a sheet to fill in, if some questions are theirs to mark."""
    if run.manual and not find_sheets(out, MARKS):
        columns = question_columns(run.worth)
        write_whole(out / MARKS, blank_marks_csv(students, [columns[question] for question in run.manual]))
