"""The checks that you can run yourself. Grading adds hidden ones, on all the inputs the handout allows."""

from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder import as_integer, as_list, assert_same, question

TABLE = np.loadtxt(Path(__file__).parent / "data" / "lecture.csv", np.int64, delimiter=",", skiprows=1)
LECTURE = TABLE[:, :4].copy(), TABLE[:, 4].copy()

CUBE = np.array([[number >> column & 1 for column in range(3)] for number in range(8)], np.int64)

few = settings(max_examples=12)
some_columns = st.sets(st.integers(0, 2), min_size=1).map(sorted)


def columns_of(rule):
    return tuple(sorted(map(as_integer, as_list(rule, ordered=False))))


def conjunctions_in(result):
    """The answer, sorted outside and inside, since its order is free."""
    return sorted(map(columns_of, as_list(result, ordered=False)))


def m_of_n_rules_in(result):
    """The answer, sorted outside and inside, since its order is free."""
    pairs = [as_list(pair, length=2) for pair in as_list(result, ordered=False)]
    return sorted((as_integer(m), columns_of(columns)) for m, columns in pairs)


@question("count_functions", points=0.5)
def test_count_functions_of_the_lecture(student):
    """There are 65,536 functions of four inputs."""
    assert_same(student.count_functions(4), 65_536)


@question("count_functions", points=0.5)
@given(st.integers(2, 3))
def test_count_functions_squares(student, n):
    """One more input squares the number of functions."""
    fewer = as_integer(student.count_functions(n))
    assert fewer > 1, "There is more than one function."
    assert_same(student.count_functions(n + 1), fewer**2)


@question("count_consistent", points=1)
def test_count_consistent_of_the_lecture(student):
    """512 functions fit the lecture's data."""
    assert_same(student.count_consistent(*LECTURE), 512)


@question("count_consistent", points=1)
@few
@given(st.lists(st.integers(0, 1), min_size=8, max_size=8).map(np.array))
def test_count_consistent_of_a_full_table(student, y):
    """One function fits a full truth table, and two fit when a row is missing."""
    assert_same(student.count_consistent(CUBE, y), 1)
    assert_same(student.count_consistent(CUBE[1:], y[1:]), 2)


@question("first_counterexample", points=1)
def test_first_counterexample_of_the_lecture(student):
    """The first counterexamples in the handout's table."""
    for rule, row in [((), 0), ((0,), 2), ((1,), 1), ((2,), 0), ((3,), 6), ((2, 3), 3), ((0, 1), 2)]:
        assert_same(student.first_counterexample(rule, *LECTURE), row)


@question("first_counterexample", points=1)
@few
@given(st.integers(0, 2), st.integers(0, 7))
def test_first_counterexample_finds_a_flipped_label(student, column, row):
    """A rule has no counterexample among its own predictions, until one of them is flipped."""
    y = CUBE[:, column].copy()
    assert_same(student.first_counterexample((column,), CUBE, y), None)
    assert_same(student.first_counterexample((column,), CUBE, y ^ (np.arange(8) == row)), row)


@question("consistent_conjunctions", points=1)
def test_conjunctions_of_the_lecture(student):
    """No conjunction fits the lecture's data, but two fit its first three rows."""
    X, y = LECTURE
    assert_same(conjunctions_in(student.consistent_conjunctions(X, y)), [])
    assert_same(conjunctions_in(student.consistent_conjunctions(X[:3], y[:3])), [(2, 3), (3,)])


@question("consistent_conjunctions", points=1)
@few
@given(some_columns)
def test_conjunctions_of_a_full_table(student, columns):
    """The full truth table of a conjunction leaves only that conjunction."""
    y = CUBE[:, columns].prod(axis=1)
    assert_same(conjunctions_in(student.consistent_conjunctions(CUBE, y)), [tuple(columns)])


@question("consistent_m_of_n", points=1)
def test_m_of_n_of_the_lecture(student):
    """Only "at least 2 of columns 0, 2 and 3" fits the lecture's data."""
    assert_same(m_of_n_rules_in(student.consistent_m_of_n(*LECTURE)), [(2, (0, 2, 3))])


@question("consistent_m_of_n", points=1)
@few
@given(some_columns)
def test_m_of_n_of_a_full_table(student, columns):
    """The full truth table of "any of these columns" leaves only that rule."""
    y = CUBE[:, columns].max(axis=1)
    assert_same(m_of_n_rules_in(student.consistent_m_of_n(CUBE, y)), [(1, tuple(columns))])
