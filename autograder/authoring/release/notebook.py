"""The starter as a notebook: the handout, one set-up cell, and each question's text, stub and check."""

import re
from collections.abc import Iterable, Iterator
from inspect import cleandoc
from typing import Any

import nbformat

from autograder.authoring.release.starter import Starter
from autograder.authoring.release.wheel import pip_arguments
from autograder.authoring.solution import Solution
from autograder.course import Assignment
from autograder.reports.wording import points
from autograder.results import Question

_SET_UP = """\
# Run this cell first. On Colab it asks for {name}.zip, as you downloaded it.
import importlib.util
import os
import shutil
import sys

if "AUTOGRADER_RUNNER" not in os.environ:  # grading needs no set-up
    if "google.colab" in sys.modules and not os.path.exists("assignment.toml"):
        if not os.path.exists("{name}"):
            shutil.unpack_archive(next(iter(sys.modules["google.colab"].files.upload())))
        os.chdir("{name}")
    if not all(map(importlib.util.find_spec, {modules})):
        %pip install --quiet {requirements}
        importlib.invalidate_caches()

from autograder import check"""

_HAND_IN = """\
## Hand in

Save this notebook. Then run `python -m autograder submit {name}.ipynb` in a terminal, in this folder.
It checks the saved file and makes the zip to upload.

On Colab, choose File > Download > Download .ipynb, and upload that."""


def build_notebook(
    assignment: Assignment,
    questions: Iterable[Question],
    solution: Solution,
    sections: list[str],
    packages: list[str],
) -> bytes:
    starter, name = Starter(solution, assignment.config), assignment.name
    modules = repr(["autograder", *packages]).replace("'", '"')

    def cells() -> Iterator[tuple[str, str]]:
        yield from (("markdown", section) for section in sections)
        yield "markdown", "## Set-up"
        yield "code", _SET_UP.format(name=name, modules=modules, requirements=pip_arguments(packages))
        if starter.preamble:
            yield "code", starter.preamble
        for question in questions:
            stub = starter.stubs[question.id]
            yield "markdown", _statement(question, solution)
            # A variable's text stands above; as a cell's last line it would be echoed.
            yield "code", stub.partition("\n")[0] if solution.is_variable(question.id) else stub
            if not all(test.hidden for test in question.tests):
                yield "code", f'check("{question.id}")'
        yield "markdown", _HAND_IN.format(name=name)

    formats: Any = nbformat.v4
    notebook = formats.new_notebook()
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    for number, (kind, source) in enumerate(cells(), 1):
        new_cell = formats.new_code_cell if kind == "code" else formats.new_markdown_cell
        notebook.cells.append(new_cell(source, id=f"cell-{number}"))
    return f"{formats.writes(notebook)}\n".encode()


def _statement(question: Question, solution: Solution) -> str:
    prompt: Any = solution.prompt(question.id)
    text = cleandoc(prompt.value.value) if prompt else ""
    # A docstring is plain text: outside code and maths, `2**n` must not turn bold, nor lines run together.
    text = re.sub(r"(`[^`]*`|\$[^$\n]*\$)|[*<]", lambda found: found[1] or f"&#{ord(found[0])};", text)
    text = re.sub(r"(?<=\S)\n(?=\s|[-(]|\w[).:] )(?!\n)", "  \n", text)
    unit = "point" if question.possible == 1 else "points"
    return f"## `{question.id}` ({points(question.possible)} {unit})\n\n{text}".strip()
