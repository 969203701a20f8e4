import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from autograder import assert_same, in_order, same
from autograder.judge.python_text import show

TABLE = pd.DataFrame({"rent": [1.5, np.nan, 3.0], "size": ["s", None, "l"]}, index=["Oslo", "Lima", "Rome"])
NUMBERED = TABLE.reset_index(drop=True)
COUNTS = pd.Series([5, 3], index=pd.Index([0, 1], name="label"))
PAIRS = pd.Series([1, 2], index=pd.MultiIndex.from_tuples([("a", 1), ("b", np.nan)]))

SAME = {
    "columns in another order": (TABLE[["size", "rent"]], TABLE),
    "rows in another order": (TABLE[::-1], TABLE),
    "other dtypes": (TABLE.astype({"rent": "Float32", "size": "category"}), TABLE),
    "a default index goes by position": (NUMBERED.set_axis([7, 2, 4]), NUMBERED),
    "groups that happen to be 0 and 1": (COUNTS[::-1], COUNTS),
    "several levels": (PAIRS[::-1], PAIRS),
    "repeated labels": (pd.Series([3, 1, 2], list("baa")), pd.Series([1, 2, 3], list("aab"))),
    "rounded labels": (pd.Series([1], [0.1 * 3]), pd.Series([1], [0.3])),
    "a dict for a Series": ({1: 3, 0: 5}, COUNTS),
    "a list for a Series without labels": ([1.0, 2.0], pd.Series([1, 2])),
    "dates": (pd.Series(pd.to_datetime(["2024-01-02", None])), np.array(["2024-01-02", "NaT"], "M8[ns]")),
    "in order": (TABLE, in_order(TABLE)),
    "sparse formats": (sparse.eye(3, format="csc") * (1 + 1e-9), sparse.eye(3, format="coo")),
    "dense for sparse": (np.eye(2), sparse.eye(2)),
}
DIFFERENT = {
    "Row 'Oslo', column 'rent' has 3.0 where 1.5": (TABLE.set_axis(["Rome", "Lima", "Oslo"]), TABLE),
    "Row 'Oslo', column 'rent' has 's'": (TABLE.set_axis(["size", "rent"], axis=1), TABLE),
    "Row 0 has 3 where 5": (COUNTS.set_axis([1, 0]), COUNTS),
    "Row 0, column 'rent'": (NUMBERED[::-1], NUMBERED),
    "Row 'Lima', column 'rent' has 0.0 where nan": (TABLE.fillna({"rent": 0}), TABLE),
    "The column 'size' is missing": (TABLE[["rent"]], TABLE),
    "an extra column, 'x'": (TABLE.assign(x=1), TABLE),
    "The row 'Oslo' is missing": (NUMBERED, TABLE),
    "It has 2 rows where 3": (NUMBERED[:2], NUMBERED),
    "rows are out of order": (TABLE[::-1], in_order(TABLE)),
    "columns are out of order": (TABLE[["size", "rent"]], in_order(TABLE)),
    "keys are out of order": (COUNTS[::-1], in_order({0: 5, 1: 3})),
    "should be a DataFrame": (TABLE.to_numpy(), TABLE),
    "should be a Series": ([5, 3], COUNTS),
    "Row 'Oslo' has 3.0": ((1, TABLE.rent.set_axis(["Rome", "Lima", "Oslo"])), (1, TABLE.rent)),
    r"Item \[0, 0\] is 0.0 where 1.0": (np.zeros((4, 4)), np.eye(4)),
    "Row 0, column 1 has 1.0": (sparse.eye(10**5) + sparse.eye(10**5, k=1), sparse.eye(10**5)),
}


@pytest.mark.parametrize("case", SAME)
def test_same_by_label(case):
    assert same(*SAME[case]) is True


@pytest.mark.parametrize("message", DIFFERENT)
def test_a_failure_says_where(message):
    with pytest.raises(AssertionError, match=message):
        assert_same(*DIFFERENT[message])


@pytest.mark.parametrize("value", [TABLE, PAIRS, TABLE.astype({"size": "category"}), COUNTS.astype("Int8")])
def test_what_is_shown_can_be_pasted(value):
    assert same(eval(show(value)), in_order(value))


def test_tensors_compare_as_arrays():
    torch = pytest.importorskip("torch")
    doubled = torch.tensor([1.0, 2.0], requires_grad=True) * 2
    assert same(doubled, [2.0, 4.0]) and same([2, 4], doubled) and same(doubled.sum(), 6.0)
    assert not same(doubled, [2.0, 5.0]) and not same(doubled[None], doubled)
    assert show(doubled) == "torch.tensor([2.0, 4.0], requires_grad=True)"
