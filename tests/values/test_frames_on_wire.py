"""Frames, sparse arrays and tensors cross both ways as they were, and no bytes make the decoder misbehave."""

import warnings
from contextlib import suppress
from datetime import date, datetime, time, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec import msgpack
from scipy import sparse

from autograder import generators
from autograder.wire import requests
from autograder.wire.changes import arrays_in, changes_to_copy, copy_back, snapshot
from autograder.wire.decode import decode
from autograder.wire.encode import Unsendable, encode
from autograder.wire.frames import Garbled

SEEDED = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))


def to_judge(value):
    return decode(encode(value, lambda kept: pytest.fail(f"{kept!r} stayed behind")), repr)


def to_runner(value):
    return requests.loads(requests.dumps(value, lambda kept: pytest.fail(f"{kept!r} stayed behind")), repr)


def with_gaps(values, rng):
    return pd.Series(values).mask(rng.random(len(values)) < 0.3).array


def words(n, rng):
    return rng.choice(np.array(["a", "", "é\n", "b c", "7"], dtype=object), n)


def dates(n, rng):
    return pd.DatetimeIndex(rng.integers(0, 10**9, n).astype("M8[s]").astype(rng.choice(["M8[s]", "M8[ns]"])))


COLUMNS = [
    lambda n, rng: rng.choice([0.5, np.nan, -np.inf, 1e300], n),
    lambda n, rng: rng.integers(0, 99, n).astype(rng.choice(["i1", "i8", "u8", "f4", "?", "c16"])),
    lambda n, rng: with_gaps(pd.array(rng.integers(0, 2, n), rng.choice(["Int64", "UInt8", "Float32"])), rng),
    lambda n, rng: with_gaps(pd.array(rng.random(n) < 0.5, "boolean"), rng),
    words,
    lambda n, rng: with_gaps(words(n, rng), rng),
    lambda n, rng: with_gaps(pd.array(words(n, rng), "string"), rng),
    lambda n, rng: pd.Index(words(n, rng) + "\0", dtype=object),
    lambda n, rng: pd.Index(np.fromiter([1, "a", None, (1, 2), 2**70] * n, object, n), tupleize_cols=False),
    lambda n, rng: pd.Index(list(dates(n, rng)), dtype=object),
    lambda n, rng: pd.Categorical.from_codes(
        rng.integers(-1, 2, n), ["z", "a", "unused"], rng.random() < 0.5
    ),
    lambda n, rng: pd.cut(rng.random(n), [0.1, 0.5, 1]),
    lambda n, rng: with_gaps(dates(n, rng), rng),
    lambda n, rng: (
        dates(n, rng).tz_localize("UTC").tz_convert(str(rng.choice(["Europe/Oslo", "UTC", "+05:30"])))
    ),
    lambda n, rng: pd.date_range("2024-01-31", periods=n, freq=str(rng.choice(["D", "ME", "2h", "W-MON"]))),
    lambda n, rng: dates(n, rng) - pd.Timestamp("2001-01-01"),
    lambda n, rng: dates(n, rng).to_period(str(rng.choice(["M", "Q"]))),
    lambda n, rng: pd.IntervalIndex.from_breaks(np.arange(n + 1), closed="left"),
]
makers = st.sampled_from(COLUMNS)
names = st.sampled_from([None, "name", 3, ("a", 1)])


@st.composite
def indexes(draw, size):
    rng = draw(generators())
    match draw(st.sampled_from(["range", "plain", "plain", "multi"])):
        case "range":
            return pd.RangeIndex(5, 5 + 2 * size, 2, name=draw(names))
        case "plain":
            return pd.Index(draw(makers)(size, rng)).set_names([draw(names)])
    return pd.MultiIndex.from_arrays([words(size, rng), draw(makers)(size, rng)], names=["k", None])


@st.composite
def tables(draw):
    size, rng = draw(st.sampled_from([3, 0, 1, 30])), draw(generators())
    frame = pd.DataFrame(dict(enumerate(make(size, rng) for make in draw(st.lists(makers, max_size=4)))))
    frame = frame.reindex(range(size)).set_axis(draw(indexes(size)))
    return frame.set_axis(draw(indexes(frame.shape[1])), axis="columns")


@pytest.mark.parametrize("send", [to_judge, to_runner])
@settings(SEEDED, max_examples=100)
@given(tables())
def test_frames_series_and_indexes_survive(send, frame):
    pd.testing.assert_frame_equal(send(frame), frame, check_exact=True, check_index_type=True)
    pd.testing.assert_index_equal(send(frame.columns), frame.columns, exact=True)
    for place in range(min(1, frame.shape[1])):
        column = frame.iloc[:, place].rename(("a", 1))
        pd.testing.assert_series_equal(send(column), column, check_exact=True)


SCALARS = [
    pd.Timestamp("2024-03-01 12:00:00.000000001"),
    pd.Timestamp("2024-10-27 00:30", tz="UTC").tz_convert("Europe/Oslo"),
    pd.Timedelta(90, "s"),
    pd.Period("2024Q2"),
    pd.Interval(0, 1.5),
    pd.NA,
    pd.NaT,
    pd.Int64Dtype(),
    pd.CategoricalDtype(["b", "a"], ordered=True),
    pd.arrays.SparseArray([0, 0, 2]),
    np.dtype("f4"),
    np.datetime64("2024-01-02"),
    timedelta(1, 2, 3),
    time(1, 2),
]


@pytest.mark.parametrize("send", [to_judge, to_runner])
@pytest.mark.parametrize("value", SCALARS, ids=lambda value: type(value).__name__)
def test_single_values_survive(send, value):
    assert (type(send(value)), repr(send(value))) == (type(value), repr(value))


@pytest.mark.parametrize("send", [to_judge, to_runner])
@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array, sparse.dok_array])
def test_sparse_arrays_survive(send, kind):
    back = send(kind(np.array([[0, 2], [0, 0], [3, 0]], "i2")))
    assert (type(back), back.dtype, back.toarray().tolist()) == (kind, "i2", [[0, 2], [0, 0], [3, 0]])


@pytest.mark.parametrize("send", [to_judge, to_runner])
def test_tensors_survive(send):
    torch = pytest.importorskip("torch")
    for dtype in (torch.float32, torch.bfloat16, torch.int64, torch.bool, torch.complex64):
        for tensor in (torch.arange(6).reshape(2, 3).T.to(dtype), torch.tensor(1).to(dtype)):
            torch.testing.assert_close(send(tensor), tensor, rtol=0, atol=0)
    assert send(torch.zeros(0, 3)).shape == (0, 3)
    assert send([torch.int8, torch.ones(2).shape]) == [torch.int8, (2,)]
    assert requests.dumps(torch.full((9, 999), 1.0)[:, 0], repr).count(np.float32(1).tobytes()) == 9


@pytest.mark.parametrize("send", [to_judge, to_runner])
def test_long_columns_survive(send):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({place: make(9000, rng) for place, make in enumerate(COLUMNS[:8])})
    pd.testing.assert_frame_equal(send(frame), frame, check_exact=True)
    for block in (rng.random((9000, 2)), rng.random((2, 9000)).T, rng.random((9000, 4))[:, ::2]):
        block.flags.writeable = False
        assert (send(block) == block).all() and send(block).flags.writeable


def test_two_thousand_lists_of_two_thousand_come_back():
    rows = [[0.5] * 2000] * 1990 + [list(np.full(2000, 0.5))] * 10
    assert to_judge(rows) == rows


def test_a_huge_view_is_refused_before_it_is_copied():
    with pytest.raises(Unsendable, match="larger than"):
        to_judge(np.broadcast_to(0.0, (10**6, 10**6)))


def test_changes_reach_the_very_objects_that_were_passed():
    weights, frame = np.zeros(2), pd.DataFrame({"a": [1.0]})
    old = weights.copy()
    original = ({"w": weights, "old": old}, frame), {}
    before, after = snapshot(original), to_runner(original)
    arrays = list(arrays_in(after))
    after[0][0]["w"] += 1
    after[0][0]["old"] = np.ones(2)
    after[0][1].loc[1] = 2.0
    after[0][1]["b"] = "x"
    copy_back(original, changes_to_copy(before, after, arrays))
    assert original[0][0]["w"] is weights
    assert (weights.tolist(), old.tolist(), original[0][0]["old"].tolist()) == ([1, 1], [0, 0], [1, 1])
    assert frame.to_dict("list") == {"a": [1.0, 2.0], "b": ["x", "x"]}


def sample_payloads():
    rng = np.random.default_rng(0)
    values = [pd.Series(make(3, rng), pd.Index(make(3, rng))) for make in COLUMNS]
    values += [pd.DataFrame({"a": [1], "b": ["x"]}).set_index(["a", "b"], drop=False), pd.DataFrame([[1.0]])]
    values += [*SCALARS, sparse.eye(3, format="csr"), sparse.eye(2, format="lil"), words(30, rng)]
    values.append(pd.Series(words(1000, rng), dtype=object))
    return [msgpack.decode(encode(value, repr)) for value in values]


def test_damaged_values_give_a_sound_value_or_a_refusal():
    rng, payloads = np.random.default_rng(0), sample_payloads()
    odd = [-1, 0, 2, 2**40, 2**62, None, True, "", "<i8", "<M8[ns]", "|b1", "dateutil//etc/passwd", "0D"]
    odd += [atom for _, atoms in payloads for atom in atoms]
    accepted = 0
    for _ in range(4000):
        tags, atoms = payloads[rng.integers(len(payloads))]
        atoms, place = list(atoms), rng.integers(len(atoms))
        if isinstance(atoms[place], msgpack.Ext) and rng.random() < 0.5:
            atoms[place] = msgpack.Ext(0, rng.bytes(len(atoms[place].data)))
        else:
            atoms[place] = odd[rng.integers(len(odd))]
        with suppress(Garbled), warnings.catch_warnings(action="ignore"):
            value = decode(msgpack.encode((tags, atoms)), repr)
            accepted += 1
            with suppress(ValueError, OverflowError, NotImplementedError):  # a date beyond the year 9999
                encode(value, repr)
    assert 100 < accepted < 3000


@pytest.mark.parametrize(
    ("value", "old", "new"),
    [
        (pd.DataFrame(index=range(77)), 77, 2**60),
        (sparse.csr_array((77, 1)), 77, 2**40),
        (sparse.csr_array(([1.0], ([76], [0])), (77, 1)), 77, 5),
        (pd.Timestamp(0, tz="Europe/Oslo"), "Europe/Oslo", "dateutil/Europe/Oslo"),
    ],
    ids=["endless index", "endless rows", "entry outside", "file name"],
)
def test_small_lies_that_would_cost_much_are_refused(value, old, new):
    tags, atoms = msgpack.decode(encode(value, repr))
    assert old in atoms
    with pytest.raises(Garbled):
        decode(msgpack.encode((tags, [new if atom == old else atom for atom in atoms])), repr)


@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        (2**60 + 1, "int64"),
        (1.5, "float32"),
        (True, "bool"),
        ("é", "large_string"),
        (date(2020, 1, 2), "date32"),
        (datetime(2020, 1, 2, 3), "timestamp[us]"),
        (timedelta(days=2), "duration[s]"),
    ],
)
def test_a_pyarrow_column_keeps_its_type(value, dtype):
    kind = pd.ArrowDtype(pytest.importorskip("pyarrow").type_for_alias(dtype))
    frame = pd.DataFrame({"a": pd.array([value, None], kind)})
    pd.testing.assert_frame_equal(to_judge(to_runner(frame)), frame, check_exact=True)
