"""`replaced` swaps one of the student's globals for the length of a block."""

from same_in_both import grade, pass_plain_pytest, write_assignment

SOLUTION = "def square(x):\n    return x * x\n\ndef total(xs):\n    return sum(map(square, xs))\n"
TESTS = """
import pytest
from autograder import Spy, question, replaced

@question("total")
def test_needs_square(student):
    with replaced(student, "square"), pytest.raises(NameError):
        student.total([1])

@question("total")
def test_calls_square(student):
    with replaced(student, "square", spy := Spy(lambda x: 10)):
        assert student.total([1, 2]) == 20
    assert len(spy.calls) == 2

@question("total")
def test_total(student):
    assert student.total([1, 2]) == 5

@question("square")
def test_square(student):
    assert student.square(3) == 9
"""


def test_a_name_is_replaced_only_inside_the_block(tmp_path):
    assignment = write_assignment(tmp_path, SOLUTION, TESTS)
    pass_plain_pytest(assignment)
    inlined = SOLUTION.replace("map(square, xs)", "x * x for x in xs")
    results = grade(assignment, {"right": SOLUTION, "inlined": inlined})
    assert not any(results["right"].values())
    failed = {test for test, failure in results["inlined"].items() if failure}
    assert failed == {"test_needs_square", "test_calls_square"}
