"""Slips that would change a grade or stop a student, though the reference gets full marks."""

import re

import pytest
from support import autograder, write_files

from autograder.course.config import read_config
from autograder.errors import AssignmentError

SLIPS = {
    "assignments/slips/assignment.toml": 'title = "Slips"\n[manual]\ndouble = 2\nessay = 3',
    "assignments/slips/handout.md": "Write `double(x)`. You have `load()` and `Row`.",
    "assignments/slips/test_public.py": """
        from autograder import assert_same, question

        @question("double", points=0)
        def test_one(student):
            assert_same(student.double(1), 2)
    """,
    "assignments/slips/test_hidden.py": """
        from autograder import assert_same, question, same
        from more import test_imported
        from test_public import *

        @question("double")
        def test_twin(student):
            assert_same(student.double(2), 4)

        @question("double")
        def test_twin(student):
            same(student.double(3), 6)
            student.double(3) == 6

        @question("double")
        def tset_four(student):
            assert_same(student.double(4), 8)

        class TestMore:
            @question("double")
            def test_twin(self, student):
                assert same(student.double(5), 10)
    """,
    "assignments/slips/more.py": """
        from autograder import assert_same, question

        @question("double")
        def test_imported(student):
            assert_same(student.double(6), 12)

        @question("double")
        def test_forgotten(student):
            assert_same(student.double(7), 14)
    """,
    "reference/slips/solution.py": """
        from dataclasses import dataclass

        @dataclass  # given
        class Row:
            x: int

        def load():
            return [Row(1)]

        def double(x):
            return 2 * x
    """,
}


def test_each_slip_is_named_with_its_line_and_nothing_else_is(tmp_path):
    write_files(tmp_path, SLIPS)
    out = autograder("verify", "assignments/slips", "--quick", "--jobs", "1", cwd=tmp_path, expect=1).stdout
    failures, warnings = out.split("FAIL  Every test counts, once\n")[1].split("  warn  ")
    assert re.findall(r"slips/(\S+ \S+ \S+ \w+)", failures) == [
        "more.py:8: test_forgotten is not",
        "test_hidden.py:6: test_twin never runs",
        "test_hidden.py:11: this comparison cannot",
        "test_hidden.py:12: this comparison cannot",
        "test_hidden.py:15: tset_four never runs",
        "test_public.py:4: test_one counts twice",
        "assignment.toml: `double` has tests",
    ]
    assert re.findall(r"solution.py:(\d+): .*?`(\w+)`", warnings) == [("10", "double"), ("7", "load")]


def test_students_install_what_the_released_code_imports(tmp_path):
    files = {
        "assignments/a/assignment.toml": 'title = "A"',
        "assignments/a/handout.md": "Text.",
        "assignments/a/test_public.py": """
            import json, pytest, yaml
            from autograder import assert_same, question

            @question("double", points=0)
            def test_one(student):
                assert_same(student.double(1), 2)
        """,
        "assignments/a/test_hidden.py": """
            import psutil
            from autograder import assert_same, question

            @question("double")
            def test_two(student):
                assert_same(student.double(2), 4)
        """,
        "reference/a/solution.py": """
            def plot():  # given
                from matplotlib.pyplot import show

            def double(x):
                return 2 * x
        """,
    }
    write_files(tmp_path, files)
    done = autograder("release", "assignments/a", "--quick", "--jobs", "1", "--out", "out", cwd=tmp_path)
    assert "warn  The starter states each question" in done.stdout
    for name in ("handout.html", "a.ipynb"):
        text = (tmp_path / "out/a" / name).read_text(encoding="utf-8")
        assert re.findall(r"\.whl ([\w ]+)", text) == ["numpy matplotlib PyYAML"]


def test_a_key_added_below_a_table_is_sent_to_the_top(tmp_path):
    write_files(tmp_path, {"assignment.toml": 'title = "A"\n[packages]\nhints_need_reveal = true'})
    with pytest.raises(AssignmentError, match=r"toml:3: .* Move it above the first \[table\]"):
        read_config(tmp_path / "assignment.toml")
