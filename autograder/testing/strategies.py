"""Hypothesis strategies for the usual inputs of machine-learning homework.

Hypothesis is slow to draw a long array item by item, so these draw a size, a style and a seed, and NumPy
builds the rest. Half the inputs are short, and a failure shrinks to few items and small whole numbers.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]

_SHORT = 5
_BOTH = (np.float64, np.int64)
_WORDS = ("ant", "Bee", "bee", "cat nap", "dog ", "émeu", "42")
_STYLES = ("small", "spread", "repeats", "huge", "near ties", "tiny", "all sizes", "constant")


def seeds() -> st.SearchStrategy[int]:
    """Seeds that every generator accepts. 0, which `if seed:` mistakes for no seed, comes up often."""
    return st.sampled_from([0, 2**32 - 1]) | st.integers(0, 2**32 - 1)


def generators() -> st.SearchStrategy[np.random.Generator]:
    """Seeded NumPy generators, for building big inputs cheaply inside a `@st.composite` strategy."""
    return st.integers(0, 2**32 - 1).map(np.random.default_rng)


def vectors(
    *, min_size: int = 1, max_size: int = 200, dtypes: Sequence[DTypeLike] = _BOTH, bound: float = 1e6
) -> st.SearchStrategy[Array]:
    """1-D arrays of values within `bound` of 0: small, huge, tiny, repeated, nearly tied or constant."""
    return _sizes(min_size, max_size).flatmap(lambda size: _vector(size, dtypes, bound))


@st.composite
def paired_arrays(
    draw: st.DrawFn,
    *,
    min_size: int = 1,
    max_size: int = 200,
    dtypes: Sequence[DTypeLike] = _BOTH,
    bound: float = 1e6,
) -> tuple[Array, Array]:
    """`(y_true, y_pred)`: two `vectors` of one length, each with a dtype of its own.

    The second is unrelated to the first, or equal in some places or all, or off by a hair.
    """
    size = draw(_sizes(min_size, max_size))
    first = draw(_vector(size, dtypes, bound))
    relation = draw(st.sampled_from(["unrelated", "partly equal", "unrelated", "close", "equal"]))
    if relation == "equal":
        return first, first.copy()
    if relation == "close":
        step = draw(st.sampled_from([1e-3, 1e-5])) if first.dtype.kind == "f" else 1
        moved = first + step * draw(generators()).integers(-1, 2, size)
        return first, np.clip(moved, -bound, bound).astype(first.dtype)
    second = draw(_vector(size, dtypes, bound))
    if relation == "partly equal":
        second = np.where(draw(generators()).random(size) < 0.5, first, second).astype(second.dtype)
    return first, second


@st.composite
def labelled_scores(
    draw: st.DrawFn, *, max_size: int = 200, dtypes: Sequence[DTypeLike] = _BOTH, bound: float = 1e6
) -> tuple[Array, Array]:
    """`(y_true, scores)`: labels 0 and 1, both present and often unbalanced, and one of `vectors`."""
    size = draw(_sizes(2, max_size))
    positives = draw(st.integers(1, size - 1))
    labels = draw(generators()).permutation(size) < positives
    return labels.astype(draw(st.sampled_from(dtypes))), draw(_vector(size, dtypes, bound))


@st.composite
def datasets(
    draw: st.DrawFn, *, min_rows: int = 1, max_rows: int = 200, max_columns: int = 4, bound: float = 1e6
) -> tuple[Array, Array]:
    """`(X, y)`: float arrays of shapes (n, p) and (n,), each column one of `vectors`. Rows may repeat."""
    size = draw(_sizes(min_rows, max_rows))
    column = _vector(size, (np.float64,), bound)
    return np.column_stack(draw(st.lists(column, min_size=1, max_size=max_columns))), draw(column)


@st.composite
def labelled_tables(
    draw: st.DrawFn,
    *,
    min_rows: int = 1,
    max_rows: int = 40,
    attributes: Sequence[str] = ("shape", "colour", "size", "age", "taste"),
    values: Sequence[str] = ("low", "high", "mid", "none"),
    classes: Sequence[str] = ("cat", "ant", "emu", "bee", "dog"),
) -> tuple[list[dict[str, str]], list[str]]:
    """`(rows, labels)`: dicts from the first few `attributes` to `values`, and one of `classes` for each.

    Attributes share values, and some are constant or copies of another, so that gains tie. Labels are
    random, so that equal rows may disagree, or a function of several attributes (as in XOR).
    """
    size = draw(_sizes(min_rows, max_rows))
    width = draw(st.integers(1, len(attributes)))
    kinds = draw(st.integers(min(2, len(classes)), len(classes)))
    noise = draw(st.sampled_from([1.0, 0.0, 0.2]))
    rng = draw(generators())
    table = rng.integers(0, rng.integers(1, len(values) + 1, width), (size, width))
    if rng.random() < 0.3:
        table[:, rng.integers(width)] = table[:, rng.integers(width)]
    rule = table @ rng.integers(0, 2, width) % kinds
    targets = np.where(rng.random(size) < noise, rng.integers(0, kinds, size), rule)
    rows = [{attributes[column]: values[cell] for column, cell in enumerate(row)} for row in table]
    return rows, [classes[target] for target in targets]


@st.composite
def classification_data(
    draw: st.DrawFn,
    *,
    min_rows: int = 2,
    max_rows: int = 200,
    max_columns: int = 4,
    classes: Sequence[Any] = (0, 1),
    separable: bool = False,
) -> tuple[Array, Array]:
    """`(X, y)`: a cloud of points for each of `classes`. All occur, often unevenly, in shuffled order.

    Clouds lie apart or overlap, and columns differ in scale. With `separable`, a hyperplane divides any two.

        @given(classification_data(classes=("cat", "dog", "emu")))
    """
    size = draw(_sizes(max(min_rows, len(classes)), max_rows))
    width = draw(st.integers(1, max_columns))
    gap = 3.0 if separable else draw(st.sampled_from([3.0, 1.0, 0.0]))
    scaled = draw(st.booleans())
    rng = draw(generators())
    shares = rng.dirichlet(np.ones(len(classes)))
    kinds = rng.permutation([*range(len(classes)), *rng.choice(len(classes), size - len(classes), p=shares)])
    # The centres are `gap` apart in every column, and no point is more than 1 from its own.
    centres = gap * np.column_stack([rng.permutation(len(classes)) for _ in range(width)])
    points = np.round(centres[kinds] - centres.mean() + rng.uniform(-1, 1, (size, width)), 3)
    return points * (10.0 ** rng.integers(-1, 3, width) if scaled else 1), np.array(classes)[kinds]


@st.composite
def frames(
    draw: st.DrawFn,
    columns: Mapping[Any, Any],
    *,
    min_rows: int = 1,
    max_rows: int = 60,
    missing: Collection[Any] = (),
    bound: float = 1e3,
) -> Any:
    """DataFrames. Each column is `float`, `int`, `bool`, `str`, `"date"`, a list of its values or a category.

    Those in `missing` often have gaps. The index is the default one, shuffled, or has holes as after a
    filter, which shows up code that confuses labels with positions.

        @given(frames({"city": ["Oslo", "Lima"], "rent": float}, missing=["rent"]))
    """
    import pandas as pd

    if unknown := [name for name in missing if name not in columns]:
        raise InvalidArgument(f"missing names {unknown[0]!r}, which is not one of the columns")
    size = draw(_sizes(min_rows, max_rows))
    frame = pd.DataFrame({name: draw(_column(kind, size, bound)) for name, kind in columns.items()})
    rng = draw(generators())
    for name in missing:
        frame[name] = frame[name].mask(rng.random(size) < draw(st.sampled_from([0.0, 0.2, 0.6])))
    labels = draw(st.sampled_from(["default", "holes", "shuffled"]))
    if labels != "default":
        frame.index = pd.Index(
            rng.permutation(size) if labels == "shuffled" else rng.integers(1, 4, size).cumsum()
        )
    return frame


@st.composite
def _column(draw: st.DrawFn, kind: Any, size: int, bound: float) -> Any:
    import pandas as pd

    if kind is float or kind is int:
        return draw(_vector(size, (np.float64 if kind is float else np.int64,), bound))
    rng = draw(generators())
    if isinstance(kind, pd.CategoricalDtype):
        return pd.Categorical.from_codes(rng.integers(0, len(kind.categories), size), dtype=kind)
    if kind == "date":
        return np.datetime64("2023-12-01") + rng.integers(0, draw(st.sampled_from([3, 100, 1000])), size)
    values = (False, True) if kind is bool else _WORDS if kind is str else kind
    if not isinstance(values, list | tuple | range) or not values:
        raise InvalidArgument(
            f"a column is float, int, bool, str, 'date', a list or a category, not {kind!r}"
        )
    used = rng.permutation(len(values))[: draw(st.integers(1, len(values)))]
    return pd.Series(list(values)).take(rng.choice(used, size)).array


def _sizes(smallest: int, largest: int) -> st.SearchStrategy[int]:
    if not 0 <= smallest <= largest:
        raise InvalidArgument(f"no size is at least {smallest} and at most {largest}")
    return st.integers(smallest, min(largest, max(smallest, _SHORT))) | st.integers(smallest, largest)


@st.composite
def _vector(draw: st.DrawFn, size: int, dtypes: Sequence[DTypeLike], bound: float) -> Array:
    dtype = draw(st.sampled_from(dtypes))
    style = draw(st.sampled_from(_STYLES))
    numbers = _styled(style, size, bound, draw(generators()), whole=np.dtype(dtype).kind != "f")
    return np.array(np.clip(numbers, -bound, bound), dtype=dtype)


def _styled(style: str, size: int, bound: float, rng: np.random.Generator, *, whole: bool) -> ArrayLike:
    signed = rng.uniform(-1, 1, size)
    match style:
        case "small":
            return rng.integers(-5, 6, size)
        case "spread":
            return np.round(signed * min(bound, 100), 2)
        case "repeats":
            return rng.choice(np.round(rng.uniform(-1, 1, 3) * min(bound, 10), 1), size)
        case "huge":
            return np.sign(signed) * bound * np.minimum(1, rng.uniform(0.5, 1.1, size))
        case "near ties":
            # These floats differ in float64, but not in float32, nor after rounding, nor to `isclose`.
            centre = float(rng.choice([0.5, -0.5, bound / 2]))
            return centre + rng.integers(-2, 3, size) * (1 if whole else abs(centre) * 1e-12)
        case "tiny":
            return rng.integers(-1, 2, size) if whole else signed * 10.0 ** rng.integers(-9, -2)
        case "all sizes":
            return signed * bound * 10.0 ** rng.integers(-9, 1, size)
        case _:
            return np.full(size, rng.integers(-2, 3))
