"""Answers the judge from a namespace that is already there: a notebook's, in its own kernel."""

import linecache
from contextlib import suppress
from copy import deepcopy
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import Any

from autograder.runner.answers import Answers
from autograder.runner.forbidden import Guard
from autograder.runner.server import Server
from autograder.runner.sources import Sources
from autograder.wire.frames import Channel
from autograder.wire.loading import Finished, Load
from autograder.wire.messages import WirePlace


def serve_namespace(channel: Channel, namespace: dict[str, Any], name: str) -> None:
    """Serve until the judge is done. `name` is what messages call the notebook."""
    sources = _Cells(namespace, name)
    guard = Guard(sources)
    server = Server(channel, sources, guard, interruptible=True)
    originals: dict[str, Any] = {}

    def describe(load: Load) -> dict[str, Any]:
        for module in load.all_modules:
            with suppress(Exception):  # its answers are then reported as missing
                import_module(module)
        # A test may fit a model or sort a table, which must not change the student's own.
        originals.update({name: namespace[name] for name in load.variables if name in namespace})
        with suppress(Exception):  # not everything can be copied
            namespace.update(deepcopy(originals))
        guard.exempt_given_code(load)
        guard.watch_calls(load.forbidden, namespace)
        answers = Answers(namespace, sources, load)
        answers.look()
        server.send(Finished(answers.findings(), []))
        return namespace

    try:
        server.run(describe)
    finally:
        namespace.update(originals)


class _Cells(Sources):
    """The student's code is whatever defined the namespace's own functions, and the files beside it."""

    def __init__(self, namespace: dict[str, Any], name: str) -> None:
        super().__init__(Path.cwd())
        values = list(namespace.values())
        values += [member for kind in values if isinstance(kind, type) for member in vars(kind).values()]
        functions = [value for value in values if isinstance(value, FunctionType)]
        self._cells = {one.__code__.co_filename for one in functions if one.__globals__ is namespace}
        self._notebook = name

    def owns_code(self, filename: str) -> bool:
        return filename in self._cells or (super().owns_code(filename) and "site-packages" not in filename)

    def place(self, filename: str, line: int) -> WirePlace:
        if filename not in self._cells:
            return super().place(filename, line)
        return WirePlace(self._notebook, line, None, linecache.getline(filename, line).strip())
