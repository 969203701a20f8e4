"""The starter as a notebook: a master less its solutions, or a script's starter cut into cells."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from inspect import cleandoc
from typing import Any

from autograder.authoring.release.set_up import set_up_source
from autograder.authoring.release.starter import Starter
from autograder.authoring.solution import Solution
from autograder.course.blanks import STARTER
from autograder.course.outline import QuestionOutline
from autograder.course.reference_code import MAIN
from autograder.course.starter_cells import ReleasedCell, manual_cells, master_cells
from autograder.course.syntax import Import, changed_names, leading_string
from autograder.reports.wording import points
from autograder.results import Question
from autograder.submission.answer_cells import HAND_IN
from autograder.submission.names import bound_names

_HAND_IN = """

Save this notebook. Then run `python -m autograder submit {name}.ipynb` in a terminal, in this folder.
It checks the saved file and makes the zip to upload.

On Colab, choose File > Download > Download .ipynb, and upload that{modules}."""

_RELOAD = "# Picks up your edits to {files}.\n%load_ext autoreload\n%autoreload 2\n{imports}"


def starter_cells(
    solution: Solution, questions: Sequence[Question], sections: list[str]
) -> list[ReleasedCell]:
    """All but the set-up and hand-in cells. `sections` is the handout, which a master does not need."""
    manual = solution.assignment.manual_questions
    if solution.code.notebook:
        return list(master_cells(solution.code, solution.outline, manual, STARTER))
    return [
        *(ReleasedCell("markdown", section) for section in sections),
        *_script_cells(solution, {question.id: question for question in questions}),
        *(cell for question, details in manual.items() for cell in manual_cells(question, details)),
    ]


def build_notebook(solution: Solution, cells: list[ReleasedCell], packages: list[str]) -> bytes:
    name, modules = solution.assignment.name, solution.outline.modules
    files = ", ".join(Starter(solution).modules())
    set_up = [ReleasedCell("code", set_up_source(name, packages))]
    if modules and not any("autoreload" in cell.source for cell in cells):
        imports = "" if solution.code.notebook else "\n".join(f"import {module}" for module in modules)
        set_up.append(ReleasedCell("code", _RELOAD.format(files=files, imports=imports).strip()))
    hand_in = HAND_IN + _HAND_IN.format(name=name, modules=f" in one zip with {files}" if modules else "")
    # After the title or the handout, and before any question.
    if solution.code.notebook:
        start = int(bool(cells) and cells[0].kind == "markdown" and not cells[0].tags)
    else:
        start = next(
            (n for n, cell in enumerate(cells) if cell.kind == "code" or cell.source.startswith("## `")),
            len(cells),
        )
        set_up.insert(0, ReleasedCell("markdown", "## Set-up"))
    return notebook_bytes([*cells[:start], *set_up, *cells[start:], ReleasedCell("markdown", hand_in)])


def notebook_bytes(cells: Iterable[ReleasedCell]) -> bytes:
    written = []
    for number, cell in enumerate(cells, 1):
        fields: dict[str, Any] = {"execution_count": None, "outputs": []} if cell.kind == "code" else {}
        fields |= {"attachments": dict(cell.attachments)} if cell.attachments else {}
        kind = cell.kind if cell.kind in ("code", "markdown") else "raw"
        metadata = {"tags": cell.tags} if cell.tags else {}
        source = cell.source.splitlines(keepends=True)
        written.append(
            {"cell_type": kind, "id": f"cell-{number}", "metadata": metadata, "source": source, **fields}
        )
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": kernel}, "cells": written}
    return f"{json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)}\n".encode()


def _script_cells(solution: Solution, questions: dict[str, Question]) -> Iterator[ReleasedCell]:
    """Each question's text, its blanks and its check, between the given code."""
    source = Starter(solution).main_code() if solution.code.parts_of(MAIN) else ""
    lines, body = source.split("\n"), ast.parse(source).body
    starts: dict[int, list[QuestionOutline]] = {}
    ends: dict[int, list[QuestionOutline]] = {}
    imports = next((n for n, node in enumerate(body) if not isinstance(node, Import | ast.Expr)), len(body))
    for question in solution.questions:
        own = [n for n, node in enumerate(body) if not isinstance(node, Import)]
        first = next((n for n in own if bound_names(body[n]) & set(question.names)), imports)
        # A variable counts as it stands at its check, so that comes after all given code that changes it.
        last = max((n for n in own if changed_names(body[n]) & set(question.names)), default=None)
        if last is None:  # it is answered in a module
            ends.setdefault(imports - 1, []).append(question)
        else:
            starts.setdefault(first, []).append(question)
            ends.setdefault(last, []).append(question)
    in_main = {question.id for each in starts.values() for question in each}
    pending: list[str] = []

    def flush() -> Iterator[ReleasedCell]:
        if text := "\n".join(pending).strip():
            yield ReleasedCell("code", text)
        pending.clear()

    for number in range(-1, len(body)):
        for question in starts.get(number, ()):
            yield from flush()
            yield _statement(question, questions[question.id], solution)
        # A string on its own is the title or a variable's text, which stand in Markdown cells.
        if number >= 0 and not leading_string(body[number:]):
            pending += lines[body[number - 1].end_lineno if number else 0 : body[number].end_lineno]
        for question in ends.get(number, ()):
            yield from flush()
            if question.id not in in_main:
                yield _statement(question, questions[question.id], solution)
            tests = questions[question.id].tests
            if not tests or not all(test.hidden for test in tests):
                yield ReleasedCell("code", f'check("{question.id}")')
    yield from flush()


def _statement(outline: QuestionOutline, question: Question, solution: Solution) -> ReleasedCell:
    texts = []
    for name, statement in solution.definitions(outline).items():
        if statement.part.module != MAIN:
            file = statement.part.path.relative_to(solution.code.folder).as_posix()
            texts.append(f"Write `{name.rpartition('.')[2]}` in `{file}`.")
        prompt: Any = solution.prompt(statement)
        if prompt and not statement.part.is_marked(range(prompt.lineno, prompt.lineno + 1)):
            texts.append(_as_markdown(cleandoc(prompt.value.value)))
    unit = "point" if question.possible == 1 else "points"
    heading = f"## `{question.id}` ({points(question.possible)} {unit})"
    return ReleasedCell("markdown", "\n\n".join([heading, *dict.fromkeys(texts)]))


def _as_markdown(docstring: str) -> str:
    """It is plain text: outside code and maths, `2**n` must not turn bold, nor lines run together."""
    text = re.sub(r"(`[^`]*`|\$[^$\n]*\$)|[*<]", lambda found: found[1] or f"&#{ord(found[0])};", docstring)
    return re.sub(r"(?<=\S)\n(?=\s|[-(]|\w[).:] )(?!\n)", "  \n", text)
