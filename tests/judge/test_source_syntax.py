"""Parsing past a bad line, and the f-strings of a newer Python."""

import ast
import inspect
import random
import textwrap

import pytest

from autograder.submission.code import code_stem, is_code
from autograder.submission.definitions import is_blank
from autograder.submission.repairs import for_older_python
from autograder.submission.syntax import BadSyntax, parse_code


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ('f"{d["a"]}"', "1.5"),
        ('f"{{{d["a"]:>{2 + 3}.2f}}}"', "{ 1.50}"),
        ("f'{'\\n'.join(['a', 'b'])!r}'", "'a\\nb'"),
        ('"{x} " f"{d["a"] != 2}" "}"', "{x} True}"),
        ('f"{d["a"] = }"', 'd["a"] = 1.5'),
        ('f"{f"{d["a"]}#("}"', "1.5#("),
        ('(f"{d["a"]}"  # so\n  rf"\\d{ {"k": 2}["k"] }")', "1.5\\d2"),
        ('f"\\N{DIGIT ONE}{\n d["a"]\n}"', "11.5"),
    ],
)
def test_f_strings_keep_their_meaning_and_their_lines(source, value):
    older = for_older_python(source)
    assert eval(older, {"d": {"a": 1.5}}) == value
    assert older.count("\n") == source.count("\n") and not any(
        isinstance(node, ast.JoinedStr) for node in ast.walk(ast.parse(older))
    )


@pytest.mark.parametrize(
    "bad", ['print "x"', "x = (1,", "x = 'a", "def f(:", "it's done", "x = [1, 2))", "if x"]
)
@pytest.mark.parametrize("module", [textwrap, random])
def test_a_bad_line_between_statements_costs_none_of_them(module, bad):
    source = inspect.getsource(module)
    body, lines = ast.parse(source).body, source.split("\n")
    for node in random.Random(0).sample(body, 3):
        parts = parse_code(
            "\n".join([*lines[: node.end_lineno], bad, *lines[node.end_lineno :]]), is_cell=False
        )
        assert [part.line for part in parts if isinstance(part, BadSyntax)] == [node.end_lineno + 1]
        assert [ast.dump(part) for part in parts if not isinstance(part, BadSyntax)] == list(
            map(ast.dump, body)
        )


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("ann.txt", "import numpy as np\nx = 1\n", True),
        ("ann.py.txt", "q1 = 'b'\n", True),
        ("ann.json", '{"cells": [], "nbformat": 4}', True),
        ("versions.json", '{"python": "3.12"}', False),
        ("assignment.toml", 'title = "A"\n', False),
        ("notes.txt", "Dear Sir,\nplease see my work.\nimport numpy\nwas not working.\n", False),
        ("hw.html", "<pre>\ndef f():\n    pass\n", False),
    ],
)
def test_code_is_known_by_content(name, text, expected):
    assert is_code(name, text.encode()) is expected


def test_a_stem_loses_every_ending():
    names = ["ann.b.py", "ann.b.ipynb.json", "ann.b.PY.txt", "ann.b.txt"]
    assert {code_stem(name) for name in names} == {"ann.b"}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def f(x):\n    y = ...\n    return y", True),
        ("def f(x):\n    y = ...\n    y = x\n    return y", False),
        ("def f(x):\n    n = len(x)\n    raise NotImplementedError\n    return n", True),
        ("def f(x):\n    for y in x:\n        return y\n    raise NotImplementedError", False),
        ("def f(x):\n    y = None\n    pass\n    y = x\n    return y", False),
        ("class A(B):\n    pass", False),
        ("class A(B):\n    def __init__(self):\n        self.k = 1\n    def fit(self): ...", True),
    ],
)
def test_a_placeholder_left_in_finished_work_does_not_make_it_blank(source, expected):
    assert is_blank(ast.parse(source).body[0]) is expected
