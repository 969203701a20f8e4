"""The part of otter that reads, runs and scores tests, without the second that `import otter` takes.

Otter's `__init__` loads pandas, nbconvert and widgets, which every fork would then pay for. So the package
is registered without running that file, and what it would have imported is loaded if anyone asks.
"""

import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any

_LATE = {"api": "otter.api", "logs": "otter.check.logs"}


def _late(name: str) -> Any:
    if name not in _LATE:
        raise AttributeError(f"module 'otter' has no attribute {name!r}")
    return import_module(_LATE[name])


_spec = find_spec("otter")
assert _spec, "checked before any worker starts"
otter = sys.modules["otter"] = module_from_spec(_spec)
vars(otter).update(__getattr__=_late, __version__=import_module("otter.version").__version__)
_test_files = import_module("otter.test_files")


def read_test_file(source: str, is_doctest: bool) -> Any:
    """Otter's `TestFile`, with each case's points resolved."""
    if not is_doctest:
        return _test_files.ExceptionTestFile.from_string(source)
    return _test_files.OKTestFile.from_spec(top_level(source)["test"])


def top_level(source: str) -> dict[str, Any]:
    names: dict[str, Any] = {}
    exec(compile(source, "<string>", "exec", dont_inherit=True), names)
    return names
