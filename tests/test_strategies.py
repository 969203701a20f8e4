"""Each strategy keeps to its bounds, reaches the cases that it promises, and shrinks to something small."""

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, find, given, settings
from hypothesis.errors import InvalidArgument

from autograder import (
    classification_data,
    datasets,
    frames,
    labelled_scores,
    labelled_tables,
    paired_arrays,
    seeds,
    vectors,
)

SEEDED = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))


def sample(strategy, count=200):
    drawn = []

    @settings(SEEDED, max_examples=count, phases=[Phase.generate])
    @given(strategy)
    def keep(value):
        drawn.append(value)

    keep()
    return drawn


def test_vectors_keep_to_their_sizes_dtypes_and_bound():
    drawn = sample(vectors(min_size=0, max_size=9, dtypes=[np.int64], bound=2.5))
    assert {len(vector) for vector in drawn} == set(range(10))
    assert {vector.dtype for vector in drawn} == {np.dtype(np.int64)}
    assert set(np.concatenate(drawn)) == {-2, -1, 0, 1, 2}


def test_paired_arrays_reach_every_dtype_magnitude_and_relation():
    drawn = sample(paired_arrays(), 300)
    assert all(a.shape == b.shape and 1 <= len(a) <= 200 and not np.shares_memory(a, b) for a, b in drawn)
    assert {a.dtype.kind + b.dtype.kind for a, b in drawn} == {"ff", "fi", "if", "ii"}
    values = np.concatenate([array for pair in drawn for array in pair])
    assert (values.min(), values.max()) == (-1e6, 1e6)
    gaps = [np.abs(a - b) for a, b in drawn if len(a) > 5]
    assert any(gap.max() == 0 for gap in gaps)
    assert any(0 < gap.max() < 0.01 for gap in gaps)
    assert any(gap.min() == 0 and gap.max() > 10 for gap in gaps)


def test_labelled_scores_hold_both_classes_ties_and_near_ties():
    drawn = sample(labelled_scores())
    assert all(set(labels) == {0, 1} and labels.shape == scores.shape for labels, scores in drawn)
    assert any(set(scores[labels == 0]) & set(scores[labels == 1]) for labels, scores in drawn)
    assert any(len(set(scores.astype(np.float32))) < len(set(scores)) for _, scores in drawn)


def test_datasets_are_float_tables_whose_rows_may_repeat():
    drawn = sample(datasets(min_rows=8, max_rows=30, max_columns=2), 100)
    assert all(X.dtype == y.dtype == float and 8 <= len(X) == len(y) <= 30 for X, y in drawn)
    assert {X.shape[1] for X, _ in drawn} == {1, 2}
    assert {len(np.unique(X, axis=0)) == len(X) for X, _ in drawn} == {True, False}


def test_labelled_tables_reach_every_width_and_rows_that_disagree():
    drawn = sample(labelled_tables())
    assert all(1 <= len(rows) == len(labels) <= 40 for rows, labels in drawn)
    assert all(row.keys() == rows[0].keys() for rows, _ in drawn for row in rows)
    assert {len(rows[0]) for rows, _ in drawn} == {len(set(labels)) for _, labels in drawn} == {1, 2, 3, 4, 5}
    assert any(
        len(set(zip(map(str, rows), labels, strict=True))) > len(set(map(str, rows)))
        for rows, labels in drawn
    )


def test_seeds_reach_both_ends():
    drawn = sample(seeds(), 30)
    assert (min(drawn), max(drawn)) == (0, 2**32 - 1)


def test_failures_shrink_to_what_a_student_can_work_by_hand():
    a, b = find(paired_arrays(), lambda pair: (pair[0] < pair[1]).any(), settings=SEEDED)
    assert len(a) == 1
    assert max(abs(a[0]), abs(b[0])) <= 5
    rows, _ = find(labelled_tables(), lambda table: len(set(table[1])) > 1, settings=SEEDED)
    assert [len(row) for row in rows] == [1, 1]


def test_impossible_sizes_are_named():
    with pytest.raises(InvalidArgument, match="at least 3 and at most 2"):
        vectors(min_size=3, max_size=2)


def test_classification_data_has_every_class_and_can_be_separable():
    for X, y in sample(classification_data(classes=("a", "b", "c"), separable=True), 60):
        assert X.ndim == 2 and len(X) == len(y) and set(y) == {"a", "b", "c"}
        spans = sorted((X[y == kind, 0].min(), X[y == kind, 0].max()) for kind in "abc")
        assert spans[0][1] < spans[1][0] and spans[1][1] < spans[2][0]


def test_frames_have_their_columns_and_reach_gaps_and_odd_indexes():
    columns = {"x": float, "n": int, "city": ["Oslo", "Lima"], "word": str, "day": "date", "ok": bool}
    drawn = sample(frames(columns, missing=["x", "city"]), 60)
    assert all(list(frame) == list(columns) and frame.index.is_unique for frame in drawn)
    assert {"".join(frame[name].dtype.kind for name in ("x", "n", "day", "ok")) for frame in drawn} == {
        "fiMb"
    }
    assert {name for frame in drawn for name in frame if frame[name].isna().any()} == {"x", "city"}
    assert {city for frame in drawn for city in frame.city.dropna()} == {"Oslo", "Lima"}
    assert any(not frame.index.is_monotonic_increasing for frame in drawn)
    assert any(frame.index.max() >= len(frame) for frame in drawn)
