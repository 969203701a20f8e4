from collections import Counter, OrderedDict, deque, namedtuple
from contextlib import suppress
from datetime import date
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from msgspec import msgpack

from autograder.wire import requests
from autograder.wire.decode import decode
from autograder.wire.encode import encode
from autograder.wire.frames import Garbled, frame, take_frame

scalars = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.integers(-(2**300), 2**300),
    st.floats(),
    st.text(st.characters()),
    st.binary(),
    st.fractions(),
    st.complex_numbers(),
)
keys = st.integers() | st.text() | st.tuples(st.integers(), st.text())
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(keys, inner),
    max_leaves=12,
)


def across(value):
    return decode(encode(value, lambda _: "token"), lambda token: [token])


@given(values)
def test_plain_values_survive(value):
    assert repr(across(value)) == repr(value)


@given(st.sets(keys) | st.frozensets(keys))
def test_sets_survive(value):
    assert (across(value), type(across(value))) == (value, type(value))


@given(arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(min_side=0)))
def test_arrays_survive(array):
    back = across(array.T)
    assert (back.dtype, back.shape, back.tobytes()) == (array.dtype, array.T.shape, array.T.tobytes())
    assert back.flags.writeable


@given(arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(min_dims=0, min_side=0)), st.booleans())
def test_an_argument_arrives_as_an_array_of_its_own(array, transposed):
    sent = array.T if transposed else array
    first, second = requests.loads(requests.dumps([sent, sent], repr), repr)
    assert first is second
    assert (first.dtype.name, first.shape) == (sent.dtype.name, sent.shape)
    np.testing.assert_array_equal(first, sent)
    assert first.flags.writeable
    assert first.base is None


@pytest.mark.parametrize(
    "array",
    [
        np.array([(1, 2.0, "é", b"x")], [("a", ">i4"), ("b", "f8"), ("c", "U10"), ("d", "S3")]),
        np.zeros((2, 3), [("at", [("x", "f4"), ("day", "M8[D]")]), ("row", "i2", (2,)), ("any", "O")]),
        np.zeros(0, [("a", "i8"), ("b", "U4")]),
        pd.DataFrame({"a": [1], "b": ["x"]}).to_records(),
        np.array([b"ab", b""]),
    ],
)
def test_structured_arrays_and_bytes_survive(array):
    assert (repr(across(array)), across(array).dtype) == (repr(array), array.dtype)


@pytest.mark.parametrize(
    "parts",
    [
        [False, (10**9,), ("a",), [np.ones(1)], [0]],
        [False, (10**9,), (), [], []],
        [False, (9,), ("a",), [np.array(["x"] * 9)], [10**8]],
    ],
    ids=["more rows than sent", "no fields", "wide text"],
)
def test_a_structured_array_larger_than_its_parts_is_refused(parts):
    tags, atoms = msgpack.decode(encode(parts, repr))
    with pytest.raises(Garbled):
        decode(msgpack.encode((b"V" + tags[1:], atoms)), repr)


@pytest.mark.parametrize(
    ("value", "plain"),
    [
        (np.ma.array([1, 2]), np.array([1, 2])),
        (np.ma.array([1, 2], mask=[0, 1]), np.array([1, np.nan])),
        (np.ma.array([True, True], mask=[0, 1]), np.array([True, np.nan], object)),
        (np.ma.array([0, 0], "M8[D]", mask=[0, 1]), np.array([0, "NaT"], "M8[D]")),
        (np.ma.array([(1, 2)], "i8,i8", mask=[(0, 1)]), np.array([(1, np.nan)], "i8,f8")),
        (np.ma.masked, np.nan),
    ],
)
def test_what_is_masked_arrives_as_missing(value, plain):
    assert repr(across(value)) == repr(plain)


def test_pandas_values_survive():
    table = pd.DataFrame({"a": [1, 2], "b": ["x", "y"], 3: [0.5, np.nan]}, index=["r", "s"])
    pd.testing.assert_frame_equal(across(table), table)
    counts = table.groupby(["a", "b"]).size()
    pd.testing.assert_series_equal(across(counts), counts)
    assert across(table["b"].unique()).tolist() == ["x", "y"]


@pytest.mark.parametrize(
    ("value", "plain"),
    [
        ((n for n in (1, 2)), [1, 2]),
        (map(str, [1]), ["1"]),
        ({"a": 1}.keys(), ["a"]),
        (deque([1]), [1]),
        (Counter("aa"), Counter(a=2)),
        (OrderedDict(a=np.int64(1)), OrderedDict(a=1)),
        (namedtuple("Pair", "a b")(1, 2), namedtuple("Pair", "a b")(1, 2)),
        (np.str_("é"), "é"),
        (np.bool_(True), True),
        ([np.array(3), np.array("a"), np.array(2**70)], [3, "a", 2**70]),
        (np.longdouble(2) ** 70, Fraction(2**70)),
        (Decimal("0.25"), Fraction(1, 4)),
        (range(1, 9, 2), range(1, 9, 2)),
        (date(2027, 1, 2), date(2027, 1, 2)),
        (len, ["token"]),
    ],
)
def test_other_types_arrive_as_plain_data(value, plain):
    assert repr(across(value)) == repr(plain)


atoms = st.integers(-1, 4) | st.sampled_from(["<f8", "O", None, True, 0.5, msgpack.Ext(0, b"\0" * 8)])
shaped = st.tuples(st.text("abuilt*dsfonNrcqDSFI", max_size=9).map(str.encode), st.lists(atoms, max_size=9))


@st.composite
def damaged(draw):
    payload = bytearray(encode(draw(values), repr))
    payload[draw(st.integers(0, len(payload) - 1))] = draw(st.integers(0, 255))
    return bytes(payload)


@settings(max_examples=600)
@given(st.binary() | shaped.map(msgpack.encode) | damaged())
def test_any_bytes_give_plain_data_or_a_refusal(payload):
    with suppress(Garbled):
        assert encode(decode(payload, repr), pytest.fail)


@pytest.mark.parametrize(
    "payload",
    [
        msgpack.encode((b"l" * 5000 + b"a", [1] * 5001)),
        msgpack.encode((b"l", [2**40])),
        msgpack.encode((b"r*", [3, 0, 2**60, 1])),
        msgpack.encode((b"nat*b", [3, "<f8", 2, 2**40, 0, msgpack.Ext(0, b"")])),
        msgpack.encode((b"nat*b", [3, "|O8", 1, 1, msgpack.Ext(0, b"\1" * 8)])),
        b"\x92\xc4\x01l\xdd\x7f\xff\xff\xff",
        b"s".join(encode([n * (2**61 - 1) for n in range(2000)], repr).split(b"l", 1)),
    ],
    ids=["deep", "long", "range", "empty array", "pointers", "long atoms", "colliding keys"],
)
def test_small_payloads_that_would_cost_much_are_refused(payload):
    with pytest.raises(Garbled):
        decode(payload, repr)


@given(st.lists(st.binary()), st.integers(1, 9))
def test_frames_survive_any_chunking(payloads, step):
    stream, buffer, taken = b"".join(map(frame, payloads)), bytearray(), []
    for start in range(0, len(stream), step):
        buffer += stream[start : start + step]
        while (payload := take_frame(buffer)) is not None:
            taken.append(payload)
    assert (taken, buffer) == (payloads, b"")
