"""An autograder for machine-learning homework. These are the names that test authors import."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from autograder.student.notebook import check as check
    from autograder.testing.choices import as_choice as as_choice
    from autograder.testing.choices import as_choices as as_choices
    from autograder.testing.choices import assert_choices as assert_choices
    from autograder.testing.marks import question as question
    from autograder.testing.spies import Spy as Spy
    from autograder.testing.strategies import datasets as datasets
    from autograder.testing.strategies import generators as generators
    from autograder.testing.strategies import labelled_scores as labelled_scores
    from autograder.testing.strategies import labelled_tables as labelled_tables
    from autograder.testing.strategies import paired_arrays as paired_arrays
    from autograder.testing.strategies import seeds as seeds
    from autograder.testing.strategies import vectors as vectors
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
    "check": "student.notebook",
    "as_choice": "testing.choices",
    "as_choices": "testing.choices",
    "assert_choices": "testing.choices",
    "question": "testing.marks",
    "Spy": "testing.spies",
    "datasets": "testing.strategies",
    "generators": "testing.strategies",
    "labelled_scores": "testing.strategies",
    "labelled_tables": "testing.strategies",
    "paired_arrays": "testing.strategies",
    "seeds": "testing.strategies",
    "vectors": "testing.strategies",
    "any_order": "testing.values",
    "as_array": "testing.values",
    "as_dict": "testing.values",
    "as_integer": "testing.values",
    "as_list": "testing.values",
    "as_number": "testing.values",
    "assert_same": "testing.values",
    "same": "testing.values",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'autograder' has no attribute {name!r}")
    return getattr(import_module(f"autograder.{_HOMES[name]}"), name)
