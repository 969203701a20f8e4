"""What the sandbox runs: `warm` in the process that runners are forked from, and `serve` in each of them."""

import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path

from autograder.otter import messages
from autograder.otter.runner.cells import Run
from autograder.otter.runner.checks import Checker, rehearse
from autograder.otter.runner.shell import pose_as_kernel
from autograder.otter.runner.survey import survey
from autograder.runner.chance import fix_entropy
from autograder.runner.entry import warm
from autograder.runner.imports import Guard
from autograder.runner.loader import write_file
from autograder.runner.server import Server
from autograder.runner.sources import Sources
from autograder.wire.frames import Channel

__all__ = ["serve", "warm"]

pose_as_kernel()
rehearse()


def serve(reader: int, writer: int) -> None:
    os.environ["AUTOGRADER_RUNNER"] = "1"
    sys.dont_write_bytecode = True
    fix_entropy()
    sources = Sources(Path.cwd())
    guard = Guard(sources)
    channel = Channel(os.fdopen(reader, "rb"), os.fdopen(writer, "wb"))
    send = Server(channel, sources, guard).send
    with suppress(EOFError, BrokenPipeError):
        order = pickle.loads(channel.read())
        for name, content in order.files.items():
            write_file(sources.folder / name, content)
        if isinstance(order, messages.Survey):
            sys.path.append(str(sources.folder))
            send(*survey(order.tests))
        else:
            guard.watch_imports(forbidden=())
            checker = Checker(order.stems, sources, send, lambda: pickle.loads(channel.read()))
            Run(order, sources, checker, send).run()
            send(messages.DONE)
        channel.read()  # the judge takes a last look at what this process has used
