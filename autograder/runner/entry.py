"""What the sandbox runs: `warm` in the process that runners are forked from, and `serve` in each of them."""

import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from autograder.runner.forbidden import Guard
from autograder.runner.frozen_forks import Freezer
from autograder.runner.loader import Loader
from autograder.runner.randomness import fix_entropy
from autograder.runner.server import Server
from autograder.runner.sources import Sources
from autograder.wire.frames import Channel
from autograder.wire.loading import Load

# What a library imports only when it is first used, and takes long over.
_IMPORTED_LATER = {
    "matplotlib.pyplot": "matplotlib.backends.backend_agg",
    "torch": "torch._dynamo",  # by every optimiser
}


def warm(modules: Sequence[str]) -> None:
    # Filters that a package sets on import would otherwise reach students who never asked for it.
    with warnings.catch_warnings():
        for module in modules:
            with suppress(Exception):  # the student's own import will report it
                import_module(module)
                import_module(_IMPORTED_LATER.get(module, module))
    if loading := sys.modules.get("torch.utils.data"):
        _load_batches_in_one_process(loading.DataLoader)


@cache
def _load_batches_in_one_process(data_loader: Any) -> None:
    """PyTorch's workers need /dev/shm, which the sandbox closes. The batches are the same without them."""
    batches = data_loader.__iter__

    def without_workers(self: Any) -> Any:
        asked = self.num_workers, self.timeout
        self.num_workers = self.timeout = 0
        try:
            return batches(self)
        finally:
            self.num_workers, self.timeout = asked

    data_loader.__iter__ = without_workers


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
