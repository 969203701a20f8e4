"""Settings of libraries that hold for a whole process. An experiment may change one and leave it so.

In the student's own process, a test's inputs would follow such a setting. The judge's do not.
"""

import sys
import warnings
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple


class Setting(NamedTuple):
    name: str
    package: str
    is_changed: Callable[[Any], bool]  # this and the next are given the package
    put_back: Callable[[Any], object]


def _warnings_raise(_: object) -> bool:
    """A package may add such a filter on import, for a category of its own."""
    return any(
        action == "error" and kind.__module__ == "builtins" for action, _, kind, *_ in warnings.filters
    )


# No object that a call made can depend on these, so each test can begin with them as they were loaded.
PASSING = (
    Setting(
        "whether PyTorch records gradients",
        "torch",
        lambda torch: not torch.is_grad_enabled(),
        lambda torch: torch.set_grad_enabled(True),
    ),
    Setting(
        "whether NumPy raises on overflow and the like",
        "numpy",
        lambda numpy: "raise" in numpy.geterr().values(),
        lambda numpy: numpy.seterr(all="warn", under="ignore"),
    ),
)
ALL = (
    *PASSING,
    Setting(
        "PyTorch's default dtype",
        "torch",
        lambda torch: torch.get_default_dtype() != torch.float32,
        lambda torch: torch.set_default_dtype(torch.float32),
    ),
    Setting(
        "what scikit-learn's transformers return",
        "sklearn",
        lambda sklearn: sklearn.get_config()["transform_output"] != "default",
        lambda sklearn: sklearn.set_config(transform_output="default"),
    ),
    Setting(
        "whether warnings are errors", "warnings", _warnings_raise, lambda _: warnings.simplefilter("default")
    ),
)


def changed(settings: Iterable[Setting]) -> list[Setting]:
    found = []
    for setting in settings:
        try:
            if (package := sys.modules.get(setting.package)) and setting.is_changed(package):
                found.append(setting)
        except Exception:  # the student's own module may have that name
            continue
    return found


def put_back(settings: Iterable[Setting]) -> None:
    for setting in changed(settings):
        setting.put_back(sys.modules[setting.package])
