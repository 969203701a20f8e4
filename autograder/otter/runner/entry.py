"""What the sandbox runs: `warm` in the process that runners are forked from, and `serve` in each of them."""

import sys
from contextlib import suppress

from autograder.otter import messages
from autograder.otter.runner.cells import CellRunner
from autograder.otter.runner.checks import Checker, rehearse
from autograder.otter.runner.kernel import pose_as_kernel
from autograder.otter.runner.survey import survey
from autograder.runner.entry import set_up, warm
from autograder.runner.loader import write_file
from autograder.runner.own_modules import OwnModules

__all__ = ["serve", "warm"]

pose_as_kernel()
rehearse()


def serve(reader: int, writer: int) -> None:
    sources, guard, server = set_up(reader, writer)
    with suppress(EOFError, BrokenPipeError):
        order = server.receive()
        assert isinstance(order, messages.Survey | messages.Plan)
        for name, content in order.files.items():
            write_file(sources.folder / name, content)
        if isinstance(order, messages.Survey):
            sys.path.append(str(sources.folder))
            server.send(survey(order.tests))
        else:
            OwnModules(sources, order.files).install()
            guard.watch_imports(forbidden=())
            checker = Checker(order.stems, sources, server.send, server.receive)
            CellRunner(order, sources, checker, server.send).run()
            server.send(messages.Done())
        server.receive()  # the judge takes a last look at what this process has used
