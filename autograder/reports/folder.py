"""Writes the output folder. Each file appears whole or not at all."""

from collections.abc import Iterable
from hashlib import sha256
from itertools import count
from pathlib import Path

from autograder.errors import InputError
from autograder.files import replacing, write_whole
from autograder.gradebook.records import MARKS, Grade, Gradebook, Run, question_columns
from autograder.gradebook.store import Store
from autograder.reports.class_report import ClassReport
from autograder.reports.pages import feedback_page, template
from autograder.reports.spreadsheet import blank_marks_csv, grades_csv
from autograder.results import Result
from autograder.submission.code import is_code

GRADES = "grades.csv"
REPORT = "report.html"
FEEDBACK = "feedback"


def load_templates() -> None:
    """Compiling them takes a tenth of a second, best spent while the grader starts."""
    for name in ["work.html", "feedback.html", "student.html", "report.html"]:
        template(name)


class OutputFolder:
    def __init__(self, out: Path, store: Store, run: Run) -> None:
        self._out, self._store, self._run = out, store, run
        self._pages: dict[str, Path] = {}
        self.report = ClassReport(run)

    def add(self, grade: Grade, result: Result) -> None:
        path, page = self._page(grade.student.key), feedback_page(self._run, grade, result)
        twin = self._pages.setdefault(path.name.casefold(), path)
        if twin != path and path.exists() and path.samefile(twin):
            raise InputError(
                f"{twin.stem} and {path.stem} would share a feedback page, as this disk ignores letter case. "
                "Rename one's submission, and run again with --replace."
            )
        if not path.is_file() or path.read_bytes() != page:
            write_whole(path, page)
        files = grade.attempt.files if grade.attempt else {}
        code = {path: self._store.file(digest) for path, digest in files.items() if is_code(path)}
        self.report.add(grade, result, code)

    def remove(self, key: str) -> None:
        self._page(key).unlink(missing_ok=True)

    def finish(self, book: Gradebook) -> Path | None:
        """Returns where a grades.csv that someone had edited was moved to."""
        with replacing(self._out / REPORT) as file:
            file.writelines(self.report.page(book))
        path, content, moved = self._out / GRADES, grades_csv(book), None
        ours = self._store.fact("spreadsheets", list[str]) or []
        present = sha256(path.read_bytes()).hexdigest() if path.is_file() else ""
        if present and present not in ours:
            names = (self._out / f"grades-edited-{number}.csv" for number in count(1))
            moved = path.rename(next(name for name in names if not name.exists()))
        # Both are ours until the new one is in place, which a kill may prevent.
        self._store.set_fact("spreadsheets", [sha256(content).hexdigest(), "" if moved else present])
        self._store.commit()
        write_whole(path, content)
        return moved

    def _page(self, key: str) -> Path:
        return self._out / FEEDBACK / f"{key}.html"


def start_marks(out: Path, run: Run, students: Iterable[str]) -> None:
    """Give staff a sheet to fill in, if some questions are theirs to mark."""
    if run.manual and not (out / MARKS).exists():
        columns = question_columns(run.worth)
        write_whole(out / MARKS, blank_marks_csv(students, [columns[question] for question in run.manual]))
