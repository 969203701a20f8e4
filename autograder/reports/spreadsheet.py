"""grades.csv, and the sheet in which staff mark questions by hand."""

import csv
import io
from collections.abc import Iterable

from autograder.gradebook.records import LEADING_COLUMNS, TRAILING_COLUMNS, Gradebook, question_columns
from autograder.intake.values import inert
from autograder.reports.wording import points
from autograder.text import printable


def grades_csv(book: Gradebook) -> bytes:
    columns = question_columns(book.run.worth)
    possible = book.run.possible
    rows = [[*LEADING_COLUMNS, *map(_text, columns.values()), *TRAILING_COLUMNS]]
    for grade in book.grades:
        adjustments = [None, None] if grade.total is None else [grade.by_hand, grade.late_penalty]
        rows.append(
            [
                *map(_text, [grade.student.key, grade.student.name, grade.status]),
                *(points(grade.points[question]) for question in columns),
                *map(points, [grade.raw, *adjustments, grade.total, possible]),
                "unknown" if grade.days_late is None else str(grade.days_late),
                _text(" | ".join(filter(None, [grade.why_blank, *grade.flags]))),
            ]
        )
    return _csv(rows)


def blank_marks_csv(students: Iterable[str], questions: list[str]) -> bytes:
    rows = [[_text(student), _text(question), "", ""] for student in students for question in questions]
    return _csv([["student", "question", "points", "comment"], *rows])


def _text(text: str) -> str:
    return inert(printable(text))


def _csv(rows: list[list[str]]) -> bytes:
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return file.getvalue().encode()
