"""The reference solution, in the tests' own process."""

import sys
from collections.abc import Iterator
from difflib import get_close_matches
from functools import wraps
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any


class Reference:
    def __init__(self, solution: Path) -> None:
        module = ModuleType(f"reference_of_{solution.parent.name}")
        module.__file__ = str(solution)
        sys.modules[module.__name__] = module
        sys.path.append(str(solution.parent))
        exec(compile(solution.read_bytes(), solution, "exec"), vars(module))
        for name, value in vars(module).items():
            if not name.startswith("__"):
                setattr(self, name, _draining(value) if isinstance(value, FunctionType) else value)

    def __getattr__(self, name: str) -> Any:
        nearest = get_close_matches(name, vars(self), n=1)
        advice = f" Did you mean {nearest[0]}?" if nearest else ""
        raise AttributeError(f"The reference does not define {name}.{advice}")


def _draining(function: FunctionType) -> Any:
    """A student's generator arrives as a list, so the reference's does too."""

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        result = function(*args, **kwargs)
        return list(result) if isinstance(result, Iterator) else result

    return call
