"""Builds small otter masters and nbgrader sources, and notebooks that answer them."""

import json
from textwrap import dedent


def cell(source, kind="code", *, result=None, printed=None, **nbgrader):
    made = {"cell_type": kind, "source": dedent(source).strip("\n"), "metadata": {}}
    if nbgrader:
        made["metadata"]["nbgrader"] = nbgrader
    outputs = [{"output_type": "stream", "name": "stdout", "text": printed}] if printed else []
    if result is not None:
        outputs.append({"output_type": "execute_result", "data": {"text/plain": result}})
    return made | ({"outputs": outputs} if kind == "code" else {})


def otter_question(settings, solution, *tests):
    def block(name, cells):
        return [cell(f"# BEGIN {name}", "raw"), *cells, cell(f"# END {name}", "raw")] if cells else []

    opening = cell(f"# BEGIN QUESTION\n{settings}", "raw")
    return [opening, *block("SOLUTION", [solution]), *block("TESTS", tests), cell("# END QUESTION", "raw")]


def graded(name, points, source):
    return cell(source, grade=True, grade_id=name, points=points)


def as_bytes(cells, **metadata):
    return json.dumps({"nbformat": 4, "nbformat_minor": 2, "metadata": metadata, "cells": cells}).encode()


def edited(path, *changes):
    """A notebook file with some of its text replaced."""
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    cells = [each | {"source": "".join(each["source"])} for each in cells]
    for old, new in changes:
        assert any(old in each["source"] for each in cells), old
        cells = [each | {"source": each["source"].replace(old, new)} for each in cells]
    return as_bytes(cells)
