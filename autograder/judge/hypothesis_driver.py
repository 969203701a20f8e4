"""Everything that reaches into Hypothesis: steady generation, and running a property's body without it."""

import os
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.control import BuildContext
from hypothesis.errors import StopTest, UnsatisfiedAssumption
from hypothesis.internal.conjecture import providers
from hypothesis.internal.conjecture.data import ConjectureData
from hypothesis.strategies import DataObject

__all__ = ["StopTest", "UnsatisfiedAssumption"]

# Given a way to run the test's body, and the input that it will run on.
Visit = Callable[[Callable[[], None], dict[str, Any]], None]

_GENERATE = (Phase.explicit, Phase.generate)
_STEADY: dict[str, Any] = {
    "backend": "hypothesis",
    "database": None,
    "deadline": None,
    "derandomize": False,
    "print_blob": False,
    "report_multiple_bugs": False,
    "suppress_health_check": list(HealthCheck),
    "verbosity": Verbosity.quiet,
}


def make_steady() -> None:
    """Call before the tests are imported. Inputs then depend on the test alone."""
    set_hypothesis_home_dir(os.devnull)  # its caches would land in the course
    hypothesis.settings.register_profile("autograder", max_examples=100, stateful_step_count=50, **_STEADY)
    hypothesis.settings.load_profile("autograder")
    # It would mix in constants from whichever modules happen to be imported, the reference among them.
    no_constants = providers._local_constants
    providers._get_local_constants = lambda: no_constants


def is_property(function: Any) -> bool:
    return hasattr(function, "hypothesis")


def is_interactive(inputs: dict[str, Any]) -> bool:
    """Whether the test goes on drawing as it runs, so that its input cannot be recorded."""
    return any(
        isinstance(value, DataObject) or type(value).__module__.startswith("hypothesis.")
        for value in inputs.values()
    )


def generate(
    function: Any, fixtures: dict[str, Any], name: str, visit: Visit, *, shrink: bool = False
) -> None:
    """Let Hypothesis drive `visit`, with the same inputs each time for one `name`."""
    test = getattr(function, "__func__", function)
    body, settings = test.hypothesis.inner_test, test._hypothesis_internal_use_settings

    def stand_in(*args: Any, **kwargs: Any) -> None:
        inputs = {key: value for key, value in kwargs.items() if key not in fixtures and key != "self"}
        visit(lambda: body(*args, **kwargs), inputs)

    phases = (*_GENERATE, Phase.shrink) if shrink else _GENERATE
    test.hypothesis.inner_test = stand_in
    test._hypothesis_internal_use_seed = zlib.crc32(name.encode())
    test._hypothesis_internal_use_settings = hypothesis.settings(settings, phases=phases, **_STEADY)
    try:
        function(**fixtures)
    finally:
        test.hypothesis.inner_test, test._hypothesis_internal_use_settings = body, settings


def body_of(function: Any) -> Callable[..., None]:
    body: Callable[..., None] = function.hypothesis.inner_test
    return body.__get__(function.__self__) if hasattr(function, "__self__") else body


def replay_context(function: Any) -> AbstractContextManager[object]:
    """`note`, `event` and `assume` work only inside one."""
    return BuildContext(ConjectureData.for_choices([]), wrapped_test=function)
