"""The cells of a starter notebook that come from a master notebook and from the manual questions."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from autograder.course.blanks import Blanks
from autograder.course.config import ManualQuestion
from autograder.course.outline import Outline
from autograder.course.reference_code import MAIN, Part, ReferenceCode
from autograder.submission.answer_cells import answer_source, answer_tag

COMMENT = re.compile(r"<!--.*?(-->|\Z)", re.DOTALL)  # an author's notes, which students must not get


class ReleasedCell(NamedTuple):
    """Built afresh, so that nothing of a master cell's outputs and metadata is in it."""

    kind: str
    source: str
    tags: tuple[str, ...] = ()
    attachments: Mapping[str, Any] = {}


def master_cells(
    code: ReferenceCode, outline: Outline, manual: Mapping[str, ManualQuestion], blanks: Blanks
) -> Iterator[ReleasedCell]:
    names = {name for question in outline.questions for name in (*question.names, *question.also_sets)}
    given_reads = {name for each in code.statements_of(MAIN) if not each.is_marked for name in each.reads}
    names |= given_reads & code.imported_names(MAIN)
    answers = _manual_answers(code, outline, manual)
    waiting = dict(manual)
    for part in code.parts_of(MAIN):
        assert part.cell
        source = blanks.remove_solutions(part, names)
        source = source if part.is_code else COMMENT.sub("", source).strip()
        question = answers.get(part)
        for each in [each for each in waiting if each != question and _check_cell(code, each) is part]:
            yield from manual_cells(each, waiting.pop(each))
        if source.strip() and not (question and part.is_code):
            shown = {name: each for name, each in part.cell.attachments.items() if _shows(source, name)}
            yield ReleasedCell(part.cell.kind, source, attachments=shown)
        if question:
            if question in waiting and (prompt := waiting.pop(question).prompt):
                yield ReleasedCell("markdown", prompt)
            yield _answer_cell(question, *(("code", source) if part.is_code else ("markdown", "")))
    for question, details in waiting.items():
        yield from manual_cells(question, details)


def manual_cells(question: str, details: ManualQuestion) -> Iterator[ReleasedCell]:
    """For a question that only `assignment.toml` states."""
    unit = "point" if details.points == 1 else "points"
    heading = f"## `{question}` ({details.points:g} {unit}, marked by hand)"
    yield ReleasedCell("markdown", f"{heading}\n\n{details.prompt}".strip())
    yield _answer_cell(question, "markdown" if details.answer == "text" else "code", "")


def _answer_cell(question: str, kind: str, scaffold: str) -> ReleasedCell:
    return ReleasedCell(kind, answer_source(question, kind, scaffold), (answer_tag(question),))


def cells_of_stretch(code: ReferenceCode, question: str) -> list[Part]:
    """From the end of the question before to this one's last `check`, with the prose between."""
    cells, stretch = code.parts_of(MAIN), code.stretch(question)
    before = [each.part for each in code.statements_of(MAIN) if each.position < stretch[0].position]
    start = cells.index(before[-1]) + (before[-1] is not stretch[0].part) if before else 0
    return cells[start : cells.index(stretch[-1].part) + 1]


def _manual_answers(code: ReferenceCode, outline: Outline, manual: Mapping[str, object]) -> dict[Part, str]:
    """The master's cells that hold the solution to a manual question."""
    cells = code.parts_of(MAIN)
    unchecked = (name for each in outline.questions if each.id not in code.checks for name in each.names)
    tested = {statement.part for name in unchecked if (statement := code.definition(name))}
    answers: dict[Part, str] = {}
    for question in filter(code.checks.__contains__, manual):
        own = cells_of_stretch(code, question)
        answers |= {part: question for part in own if part.has_solution and part not in tested}
    # Without `check` cells, the prose solutions answer the manual questions in order, if they are as many.
    prose = [part for part in cells if part.has_solution and not part.is_code and part not in answers]
    unplaced = [question for question in manual if question not in code.checks]
    return answers | dict(zip(prose, unplaced, strict=True) if len(prose) == len(unplaced) else ())


def _check_cell(code: ReferenceCode, question: str) -> Part | None:
    return code.checks[question][-1].part if question in code.checks else None


def _shows(markdown: str, attachment: str) -> bool:
    links = re.findall(r"""attachment:(.+?)(?:\s+["'][^)]*)?[)"'>]""", markdown)
    return attachment in links or attachment.replace(" ", "%20") in links
