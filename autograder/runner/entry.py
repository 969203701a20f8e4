"""What the sandbox runs: `warm` in the process that runners are forked from, and `serve` in each of them."""

import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from autograder.runner.chance import fix_entropy
from autograder.runner.imports import Guard
from autograder.runner.loader import Loader
from autograder.runner.server import Server
from autograder.runner.sources import Sources
from autograder.wire.frames import Channel


def warm(modules: Sequence[str]) -> None:
    # Filters that a package sets on import would otherwise reach students who never asked for it.
    with warnings.catch_warnings():
        for module in modules:
            with suppress(Exception):  # the student's own import will report it
                import_module(module)


def serve(reader: int, writer: int) -> None:
    os.environ["AUTOGRADER_RUNNER"] = "1"
    sys.dont_write_bytecode = True
    # The usual form shows the grader's paths and a line of some library.
    warnings.formatwarning = lambda message, category, *_, **__: f"{category.__name__}: {message}\n"
    fix_entropy()
    sources = Sources(Path.cwd())
    guard = Guard(sources)
    channel = Channel(os.fdopen(reader, "rb"), os.fdopen(writer, "wb"))
    server = Server(channel, sources, guard)
    with suppress(EOFError, BrokenPipeError):
        server.run(lambda load: Loader(load, sources, guard, server.send).run())
