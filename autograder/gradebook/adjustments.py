"""marks.csv and extensions.csv. Staff keep them in the output folder, and no run ever changes them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path

from autograder.course.policy import Policy, read_deadline
from autograder.gradebook.lateness import Extension
from autograder.gradebook.records import EXTENSIONS, MARKS, TOTAL, Mark, Run, Student, question_columns
from autograder.intake import Directory
from autograder.intake.tables import Row, Table, read_table
from autograder.results import format_points

_STUDENT = ["student", "id", "student id", "username", "login", "email", "name", "group"]
_POINTS = ["points", "mark", "marks", "score", "grade"]
_DUE = ["due", "due date", "deadline", "until"]
_DAYS = ["days", "extra days"]


class _Class:
    """Finds whom a row is about: one student, or all of a group."""

    def __init__(self, students: Sequence[Student]) -> None:
        self._directory = Directory(students)
        self._keys = [student.key for student in students]
        self._groups = defaultdict(list)
        for student in students:
            if student.group:
                self._groups[student.group.casefold()].append(student.key)

    def find(self, table: Table, row: Row) -> tuple[list[str], bool]:
        """Their keys, and whether the row names a group."""
        name = table.text(row, table.column(*_STUDENT))
        students, group = self._directory.find(name), self._groups.get(name.casefold())
        meanings = [student.key for student in students] + [f"the group {name}"] * bool(group)
        if len(meanings) > 1:
            raise table.error(row, f"{name!r} could be {' or '.join(meanings)}. Use the name in grades.csv.")
        if not meanings:
            advice = _nearest(name, self._keys) or " If they have handed nothing in yet, give --roster."
            raise table.error(row, f"there is no student or group {name!r}.{advice}")
        return group or [students[0].key], bool(group)


def read_marks(out: Path, students: Sequence[Student], run: Run) -> dict[str, list[Mark]]:
    """By student. A row for one member of a group goes before the row for the group."""
    if not (out / MARKS).exists():
        return {}
    table = read_table(out / MARKS, _STUDENT, ["question"], _POINTS)
    points, comment = table.column(*_POINTS), table.column("comment", "comments", "feedback")
    worth, everyone = run.worth, _Class(students)
    questions = {column: id for id, column in question_columns(worth).items()}
    # Where a question is itself called `total`, that word alone could mean either.
    whole = "total (assignment)" if "total" in map(str.casefold, worth) else "total"
    questions[whole] = TOTAL
    found: dict[tuple[bool, str, str], tuple[Mark, Row]] = {}
    for row in table.rows:
        value, words = table.number(row, points), table.text(row, comment)
        if value is None and not words:
            continue
        name = table.text(row, table.column("question"))
        alike = [name] if name in questions else [q for q in questions if q.casefold() == name.casefold()]
        if len(alike) != 1:
            raise table.error(row, f"the question must be one of {', '.join(questions)}, not {name!r}.")
        mark = Mark(questions[alike[0]], value, words)
        if value is not None and value < 0:
            raise table.error(row, "points cannot be negative. Give the points earned, not a deduction.")
        if value is not None and mark.question != TOTAL and value > worth[mark.question]:
            most = format_points(worth[mark.question])
            if format_points(value) != most:
                raise table.error(row, f"{name} is worth {most}. For extra credit, set `{whole}`.")
            mark = Mark(mark.question, worth[mark.question], words)  # 0.6667 stands for two thirds
        keys, is_group = everyone.find(table, row)
        for key in keys:
            first, first_row = found.setdefault((not is_group, key, mark.question), (mark, row))
            if first != mark:
                raise table.error(row, f"line {first_row.line} gives {key} another mark for {name}.")
    marks: dict[str, dict[str, Mark]] = defaultdict(dict)
    for (_, key, question), (mark, _) in sorted(found.items(), key=lambda item: item[0]):
        marks[key][question] = mark
    return {key: list(by_question.values()) for key, by_question in marks.items()}


def read_extensions(out: Path, students: Sequence[Student], policy: Policy) -> dict[str, Extension]:
    if not (out / EXTENSIONS).exists():
        return {}
    table = read_table(out / EXTENSIONS, _STUDENT, [*_DUE, *_DAYS, "attempts"])
    everyone = _Class(students)
    found: dict[tuple[bool, str], tuple[Extension, Row]] = {}
    for row in table.rows:
        extension = _extension(table, row, policy)
        keys, is_group = everyone.find(table, row)
        for key in keys:
            first, first_row = found.setdefault((not is_group, key), (extension, row))
            if first != extension:
                raise table.error(row, f"line {first_row.line} gives {key} another extension. Keep one.")
    return {key: found[own, key][0] for own, key in sorted(found)}


def _extension(table: Table, row: Row, policy: Policy) -> Extension:
    date = table.moment(row, table.column(*_DUE))
    days = table.number(row, table.column(*_DAYS))
    attempts = table.number(row, table.column("attempts"))
    due = policy.local(read_deadline(date)) if date else None
    if due is None and days is None and attempts is None:
        raise table.error(row, "give `due`, `days` or `attempts`.")
    if due and days:
        raise table.error(row, "give `due` or `days`, not both.")
    if due and policy.deadline and due < policy.deadline:
        raise table.error(row, f"{due:%Y-%m-%d %H:%M} is before the assignment's own due date.")
    if due and not policy.deadline and not policy.time_zone:
        raise table.error(row, "a due date needs `time_zone` under [policy] in assignment.toml.")
    if days is not None and not 0 <= days <= 3650:
        raise table.error(row, "`days` must be from 0 to 3650.")
    if attempts is not None and (attempts < 1 or attempts.denominator != 1):
        raise table.error(row, "`attempts` must be a whole number, 1 or more.")
    return Extension(due, float(days or 0), int(attempts) if attempts else None)


def _nearest(typed: str, known: Iterable[str]) -> str:
    return "".join(f" Did you mean {match!r}?" for match in get_close_matches(typed, list(known), n=1))
