"""How a result can differ from the right one in its kind, its size, or the items that it holds."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

from autograder.judge.feedback.samples import agree
from autograder.judge.plain_data import Opaque, PlainTable, Unordered, leaves, rough_text

Relation = Callable[[Any, Any], bool]  # given the student's result and the right one


def kind_of(data: Any) -> str:
    if data is None:
        return "None"
    if isinstance(data, bool):
        return "True or False"
    if isinstance(data, int | float):
        return "a single number"
    if isinstance(data, dict):
        return "a DataFrame" if isinstance(data, PlainTable) else "a dict"
    return "a string" if isinstance(data, str) else "a sequence" if isinstance(data, list) else ""


def wrong_kind(got: Any, right: Any) -> str:
    """Such as "is a string, and should be a single number". Empty if the kinds fit, or are not known."""
    mine, wanted = kind_of(got), kind_of(right)
    if mine and wanted and mine != wanted:
        return f"is {mine}, and should be {wanted}"
    if isinstance(got, list | dict) and isinstance(right, list | dict):
        inner, inner_wanted = ({kind_of(leaf) for leaf in leaves(one)} for one in (got, right))
        if len(inner) == len(inner_wanted) == 1 and inner != inner_wanted and "" not in inner | inner_wanted:
            return f"has items that are each {inner.pop()}, where each should be {inner_wanted.pop()}"
    return ""


def shape_of(data: Any) -> tuple[int, ...] | None:
    """As NumPy gives it. None if the rows are uneven."""
    if not isinstance(data, list):
        return None if isinstance(data, dict | Opaque) else ()
    inner = {shape_of(item) for item in data}
    if len(inner) > 1 or None in inner:
        return None
    return (len(data), *(inner.pop() or () if inner else ()))


def _lists(relation: Relation) -> Relation:
    return lambda got, right: isinstance(got, list) and isinstance(right, list) and relation(got, right)


def _sequences(relation: Relation) -> Relation:
    return lambda got, right: type(got) is list and type(right) is list and relation(got, right)


def _dicts(relation: Relation, kind: type = dict) -> Relation:
    return lambda got, right: type(got) is kind and type(right) is kind and relation(got, right)


def _in_rows(relation: Relation) -> Relation:
    """It holds of each row that is wrong."""
    return _sequences(
        lambda got, right: (
            len(got) == len(right)
            and all(agree(*rows) or relation(*rows) for rows in zip(got, right, strict=True))
        )
    )


def _counts(items: list[Any]) -> Counter[str]:
    return Counter(map(rough_text, items))


def _depth(data: Any) -> int:
    return 1 + max(map(_depth, data), default=0) if isinstance(data, list) else 0


def _is_transposed(got: Any, right: Any) -> bool:
    shape = shape_of(right) or ()
    return len(shape) == 2 and agree(got, [list(column) for column in zip(*right, strict=True)])


def _is_regrouped(got: Any, right: Any, deeper: int) -> bool:
    return (_depth(got) - _depth(right)) * deeper > 0 and agree(leaves(got), leaves(right))


def _lacks_brackets(got: Any, right: Any) -> bool:
    """Some list of one item has become that item."""
    if not isinstance(right, list):
        return agree(got, right)
    if isinstance(got, list) and len(got) == len(right) and all(map(_lacks_brackets, got, right)):
        return True
    return len(right) == 1 and _lacks_brackets(got, right[0])


def _has_pairs_swapped(got: Any, right: Any) -> bool:
    are_pairs = all(type(item) is list and len(item) == 2 for item in got)
    return are_pairs and _counts([item[::-1] for item in got]) == _counts(right)


def _has_nan(data: Any) -> bool:
    return any(isinstance(leaf, float) and math.isnan(leaf) for leaf in leaves(data))


def _is_infinite(data: Any) -> bool:
    return any(isinstance(leaf, float) and not math.isfinite(leaf) for leaf in leaves(data))


def _rows(table: PlainTable) -> int:
    return len(next(iter(table.values()), ()))


def _has_repeats(got: Any, right: Any) -> bool:
    """Also where the copies differ in the order of their own items, if the order of the whole is free."""
    if isinstance(right, Unordered):
        got, right = ([sorted(map(rough_text, leaves(item))) for item in one] for one in (got, right))
    return _counts(got) > _counts(right) and _counts(got).keys() == _counts(right).keys()


# Each of these fixes the result, given the right one. The most telling come first.
EXACT: dict[str, Relation] = {
    "has the right numbers with the rows and the columns swapped": _sequences(_is_transposed),
    "has the right values, with a dimension or a pair of brackets too many": _lists(
        lambda got, right: _is_regrouped(got, right, 1)
    ),
    "has the right values, with a dimension or a pair of brackets too few": _lists(
        lambda got, right: _is_regrouped(got, right, -1) or _lacks_brackets(got, right)
    ),
    "has the right items in reverse order": _sequences(lambda got, right: agree(got, right[::-1])),
    "has the right pairs, each with its two parts swapped": _lists(_has_pairs_swapped),
    "is right but for its last item, which is missing": _sequences(lambda got, right: agree(got, right[:-1])),
    "is right but for its first item, which is missing": _sequences(lambda got, right: agree(got, right[1:])),
    "is right but for an extra item at the end": _sequences(lambda got, right: agree(got[:-1], right)),
    "is right but for an extra item at the start": _sequences(lambda got, right: agree(got[1:], right)),
    "is right but for rows or parts that lack their last item": _in_rows(
        _sequences(lambda got, right: agree(got, right[:-1]))
    ),
    "is right but for rows or parts that lack their first item": _in_rows(
        _sequences(lambda got, right: agree(got, right[1:]))
    ),
    "has its items shifted one place towards the start": _sequences(
        lambda got, right: len(got) == len(right) and agree(got[:-1], right[1:])
    ),
    "has its items shifted one place towards the end": _sequences(
        lambda got, right: len(got) == len(right) and agree(got[1:], right[:-1])
    ),
    "has the right items in another order": _sequences(lambda got, right: _counts(got) == _counts(right)),
    "has the right items, but some of them more than once": _lists(_has_repeats),
    "is right but for upper and lower case": lambda got, right: (
        rough_text(got).lower() == rough_text(right).lower()
    ),
    "is right but for spaces": lambda got, right: (
        rough_text(got).replace(" ", "") == rough_text(right).replace(" ", "")
    ),
}

# These say something of a result's outline and nothing of its values, so they suit a variable too.
OUTLINE: dict[str, Relation] = {
    "is or holds NaN, and should not": lambda got, right: _has_nan(got) and not _has_nan(right),
    "is or holds infinity or NaN, and should not": lambda got, right: (
        _is_infinite(got) and not _is_infinite(right)
    ),
    "lacks some of the columns": _dicts(lambda got, right: got.keys() < right.keys(), PlainTable),
    "has columns that should not be there": _dicts(lambda got, right: got.keys() > right.keys(), PlainTable),
    "has other column names than it should": _dicts(
        lambda got, right: got.keys() != right.keys(), PlainTable
    ),
    "has too few rows": _dicts(lambda got, right: _rows(got) < _rows(right), PlainTable),
    "has too many rows": _dicts(lambda got, right: _rows(got) > _rows(right), PlainTable),
    "lacks some of the keys": _dicts(lambda got, right: got.keys() < right.keys()),
    "has keys that should not be there": _dicts(lambda got, right: got.keys() > right.keys()),
    "has other keys than it should": _dicts(lambda got, right: got.keys() != right.keys()),
    "is empty, and should not be": _lists(lambda got, right: not got and bool(right)),
    "has one item too few": _lists(lambda got, right: len(got) == len(right) - 1),
    "has one item too many": _lists(lambda got, right: len(got) == len(right) + 1),
    "has too few items": _lists(lambda got, right: len(got) < len(right)),
    "has too many items": _lists(lambda got, right: len(got) > len(right)),
    "has the wrong number of items": _lists(lambda got, right: len(got) != len(right)),
}

# These hold of many wrong results by chance, so they need more evidence.
LOOSE: dict[str, Relation] = {
    "stops early: the items that it has are right, and the last ones are missing": _sequences(
        lambda got, right: 0 < len(got) < len(right) and agree(got, right[: len(got)])
    ),
    "leaves out some items that belong in it": _lists(lambda got, right: _counts(got) < _counts(right)),
    "has all the right items, and others that do not belong": _lists(
        lambda got, right: _counts(got) > _counts(right)
    ),
    "has the right number of parts, but too few values in them": _sequences(
        lambda got, right: len(got) == len(right) and len(leaves(got)) < len(leaves(right))
    ),
    "has the right number of parts, but too many values in them": _sequences(
        lambda got, right: len(got) == len(right) and len(leaves(got)) > len(leaves(right))
    ),
}
