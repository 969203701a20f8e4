"""grades.csv, and the sheet in which staff mark questions by hand."""

import csv
import io
from collections.abc import Iterable

from autograder.gradebook.records import LEADING_COLUMNS, TRAILING_COLUMNS, Gradebook, question_columns
from autograder.intake.tables import heading
from autograder.intake.values import inert
from autograder.reports.wording import points
from autograder.text import printable


def grades_csv(book: Gradebook) -> bytes:
    columns = question_columns(book.run.worth)
    possible = book.run.possible
    header = [*LEADING_COLUMNS, *columns.values(), *TRAILING_COLUMNS]
    ids = roster_columns((title for grade in book.grades for title, _ in grade.student.roster_ids), header)
    rows = [list(map(inert_cell, [*header, *ids.values()]))]
    for grade in book.grades:
        adjustments = [None, None] if grade.total is None else [grade.by_hand, grade.late_penalty]
        rows.append(
            [
                *map(inert_cell, [grade.student.key, grade.student.name, grade.status]),
                *(points(grade.points[question]) for question in columns),
                *map(points, [grade.raw, *adjustments, grade.total, possible]),
                "unknown" if grade.days_late is None else str(grade.days_late),
                inert_cell(" | ".join(filter(None, [grade.why_blank, *grade.doubts, *grade.flags]))),
                *(
                    inert_cell(cells.get(title, ""))
                    for cells in [dict(grade.student.roster_ids)]
                    for title in ids
                ),
            ]
        )
    return csv_bytes(rows)


def roster_columns(titles: Iterable[str], others: list[str]) -> dict[str, str]:
    """Our name for each column of ids in the roster: its own, or `email`, unless that is taken."""
    taken, names = {name.casefold() for name in others}, {}
    for title in dict.fromkeys(titles):
        name = "email" if "mail" in heading(title) and "email" not in taken else title
        while name.casefold() in taken:
            name += " (roster)"
        names[title] = name
        taken.add(name.casefold())
    return names


def blank_marks_csv(students: Iterable[str], questions: list[str]) -> bytes:
    rows = [
        [inert_cell(student), inert_cell(question), "", ""] for student in students for question in questions
    ]
    return csv_bytes([["student", "question", "points", "comment"], *rows])


def inert_cell(text: str) -> str:
    return text if text.isalnum() or not text else inert(printable(text))


def csv_bytes(rows: list[list[str]]) -> bytes:
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return file.getvalue().encode()
