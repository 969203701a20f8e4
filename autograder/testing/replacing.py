"""Lets a test see whether one answer uses another."""

from contextlib import AbstractContextManager
from typing import Any

from autograder.wire.messages import OUTPUTS


def replaced(student: Any, name: str, *value: Any) -> AbstractContextManager[None]:
    """In the block, the student's code finds `value` under a global name, or with no value nothing.

        spy = Spy(lambda y_true, y_pred: 4.0)
        with replaced(student, "mse", spy):
            assert_same(student.rmse(y_true, y_pred), 2.0)

    A name in a module is dotted, as in `"layers.affine"`.
    """
    return getattr(student, OUTPUTS).replacing(name, *value)  # type: ignore[no-any-return]
