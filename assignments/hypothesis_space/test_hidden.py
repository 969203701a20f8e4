"""Random labels fit no rule, so most data here is labelled by a planted rule, and then perhaps spoilt.

A case carries its answer, which is thus worked out once for the whole class.
"""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from test_public import LECTURE, conjunctions_in, m_of_n_rules_in

from autograder import assert_same, question

AGAIN = "The same call gave another answer the second time."


def cases(build, answer, *, rows=(1, 40), columns=(1, 8)):
    def case(m, n, seed):
        arguments = build(np.random.default_rng([m, n, seed]), m, n)
        return arguments, answer(*arguments)

    return st.builds(case, st.integers(*rows), st.integers(*columns), st.integers(0, 2**32))


def examples(text):
    """Data written as in the lecture: `01>1 11>0`."""
    table = np.array([list(word.replace(">", "")) for word in text.split()], np.int64)
    return table[:, :-1].copy(), table[:, -1].copy()


def no_examples(n):
    return np.zeros((0, n), np.int64), np.zeros(0, np.int64)


def bits(numbers, n):
    return np.asarray(numbers, np.int64)[:, None] >> np.arange(n) & 1


def random_rows(rng, m, n):
    """Long conjunctions are true only on rows that are mostly 1."""
    return (rng.random((m, n)) < rng.choice([0.3, 0.5, 0.8])).astype(np.int64)


def random_columns(rng, n, fewest=0):
    return rng.permutation(n)[: rng.integers(fewest, n + 1)]


def at_least(m, columns, X):
    return (X[:, columns].sum(axis=1) >= m).astype(np.int64)


def spoilt(build):
    """One row gets the opposite label, and is often a copy of another."""

    def spoil(rng, m, n):
        X, y = build(rng, m, n)
        source, target = rng.integers(m), rng.choice([0, m - 1, rng.integers(m)])
        source = source if rng.random() < 0.5 else target
        X[target], y[target] = X[source], 1 - y[source]
        return X, y

    return spoil


def solved(answer, data):
    return [(arguments, answer(*arguments)) for arguments in data]


EDGES = [
    *map(no_examples, [1, 2, 4]),
    *map(examples, ["0>0", "0>1", "1>0", "1>1", "0>0 1>1", "0>1 1>0", "1>1 1>1", "1>0 1>0"]),
    *map(examples, ["11>1 11>0", "11>0 11>1", "10>1 01>0 10>0", "10>0 01>1 10>1", "10>1 10>0 10>1"]),
    *map(examples, ["000>0", "111>1", "111>0", "110>1 011>1", "110>0 011>0", "110>1 001>0 110>1"]),
    examples("10>1 01>0 " * 19 + "10>1 10>0"),
    examples("10>1 01>0 " * 19 + "10>1 11>0"),
]


@question("count_functions", points=1.5)
def test_count_functions_small(student):
    """Counts for 1 to 5 inputs.

    First count the rows of the truth table, and then the ways to fill in its output column.
    """
    for n in [1, 2, 3, 4, 5, 5, 1]:
        assert_same(student.count_functions(n), 1 << (1 << n))


@question("count_functions", points=1)
def test_count_functions_of_no_inputs(student):
    """The count for no inputs at all.

    Even this truth table has a row.
    """
    assert_same(student.count_functions(0), 2)


@question("count_functions", points=1.5)
def test_count_functions_large(student):
    """Exact counts for 6 to 10 inputs.

    Python's own integers never overflow. NumPy's integers do, and so do floats.
    """
    for n in range(6, 11):
        assert_same(student.count_functions(n), 1 << (1 << n))


def functions_left(X, y):
    inputs, labelled = set(map(tuple, X.tolist())), set(map(tuple, np.c_[X, y].tolist()))
    return 2 ** (2 ** X.shape[1] - len(inputs)) if len(inputs) == len(labelled) else 0


def distinct_rows(rng, m, n):
    X = bits(rng.permutation(2**n)[:m], n)
    return X, rng.integers(0, 2, len(X))


def repeated_rows(rng, m, n):
    X, y = distinct_rows(rng, m // 2 + 1, n)
    picks = rng.integers(0, len(X), m)
    return X[picks], y[picks]


@question("count_consistent", points=2)
@settings(max_examples=30)
@given(cases(distinct_rows, functions_left, columns=(1, 5)))
def test_count_consistent_distinct(student, case):
    """Counts when all rows differ.

    Each row of the truth table that no example shows can be filled in two ways.
    """
    data, count = case
    assert_same(student.count_consistent(*data), count)


@question("count_consistent", points=2)
@settings(max_examples=30)
@given(cases(repeated_rows, functions_left, rows=(2, 40), columns=(1, 5)))
def test_count_consistent_repeats(student, case):
    """Counts when examples repeat.

    Seeing an example again tells you nothing new.
    """
    data, count = case
    assert_same(student.count_consistent(*data), count)


@question("count_consistent", points=1.5)
@settings(max_examples=50)
@given(cases(spoilt(repeated_rows), functions_left, rows=(2, 40)))
def test_count_consistent_contradictions(student, case):
    """Counts when examples may contradict each other.

    A function gives each input one output.
    """
    data, count = case
    assert_same(student.count_consistent(*data), count)


@question("count_consistent", points=1.5)
@settings(max_examples=30)
@given(
    cases(distinct_rows, functions_left, columns=(6, 8))
    | cases(repeated_rows, functions_left, columns=(6, 8))
)
def test_count_consistent_large(student, case):
    """Exact counts for 6 to 8 columns.

    Work the count out without listing the functions, in Python's own integers: NumPy's overflow.
    """
    data, count = case
    assert_same(student.count_consistent(*data), count)


# Rows that differ in one column only, for each of the eight.
NEIGHBOURS = bits([0, *(1 << np.arange(8)), 255, *(255 - (1 << np.arange(8)))], 8), np.arange(18) % 2
COUNT_EDGES = solved(functions_left, [*EDGES, no_examples(6), no_examples(8), NEIGHBOURS])


@question("count_consistent", points=1)
def test_count_consistent_edges(student):
    """Counts for no examples, one column, and rows that are nearly or just the same.

    An array without rows still has a shape.
    """
    for data, count in COUNT_EDGES:
        assert_same(student.count_consistent(*data), count)
        assert_same(student.count_consistent(*data), count, AGAIN)


def first_mistake(rule, X, y):
    wrong = np.flatnonzero(at_least(len(rule), list(rule), X) != y)
    return int(wrong[0]) if len(wrong) else None


def rule_with_mistakes(*counts):
    """A rule, in any column order, and data on which it makes about one of these numbers of mistakes."""

    def build(rng, m, n):
        columns, X = random_columns(rng, n, fewest=1), random_rows(rng, m, n)
        y = at_least(len(columns), columns, X)
        y[rng.integers(0, m, rng.choice(counts))] ^= 1
        return tuple(columns.tolist()), X, y

    return build


@question("first_counterexample", points=3)
@settings(max_examples=60)
@given(cases(rule_with_mistakes(2, 3, 10), first_mistake))
def test_first_counterexample_of_several(student, case):
    """The first of several counterexamples.

    Rows count from 0. Predicting 1 for a 0 is a mistake, and so is predicting 0 for a 1.
    """
    arguments, row = case
    assert_same(student.first_counterexample(*arguments), row)


@question("first_counterexample", points=3)
@settings(max_examples=60)
@given(cases(rule_with_mistakes(0, 1), first_mistake))
def test_first_counterexample_or_none(student, case):
    """A rule with one counterexample, or with none.

    Return None only when every row is right. The rule's columns may come in any order.
    """
    arguments, row = case
    assert_same(student.first_counterexample(*arguments), row)


RULE_EDGES = solved(
    first_mistake,
    [
        *((rule, X, y) for X, y in EDGES for rule in [(), (0,), tuple(range(X.shape[1]))]),
        *((tuple(np.flatnonzero(mask).tolist()), *LECTURE) for mask in bits(range(16), 4)),
        *((tuple(range(8)), bits([255, 255 - (1 << c)], 8), np.array([1, 1])) for c in range(8)),
        ((7,), *examples("00000001>1 11111110>0 11111110>1")),
    ],
)


@question("first_counterexample", points=2)
def test_first_counterexample_edges(student):
    """The empty rule, no examples, repeated rows, and mistakes in the first or the last row.

    The empty conjunction always predicts 1. Row 0 is an answer like any other.
    """
    for arguments, row in RULE_EDGES:
        assert_same(student.first_counterexample(*arguments), row)
        assert_same(student.first_counterexample(*arguments), row, AGAIN)


def fitting_rules(X, y):
    """Every (m, columns) that fits, with m from 0: one matrix product tries all the subsets at once."""
    n = X.shape[1]
    masks = bits(range(2**n), n)
    ones = masks @ X.T
    return sorted(
        (m, tuple(np.flatnonzero(mask).tolist()))
        for m in range(n + 1)
        for mask in masks[((ones >= m) == y).all(axis=1) & (masks.sum(axis=1) >= m)]
    )


def fitting_conjunctions(X, y):
    return sorted(columns for m, columns in fitting_rules(X, y) if m == len(columns))


def fitting_m_of_n(X, y):
    return [(m, columns) for m, columns in fitting_rules(X, y) if m > 0]


def by_conjunction(rng, m, n):
    columns, X = random_columns(rng, n, fewest=1), random_rows(rng, m, n)
    X[rng.integers(m), columns] = 1
    return X, at_least(len(columns), columns, X)


def by_m_of_n(rng, m, n):
    columns, X = random_columns(rng, n, fewest=1), random_rows(rng, m, n)
    return X, at_least(rng.integers(1, len(columns) + 1), columns, X)


def one_class(rng, m, n):
    return random_rows(rng, m, n), np.full(m, rng.integers(2))


def widest(m, columns, rows):
    """Eight columns, labelled by one rule. Few cases are this wide, as they cost the most."""
    X = np.r_[bits([255, *(255 - (1 << np.arange(8)))], 8), random_rows(np.random.default_rng(m), 31, 8)]
    return X[-rows:], at_least(m, list(columns), X[-rows:])


@question("consistent_conjunctions", points=3)
@settings(max_examples=40)
@given(cases(by_conjunction, fitting_conjunctions, rows=(1, 16), columns=(1, 6)))
def test_conjunctions_planted(student, case):
    """Data that some conjunctions fit.

    Return all that fit, each once, and not only the shortest or the longest.
    """
    data, rules = case
    assert_same(conjunctions_in(student.consistent_conjunctions(*data)), rules)


@question("consistent_conjunctions", points=2)
@settings(max_examples=50)
@given(
    cases(spoilt(by_conjunction), fitting_conjunctions, columns=(1, 5))
    | cases(one_class, fitting_conjunctions, rows=(1, 6), columns=(1, 5))
)
def test_conjunctions_awkward(student, case):
    """Data with one bad label, or with only one class.

    A single counterexample of either class rules a conjunction out. Remember the empty conjunction.
    """
    data, rules = case
    assert_same(conjunctions_in(student.consistent_conjunctions(*data)), rules)


CONJUNCTION_EDGES = solved(fitting_conjunctions, EDGES)
WIDE_CONJUNCTIONS = solved(
    fitting_conjunctions,
    [
        widest(8, range(8), 40),
        no_examples(8),
        widest(2, [0, 7], 40),
        widest(3, [1, 4, 6], 5),
        examples("1111111>1 0111110>0"),
        no_examples(8),
    ],
)


@question("consistent_conjunctions", points=1.5)
def test_conjunctions_edges(student):
    """No examples, one column, repeats and contradictions.

    Where there is no example, there is no counterexample.
    """
    for data, rules in CONJUNCTION_EDGES:
        assert_same(conjunctions_in(student.consistent_conjunctions(*data)), rules)
        assert_same(conjunctions_in(student.consistent_conjunctions(*data)), rules, AGAIN)


@question("consistent_conjunctions", points=1.5)
def test_conjunctions_wide(student):
    """Seven and eight columns.

    A conjunction may use any number of the columns, up to all of them.
    """
    for data, rules in WIDE_CONJUNCTIONS:
        assert_same(conjunctions_in(student.consistent_conjunctions(*data)), rules)


@question("consistent_m_of_n", points=3)
@settings(max_examples=40)
@given(cases(by_m_of_n, fitting_m_of_n, rows=(1, 16), columns=(1, 5)))
def test_m_of_n_planted(student, case):
    """Data that some m-of-n rules fit.

    Try every m from 1 to the number of chosen columns. More than one m may fit the same columns.
    """
    data, rules = case
    assert_same(m_of_n_rules_in(student.consistent_m_of_n(*data)), rules)


@question("consistent_m_of_n", points=2)
@settings(max_examples=40)
@given(
    cases(spoilt(by_m_of_n), fitting_m_of_n, columns=(1, 4))
    | cases(one_class, fitting_m_of_n, rows=(1, 6), columns=(1, 4))
)
def test_m_of_n_awkward(student, case):
    """Data with one bad label, or with only one class.

    A single counterexample rules a rule out. m is never 0, and never more than the number of chosen columns.
    """
    data, rules = case
    assert_same(m_of_n_rules_in(student.consistent_m_of_n(*data)), rules)


M_OF_N_EDGES = solved(fitting_m_of_n, EDGES)
WIDE_M_OF_N = solved(
    fitting_m_of_n,
    [
        widest(8, range(8), 40),
        widest(3, [0, 2, 3, 5, 6, 7], 6),
        examples("1111111>1 0111110>0 1011101>0"),
        no_examples(8),
    ],
)


@question("consistent_m_of_n", points=1.5)
def test_m_of_n_edges(student):
    """No examples, one column, repeats and contradictions.

    Where there is no example, there is no counterexample.
    """
    for data, rules in M_OF_N_EDGES:
        assert_same(m_of_n_rules_in(student.consistent_m_of_n(*data)), rules)
        assert_same(m_of_n_rules_in(student.consistent_m_of_n(*data)), rules, AGAIN)


@question("consistent_m_of_n", points=1.5)
def test_m_of_n_wide(student):
    """Seven and eight columns.

    A rule may use any number of the columns, up to all of them.
    """
    for data, rules in WIDE_M_OF_N:
        assert_same(m_of_n_rules_in(student.consistent_m_of_n(*data)), rules)
