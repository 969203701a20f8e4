from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest

from autograder import any_order, as_array, as_dict, as_integer, as_list, as_number, same
from autograder.course import load_assignment
from autograder.errors import AssignmentError

SAME = [
    (512.0, 512),
    (np.array(0.5), 0.5),
    (1_000_000.9, 1e6),
    (9e-9, 0.0),
    (2**1024, 2**1024),
    (np.bool_(True), True),
    (np.str_("a"), "a"),
    ((1, 2), [1, 2]),
    (range(2), np.arange(2)),
    (pd.Series([1.0, 2.0]), (1, 2)),
    ([[1, 2], (3, 4)], np.array([[1.0, 2.0], [3.0, 4.0]])),
    (MappingProxyType({"a": np.float32(0.1)}), {"a": 0.1}),
    ({(2, 0), ()}, any_order([any_order([]), any_order([0, 2])])),
    (np.array([np.inf, np.nan]), np.array([np.inf, np.nan])),
]
DIFFERENT = [
    (True, 1),
    (True, 1.0),
    (1, True),
    ("1", 1),
    (0, None),
    (None, 0),
    (2**64 + 1, 2**64),
    (np.float64(2**53), 2**53 + 1),
    (float("inf"), 2**1024),
    (2**1024, 1.0),
    (1_000_001.1, 1e6),
    (float("nan"), 0.0),
    (np.array([0.5]), 0.5),
    (np.array([True]), np.array([1])),
    (np.zeros((2, 1)), np.zeros(2)),
    ({1, 2}, [1, 2]),
    ("ab", ["a", "b"]),
    ({"a": 1, "b": 0}, {"a": 1}),
    ([1, 1, 2], any_order([1, 2, 2])),
    ([1, 1], any_order([1])),
]


@pytest.mark.parametrize(("actual", "expected"), SAME)
def test_same_value_in_another_type(actual, expected):
    assert same(actual, expected) is True


@pytest.mark.parametrize(("actual", "expected"), DIFFERENT)
def test_other_value(actual, expected):
    assert same(actual, expected) is False


def test_conversions():
    assert (as_number(np.int8(2)), as_integer(2.0), as_list({1}, ordered=False)) == (2.0, 2, [1])
    assert as_dict(pd.Series({"a": 1})) == {"a": 1}
    assert as_array([(1, 2)], (None, 2)).tolist() == [[1.0, 2.0]]


@pytest.mark.parametrize(
    ("convert", "value"),
    [
        (as_number, True),
        (as_number, float("nan")),
        (as_integer, 2.5),
        (as_integer, float("inf")),
        (as_list, "ab"),
        (as_list, {1}),
        (as_dict, [("a", 1)]),
        (as_array, ["1"]),
        (as_array, [[1], [1, 2]]),
    ],
)
def test_conversions_fail_the_test(convert, value):
    with pytest.raises(AssertionError):
        convert(value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('title = "T"\n[limits]\n\ncall_secs = 1', r"toml:4: .*Did you mean `limits.call_seconds`"),
        ('title = "T"\nmemory_mb = 1', r"toml:2: .*Did you mean `limits.memory_mb`"),
        ('title = "T"\n[limits]\nmemory_mb = -1', r"toml:3: `limits.memory_mb`"),
        ('title = "T"\n[packages]\nallowed = ["scikit-learn"]', r"toml:2: .*import name"),
        ('title = "T"\n[limits', "toml.*(line 2|end of document)"),
        ("", "title"),
    ],
)
def test_config_errors_name_the_line_and_the_way_out(tmp_path, text, message):
    (tmp_path / "assignment.toml").write_text(text, encoding="utf-8-sig")
    with pytest.raises(AssignmentError, match=message):
        load_assignment(tmp_path)
