"""Takes SciPy's sparse arrays apart, and builds them again from untrusted parts."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.wire.frames import Garbled

# The other formats can take far more room than their entries do, so they arrive as CSR.
_FORMATS = ("csr", "csc", "coo", "lil", "dok")


def is_sparse(value: Any) -> bool:
    check = getattr(sys.modules.get("scipy.sparse"), "issparse", None)
    return bool(check and check(value))


def take_apart(value: Any) -> list[Any]:
    entries = value.tocoo()
    places = list(getattr(entries, "coords", None) or (entries.row, entries.col))
    is_matrix = isinstance(value, sys.modules["scipy.sparse"].spmatrix)
    return [value.format if value.format in _FORMATS else "csr", is_matrix, value.shape, entries.data, places]


def build(parts: list[Any], charge: Callable[[int], None]) -> Any:
    """`charge` is told of the room that the format needs for empty rows or columns."""
    from scipy import sparse

    match parts:
        case [str(form), bool(is_matrix), tuple(shape), np.ndarray() as data, list(places)] if (
            form in _FORMATS
            and all(type(size) is int and size >= 0 for size in shape)
            and all(isinstance(one, np.ndarray) and one.dtype.kind == "i" for one in places)
            and data.dtype.kind in "biufc"
        ):
            charge(
                {"csr": shape[0], "csc": shape[-1], "lil": 20 * shape[0], "dok": 5 * data.size}.get(form, 0)
            )
            # This constructor checks every index. The compressed formats' own do not.
            entries = (sparse.coo_matrix if is_matrix else sparse.coo_array)((data, tuple(places)), shape)
            return entries.asformat(form)
    raise Garbled
