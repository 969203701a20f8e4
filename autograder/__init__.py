"""An autograder for machine-learning homework. These are the names that test authors import."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from autograder.testing.marks import question as question
    from autograder.testing.spies import Spy as Spy
    from autograder.testing.values import any_order as any_order
    from autograder.testing.values import as_array as as_array
    from autograder.testing.values import as_dict as as_dict
    from autograder.testing.values import as_integer as as_integer
    from autograder.testing.values import as_list as as_list
    from autograder.testing.values import as_number as as_number
    from autograder.testing.values import assert_same as assert_same
    from autograder.testing.values import same as same

# Loaded on first use, so that the runner's process and `--help` do not pay for pytest and NumPy.
_HOMES = {
    "question": "testing.marks",
    "Spy": "testing.spies",
    "any_order": "testing.values",
    "as_array": "testing.values",
    "as_dict": "testing.values",
    "as_integer": "testing.values",
    "as_list": "testing.values",
    "as_number": "testing.values",
    "assert_same": "testing.values",
    "same": "testing.values",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'autograder' has no attribute {name!r}")
    return getattr(import_module(f"autograder.{_HOMES[name]}"), name)
