"""What an import made of each question, and what is left for a person."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from autograder.importing.conversion import SHOWN
from autograder.importing.layout import Imported
from autograder.importing.nbgrader_source import AUTOTEST
from autograder.importing.original import OriginalQuestion
from autograder.importing.pytest_files import render_tests
from autograder.results import format_points

REPORT = "import_report.md"
_MOST_FILES = 20


def summary(imported: Imported, blockers: Sequence[str]) -> str:
    """Markdown that reads well as plain text."""
    questions = imported.original.questions
    sections = [
        _table(
            [
                ("question", "cell", "public", "hidden", "by hand", "result"),
                *(_row(imported, q) for q in questions),
            ]
        )
    ]
    notes = imported.original.notes + [
        (code.original.number, note) for test in imported.tests for code in test.code for note in code.notes
    ]
    if files := imported.files.released:
        more = f", and {len(files) - _MOST_FILES} more" if len(files) > _MOST_FILES else ""
        sections.append(f"Students get these files too: {', '.join(files[:_MOST_FILES])}{more}.")
    if notes:
        cells: dict[str, list[int]] = {}
        for cell, note in sorted(set(notes)):
            cells.setdefault(note, []).extend(filter(None, [cell]))
        sections += ["Notes:", "\n".join(f"- {_cells(numbers)}{note}" for note, numbers in cells.items())]
    if blockers:
        sections += ["Put these right, or `verify` will fail:", "\n".join(f"- {each}" for each in blockers)]
    if waiting := [test for test in imported.tests if test.problem]:
        rows = [(t.question.id, str(t.cell), format_points(t.original.points), t.problem) for t in waiting]
        sections += [
            f"These tests need a person. Their points are under [manual], and their code is in {REPORT}.",
            _table([("question", "cell", "points", "reason"), *rows]),
        ]
    tested = [question for question in questions if question.tests]
    whole = [each for each in tested if not any(test.problem for test in imported.tests_of(each))]
    sections.append(
        f"{len(whole)} of {len(tested)} autograded questions converted, and pass on the solution."
    )
    return "\n\n".join(sections)


def full_report(imported: Imported, blockers: Sequence[str], notebook: str) -> str:
    opening = f"# Import of {notebook}\n\nCells are counted in that notebook. Students never get this file."
    return "\n\n".join([opening, summary(imported, blockers), *_set_aside(imported)]) + "\n"


def _set_aside(imported: Imported) -> Iterator[str]:
    for test in (test for test in imported.tests if test.problem):
        file = "test_hidden.py" if test.original.hidden else "test_public.py"
        yield f"## {test.question.id}, cell {test.cell}\n\n{test.problem}"
        yield f"Correct it, move it to `{file}`, and take its points from [manual] and its id from `check`."
        code = render_tests([test]).replace(f"{SHOWN}(", "(").replace(f"{AUTOTEST}(", "(")
        yield f"````python\n{code}````"


def _row(imported: Imported, question: OriginalQuestion) -> tuple[str, ...]:
    tests = imported.tests_of(question)
    kept = [test.original for test in tests if not test.problem]
    groups = ([test.points for test in kept if test.hidden is hidden] for hidden in (False, True))
    points = [format_points(sum(each, Fraction(0))) if each else "" for each in groups]
    by_hand = imported.by_hand(question)
    if len(kept) < len(tests):
        result = "needs a person"
    elif by_hand:
        result = "converted, and " * bool(tests) + "marked by hand" + ": set its points" * (not by_hand[1])
    else:
        result = "converted" if tests else "not graded: it has no tests"
    return question.id, str(question.number), *points, format_points(by_hand[1]) if by_hand else "", result


def _cells(numbers: list[int]) -> str:
    return f"Cell{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}: " if numbers else ""


def _table(rows: Sequence[Sequence[str]]) -> str:
    """The last column is not padded, as it may be long."""
    rows = [[" ".join(text.split()).replace("|", "\\|") for text in row] for row in rows]
    widths = [*(max(len(row[column]) for row in rows) for column in range(len(rows[0]) - 1)), 6]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
