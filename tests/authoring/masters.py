"""Builds master notebooks and small courses for the tests."""

import json
from textwrap import dedent

from support import write_files

from autograder.authoring.release.contents import release_files
from autograder.authoring.solution import Solution
from autograder.course import load_assignment
from autograder.results import Question


def markdown(source, **fields):
    return {"cell_type": "markdown", "source": dedent(source).strip("\n"), "metadata": {}, **fields}


def code(source, **fields):
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": 1, **fields}
    return {**cell, "source": dedent(source).strip("\n")}


def master(*cells, **metadata):
    """Plain strings are code cells."""
    cells = [code(cell) if isinstance(cell, str) else cell for cell in cells]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": metadata, "cells": cells}).encode()


def course_with(folder, reference, reads, config="", **files):
    """An assignment `a`, with a test for each question of `reads` that evaluates the code given there."""
    tests = "".join(
        f"@question({question!r})\ndef test_{number}(student):\n    {text}\n"
        for number, (question, text) in enumerate(reads.items())
    )
    write_files(folder / "reference/a", reference)
    own = {
        "assignment.toml": f'title = "A"\n{config}',
        "handout.md": "# A",
        "test_public.py": f"from autograder import question\n{tests}",
    }
    return load_assignment(write_files(folder / "assignments/a", own | files))


def released(assignment):
    """The solution, and the files that students would get. No test is run."""
    ids = assignment.outline().ids
    solution = Solution(assignment, ids)
    return solution, release_files(solution, [Question(each, ()) for each in ids], assignment.config.limits)


def cell_sources(notebook):
    return ["".join(cell["source"]) for cell in json.loads(notebook)["cells"]]
