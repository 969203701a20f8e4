"""Notes whether student code gave real values, which tells an answer from one that passes by luck."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from autograder.remote.forms import DIFFERENT, OTHER, SCALARS, SINGLE, Form, form_of
from autograder.remote.proxies import Handle
from autograder.wire.sparse_arrays import is_sparse
from autograder.wire.tensors import is_tensor, to_array


@dataclass(slots=True)
class Evidence:
    """What the student's code gave in one test."""

    touched: bool = False  # the test used `student` at all
    real: bool = False  # something came back that is not None, zero or empty
    returned: bool = False  # something came back that is not None
    varies: bool = False
    forms: set[Form] = field(default_factory=set)  # of its results
    requests: set[bytes] = field(default_factory=set)  # two of each are enough to tell
    replies: set[bytes] = field(default_factory=set)

    def add(self, request: bytes | None, reply: bytes, value: Any) -> None:
        """A `request` of None is the reading of a variable, whose answer may well be 0."""
        if type(value) in SCALARS:
            self.forms.add(SINGLE)
        elif value is not None and DIFFERENT not in self.forms and OTHER not in self.forms:
            self.forms.add(form_of(value))
        if request is None:
            self.add_effect()
            return
        self.real = self.real or _is_real(value)
        self.returned = self.returned or value is not None
        if len(self.requests) < 2:
            self.requests.add(request)
        if len(self.replies) < 2:
            self.replies.add(reply)

    def include(self, other: "Evidence") -> None:
        """Count what a fixture got from the student's code before this test began."""
        self.touched |= other.touched
        self.real |= other.real
        self.returned |= other.returned
        self.varies |= other.varies
        self.forms |= other.forms
        self.requests |= other.requests
        self.replies |= other.replies

    def add_effect(self) -> None:
        """The code did something that its result does not show."""
        self.real = self.varies = True


def _is_real(value: Any) -> bool:
    if type(value) is float or type(value) is int:
        return value != 0 and value == value
    if isinstance(value, Handle) or value is None:
        return False
    if is_tensor(value):
        return _is_real(to_array(value))
    if is_sparse(value):
        return bool(value.nnz)
    if isinstance(value, list | tuple | set | frozenset):
        return any(map(_is_real, value))
    if isinstance(value, np.ndarray):
        return bool(value.any()) if value.dtype.kind in "biufc" else value.size > 0
    if hasattr(value, "__len__"):
        return len(value) > 0
    return bool(value != 0 and value == value) if type(value) in (bool, complex, Fraction) else True
