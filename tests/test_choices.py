"""Choices are read however a student writes them, and only the whole key passes."""

from itertools import combinations

import numpy as np
import pytest

from autograder import as_choice, as_choices, assert_choices

HINTS = {"a": "Ants are insects.", "b": "Bats are mammals.", "c": "Crabs have ten legs.", "d": "So are dogs."}


@pytest.mark.parametrize("value", ["b", "B", " b\n", "(b)", "b)", "B.", ["b"], ("B",), {"b"}, np.str_("b")])
def test_one_choice_in_any_spelling(value):
    assert as_choice(value, "abcd") == "b"


@pytest.mark.parametrize(
    "value",
    [
        "ac",
        "CA",
        "a, c",
        "c;a",
        "(a) AND (c)",
        "a & c",
        "['a', 'c']",
        "a a c",
        ["C", "a"],
        np.array(["a", "c"]),
    ],
)
def test_several_choices_in_any_spelling_and_order(value):
    assert as_choices(value, "abcd") == ["a", "c"]


@pytest.mark.parametrize(
    "value",
    ["", " , ", [], "e", "a, e", "a or b", "a-c", "regression", 1, True, None, ..., ["a", 1], {"a": 0}],
)
def test_anything_else_is_told_the_letters(value):
    for read in (as_choice, as_choices):
        with pytest.raises(AssertionError, match="of the letters a, b, c, d, in quotes"):
            read(value, "abcd")


def test_two_letters_are_not_one_choice():
    with pytest.raises(AssertionError, match="Expected one of the letters"):
        as_choice("a, b", "abcd")


def test_only_the_whole_key_passes():
    assert_choices("D b", "b, d", HINTS)
    for size in range(1, 5):
        for chosen in set(combinations("abcd", size)) - {("b", "d")}:
            with pytest.raises(AssertionError) as failure:
                assert_choices(chosen, "b, d", HINTS)
            shown = {letter for letter, hint in HINTS.items() if hint in str(failure.value)}
            assert shown == set(chosen) ^ {"b", "d"}


@pytest.mark.parametrize(("key", "hints"), [("e", HINTS), ("", HINTS), ("a", {"a": "Yes.", "bc": "No."})])
def test_a_bad_key_is_the_authors_error(key, hints):
    with pytest.raises(ValueError, match="must be among them"):
        assert_choices("a", key, hints)
