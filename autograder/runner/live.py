"""Answers the judge from a namespace that is already there: a notebook's, in its own kernel."""

import linecache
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
    sources = _Cells(namespace, name)
    guard = Guard(sources)
    server = Server(channel, sources, guard, interruptible=True)

    def describe(load: Load) -> dict[str, Any]:
        guard.watch_calls(load.forbidden)
        answers = Answers(namespace, sources, load.questions, load.variables)
        answers.look()
        server.send(Finished(answers.findings(), []))
        return namespace

    server.run(describe)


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
