"""Reads tables of marks: a row for each student and question, or a column for each question."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from msgspec.structs import replace

from autograder.errors import InputError
from autograder.gradebook.facts import SHEET, MarkGiven
from autograder.gradebook.finder import StudentFinder
from autograder.gradebook.questions import QuestionFinder, is_relative
from autograder.gradebook.records import TOTAL, Run
from autograder.gradebook.sheets.rows import STUDENT, RowOwners, place_of
from autograder.intake.tables import Row, Table, heading, read_table

_QUESTION = ("question", "question id", "problem", "exercise", "task")
_POINTS = ("points", "mark", "marks", "score", "grade")
_CHANGE = ("change", "adjustment", "adjust", "bonus", "extra points")
_COMMENT = ("comment", "comments", "feedback")
_MARKER = ("marker", "marked by", "grader", "graded by", "ta")
_IGNORED = ("section", "first name", "last name", "surname", "notes", "note", "status", "date", "lab")
_AFTER_QUESTION = re.compile(
    rf"(?i)[\s_:-]*(?:\(?(?P<comment>{'|'.join(_COMMENT)})\)?|(?:{'|'.join(_POINTS)})|"
    r"[(\[]?(?:/|out of |max )?\s*[\d.]+\s*(?:pts|points|marks)?[)\]]|(?:/|out of )\s*[\d.]+)$"
)


@dataclass(frozen=True)
class _Columns:
    """Where one question's mark is in a row."""

    points: int | None = None
    change: int | None = None
    comment: int | None = None


def read_marks(
    paths: Sequence[Path], run: Run, finder: StudentFinder, encoding: str = ""
) -> list[tuple[MarkGiven, str]]:
    """One mark for each student, question and scope, with its marker if the table names one."""
    questions = QuestionFinder(run)
    found: dict[object, tuple[MarkGiven, str]] = {}
    places: dict[object, tuple[Table, Row]] = {}
    for path in paths:
        table = read_table(path, STUDENT, encoding=encoding)
        owners, marker = RowOwners(table, finder), table.column(*_MARKER)
        for row, given in _marks(table, questions):
            keys, scope = owners.find(row)
            author = table.text(row, marker) or path.name
            for key in keys:
                slot = key, given.question, scope
                mark = replace(given, student=key, scope=scope)
                joined = _joined(found[slot][0], mark) if slot in found else mark
                if joined is None:
                    what = f"{key or 'the class'} another mark for {given.question or 'the total'}"
                    raise table.error(row, f"{place_of(*places[slot], table)} gives {what}. Keep one.")
                found[slot], places[slot] = (joined, author), (table, row)
    return list(found.values())


def _joined(first: MarkGiven, second: MarkGiven) -> MarkGiven | None:
    """Two rows may give different fields of one mark. None if they disagree."""
    pairs = [(first.points, second.points), (first.change, second.change)]
    if any(None not in pair and pair[0] != pair[1] for pair in pairs):
        return None
    points, change = (one if other is None else other for one, other in pairs)
    comment = "\n".join(dict.fromkeys(filter(None, [first.comment, second.comment])))
    return replace(first, points=points, change=change, comment=comment)


def _marks(table: Table, questions: QuestionFinder) -> Iterator[tuple[Row, MarkGiven]]:
    named = table.column(*_QUESTION)
    if named is None:
        layout = _question_columns(table, questions)
    else:
        columns = _Columns(table.column(*_POINTS), table.column(*_CHANGE), table.column(*_COMMENT))
        if columns.points is None and columns.change is None:
            _refuse_stray_numbers(table, {named, columns.comment}, "Head the column of marks `points`.")
        layout = {TOTAL: columns}
    for row in table.rows:
        for question, columns in layout.items():
            points, change = _number(table, row, columns.points), _number(table, row, columns.change)
            comment = table.text(row, columns.comment)
            if points is None and change is None and not comment:
                continue
            if points is not None and is_relative(table.text(row, columns.points)):
                change = points + (change or 0)
                points = None
            try:
                question = question if named is None else questions.find(table.text(row, named))
                points = None if points is None else questions.checked(question, points)
            except InputError as error:
                raise table.error(row, str(error)) from None
            yield row, MarkGiven("", question, SHEET, points=points, change=change, comment=comment)


def _number(table: Table, row: Row, column: int | None) -> Fraction | None:
    return None if table.text(row, column) in ("", "-", "\u2013") else table.number(row, column)


def _question_columns(table: Table, questions: QuestionFinder) -> dict[str, _Columns]:
    """For a table with a column for each question, such as `essay`, `essay (5)`, `essay comment`."""
    points: dict[str, int] = {}
    comments: dict[str, int] = {}
    for column, cell in enumerate(table.header):
        title, is_comment = table.text(Row(0, table.header), column), False
        if questions.match(title) is None and (ending := _AFTER_QUESTION.search(title[:200])):
            title, is_comment = title[: ending.start()], bool(ending["comment"])
        question, found = questions.match(title), comments if is_comment else points
        if question is not None and found.setdefault(question, column) != column:
            raise InputError(f"{table.path} has two columns for {cell.strip()!r}. Keep one.")
    if not points and not comments and table.column(*_CHANGE) is None:
        raise InputError(
            f"{table.path} needs the columns `question` and `points`, or a column for each question that it "
            f"marks, headed with one of {questions.names}."
        )
    if TOTAL in points and len(points) > 1 and heading(table.header[points[TOTAL]]) != "totalassignment":
        raise InputError(
            f"{table.path} has a `total` beside the questions' columns, which may be just their sum. Remove "
            "it, or head it `total (assignment)` to make it the final total, with no late penalty."
        )
    change, general = table.column(*_CHANGE), table.column(*_COMMENT)
    used = {*points.values(), *comments.values(), change, general}
    _refuse_stray_numbers(table, used, f"Head it with one of {questions.names}, or remove it.")
    if general is not None:
        comments.setdefault(next(iter(points)) if len(points) == 1 else TOTAL, general)
    return {
        question: _Columns(
            points.get(question), change if question == TOTAL else None, comments.get(question)
        )
        for question in dict.fromkeys([*points, *comments, TOTAL])
    }


def _refuse_stray_numbers(table: Table, used: set[int | None], advice: str) -> None:
    """A column of numbers under a misspelt heading would be marks that are lost without a word."""
    known = used | set(table.columns(*STUDENT, *_MARKER, *_IGNORED))
    for column, title in enumerate(table.header):
        cells = [] if column in known else [table.text(row, column) for row in table.rows]
        if any(re.fullmatch(r"[+-]?[\d.,]+", cell) for cell in cells):
            raise InputError(f"{table.path}: the column {title.strip()!r} holds numbers. {advice}")
