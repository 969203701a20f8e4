"""Starters, mutants, handouts and leaks, which are all read off source files."""

import numpy as np
import pytest
from support import write_files

from autograder import same
from autograder.authoring.release.handout import Handout
from autograder.authoring.release.starter import Starter
from autograder.authoring.solution import Solution
from autograder.authoring.verify import wrappers
from autograder.authoring.verify.equivalents import read_equivalents
from autograder.authoring.verify.leaks import find_leaks
from autograder.authoring.verify.mutants import mutants
from autograder.course import load_assignment
from autograder.errors import AssignmentError


def assignment(course, source="", questions=(), **files):
    write_files(course, {"reference/a/solution.py": source, "assignments/a/assignment.toml": 'title = "A"'})
    write_files(course / "assignments/a", {name.replace("__", "."): text for name, text in files.items()})
    loaded = load_assignment(course / "assignments/a")
    return loaded, Solution(loaded, questions)


def test_a_starter_keeps_what_signatures_need_and_no_hint(tmp_path):
    source = """
        import itertools, numpy as np
        from dataclasses import dataclass
        from functools import cache

        BASE = 2
        RATE = 1 / BASE
        SECRET = 42

        @cache
        def f(
            x,  # sort this
            rate=RATE,
        ): return SECRET

        @dataclass
        class Model:
            depth: int = 3
            _trick: int = 0

            @property
            def size(self):
                return 2 ** self.depth
    """
    _, solution = assignment(tmp_path, source, ["f", "Model"])
    starter = Starter(solution).script()
    names = {"__name__": __name__}
    exec(starter, names)
    assert names["f"].__defaults__ == (0.5,)
    assert names["np"] is np
    for use in (lambda: names["f"](1), lambda: names["Model"](depth=1).size):
        with pytest.raises(NotImplementedError):
            use()
    assert not [word for word in ("itertools", "cache", "SECRET", "sort", "_trick") if word in starter]


def test_a_helper_in_a_signature_is_not_released_unasked(tmp_path):
    _, solution = assignment(tmp_path, "def _key(x):\n    return -x\ndef f(key=_key):\n    return 1", ["f"])
    with pytest.raises(AssignmentError, match=r"solution.py:1: the starter needs `_key`"):
        Starter(solution).script()


def test_mutants_run_only_where_they_can_matter(tmp_path):
    source = """
        Number = int | float
        def _unused(x):
            return x + 1
        def _half(x):
            return x / 2
        def g(x: Number):
            return f(x)
        def f(x):
            x = -x
            x = -x
            return _half(x)
        def h(x):
            raise ValueError(x + 1)
    """
    found = mutants(assignment(tmp_path, source, ["g", "f", "h"])[1])
    assert {(each.change.where, each.questions) for each in found} == {
        ("_half", ("g", "f")),
        ("f", ("f", "g")),
        ("h", ("h",)),
    }
    assert [each.change.after for each in found if each.change.where == "h"] == ["pass"]
    assert len({each.change for each in found}) == len(found)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('\n[[mutant]]\nwhere = "f"\nbefore = "a"\nafter = "b"\nreason = " "', r":2: give a `reason`"),
        ("[[mutant]]\nwhere = f", "line 2"),
    ],
)
def test_a_bad_marking_names_its_line(tmp_path, text, complaint):
    (tmp_path / "equivalent.toml").write_text(text)
    with pytest.raises(AssignmentError, match=complaint):
        read_equivalents(tmp_path / "equivalent.toml")


@pytest.mark.parametrize("style", wrappers.STYLES)
@pytest.mark.parametrize(
    "value",
    [1.5, 2**80, "a", True, None, [], [[1, 2], [3]], (2, (0, 3)), {"a": [0.5]}, np.eye(2), [2**80, 1]],
)
def test_rewrapping_keeps_the_value(style, value):
    assert same(wrappers.rewrapped(lambda: value, style)(), value)


def test_a_quiz_key_mutates_into_other_answers(tmp_path):
    found = mutants(assignment(tmp_path, 'q = ["a", "c"]\n"""Which?"""', ["q"])[1])
    assert [each.change.after for each in found] == ["q = ['c']", "q = ['b', 'c']", "q = ['a', 'a']"]


def test_rewrapping_changes_the_type():
    kinds = [type(wrappers.rewrapped(lambda: [1.0], style)()).__name__ for style in wrappers.STYLES]
    assert kinds == ["tuple", "ndarray", "generator", "list"]
    assert type(wrappers.rewrapped(lambda: 1.0, "NumPy scalars")()) is np.float64


LEAKY = """
    def _gaps(a, b):
        return [abs(x - y) for x, y in zip(a, b)]
    def f(a, b):
        return max(_gaps(a, b))
    def gaps_of_two_points(first, second):
        return _gaps(first, second)
    def forward(first, second):
        return gaps_of_two_points(first, second)
    pick = "b"
    rate = 0.2
"""
HIDDEN = "def test_far(student):\n    assert student.f([0, 1], [5, 9]) == 8\n"


@pytest.mark.parametrize(
    ("text", "leak"),
    [
        ("d = [abs(x-y)\n  for x,y in zip(a,b)]", "`_gaps`"),
        (HIDDEN, "`test_far`"),
        ("assert_same(student.pick, 'b')", "the key to `pick`"),
        ("For example, rate = 0.2.", "the key to `rate`"),
        ("pick = ...\n'''Choose: \"a\" or \"b\".'''", None),
        ("assert student.pick in ('b', 'a')", None),
        ("rate = 0.25, and pick = 'a'", None),
        ("def gaps_of_two_points(first, second):", None),
        ("zip(a, b) may help", None),
    ],
)
def test_leaks_are_found_and_options_are_not_leaks(tmp_path, text, leak):
    _, solution = assignment(tmp_path, LEAKY, ["f", "pick", "rate"], test_hidden__py=HIDDEN)
    found = find_leaks(solution, {"data/notes.txt": text.encode()})
    assert [leak in each for each in found] == ([True] if leak else [])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("# A\n\n$\\frac{1}{$", r"handout.md:3: this maths is malformed"),
        ("# A\n\n$\\argmn x$", r"handout.md:3: the command \\argmn"),
        ("# A\n![](gone.png)", r"handout.md:2: there is no file gone.png"),
        ("[answers](../../reference/a/solution.py)", r"handout.md:1: there is no file"),
    ],
)
def test_a_fault_in_the_handout_names_its_line(tmp_path, text, complaint):
    loaded, _ = assignment(tmp_path, handout__md=text)
    with pytest.raises(AssignmentError, match=complaint):
        list(Handout(loaded).attachments())
