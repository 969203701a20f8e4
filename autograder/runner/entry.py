"""What the sandbox runs: `warm` in the process that runners are forked from, and `serve` in each of them."""

import os
import sys
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder.runner.forbidden import Guard
from autograder.runner.frozen_forks import Freezer
from autograder.runner.loader import Loader
from autograder.runner.randomness import fix_entropy
from autograder.runner.server import Server
from autograder.runner.sources import Sources
from autograder.runner.warming import warm
from autograder.wire.frames import Channel
from autograder.wire.loading import Load

__all__ = ["serve", "set_up", "warm"]


def serve(reader: int, writer: int) -> None:
    # The usual form shows the grader's paths and a line of some library.
    warnings.formatwarning = lambda message, category, *_, **__: f"{category.__name__}: {message}\n"
    channel = _open_channel(reader, writer)
    sources, guard, server = _set_up_on(channel)

    def load_submission(load: Load) -> dict[str, Any]:
        freezer = Freezer(load, server, channel)
        return Loader(load, sources, guard, freezer.send, freezer.at_moment).run()

    with suppress(EOFError, BrokenPipeError):
        server.run(load_submission)


def set_up(reader: int, writer: int) -> tuple[Sources, Guard, Server]:
    """Prepare this process to run student code, for our tests or for otter's."""
    return _set_up_on(_open_channel(reader, writer))


def _open_channel(reader: int, writer: int) -> Channel:
    return Channel(os.fdopen(reader, "rb"), os.fdopen(writer, "wb"))


def _set_up_on(channel: Channel) -> tuple[Sources, Guard, Server]:
    os.environ["AUTOGRADER_RUNNER"] = "1"
    sys.dont_write_bytecode = True
    fix_entropy()
    sources = Sources(Path.cwd())
    guard = Guard(sources)
    return sources, guard, Server(channel, sources, guard)
