"""The warm process: imports the entry module once, forks on the judge's order, and clears up afterwards.

It is a fresh interpreter that never sees a test or a submission, so its forks inherit nothing to find. All
orphans fall to it, and when the judge is gone, in whatever way, it ends them all.
"""

import gc
import os
import select
import signal
import socket
import sys
import tempfile
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from msgspec import msgpack

from autograder.sandbox import kernel, tree
from autograder.sandbox.orders import LONGEST, End, Failed, Setup, Start, Started
from autograder.sandbox.scratch import delete, scratch_environment


class WarmProcess:
    def __init__(self, orders: socket.socket, setup: Setup, folder: Path) -> None:
        self._orders, self._folder = orders, folder
        self._entry = import_module(setup.entry)
        self._warmed: set[str] | None = None
        self._leaders: dict[str, int] = {}
        self._dying: set[str] = set()

    def serve(self) -> None:
        decoder = msgpack.Decoder(Start | End)
        poll = select.poll()
        poll.register(self._orders, select.POLLIN)
        while True:
            if poll.poll(10 if self._dying else None):
                message, descriptors, _, _ = socket.recv_fds(self._orders, LONGEST, 4)
                if not message:
                    return
                order = decoder.decode(message)
                if isinstance(order, Start):
                    self._start(order, descriptors)
                elif order.scratch in self._leaders:
                    self._dying.add(order.scratch)
            self._dying = {name for name in self._dying if not self._bury(name)}

    def _start(self, order: Start, descriptors: list[int]) -> None:
        *pipes, answer_descriptor = descriptors
        with socket.socket(fileno=answer_descriptor) as answer:
            try:
                self._warm(order.warm)
                (self._folder / order.scratch).mkdir(mode=0o700)
                memory = tree.own_size(b"VmRSS") - tree.own_size(b"RssFile")
                if not (pid := os.fork()):
                    self._live(order, pipes, answer, memory)
                self._leaders[order.scratch] = pid
            except Exception:
                answer.send(msgpack.encode(Failed(traceback.format_exc(limit=-3))))
        for pipe in pipes:
            os.close(pipe)

    def _warm(self, modules: list[str]) -> None:
        if self._warmed is None or not self._warmed.issuperset(modules):
            self._entry.warm(modules)
            self._warmed = {*(self._warmed or ()), *modules}
            # A collection in a fork would otherwise copy every page that holds an object.
            gc.freeze()

    def _live(self, order: Start, pipes: list[int], answer: socket.socket, memory: int) -> NoReturn:
        reader, writer, output = pipes
        try:
            with answer:
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                os.setsid()
                self._orders.close()
                scratch = self._folder / order.scratch
                os.chdir(scratch)
                os.environ.update(scratch_environment(scratch))
                tempfile.tempdir = None
                kernel.prctl(kernel.PR_SET_PDEATHSIG, signal.SIGKILL)
                os.dup2(output, 1)
                os.dup2(output, 2)
                os.close(output)
                answer.send(msgpack.encode(Started(os.getpid(), None, memory)))
            self._entry.serve(reader, writer)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)

    def _bury(self, name: str) -> bool:
        """Whether the tree is gone. Until now its dead have kept their ids, and their CPU time, on view."""
        leader = self._leaders[name]
        with suppress(ProcessLookupError):
            os.killpg(leader, signal.SIGKILL)
        with suppress(ChildProcessError):
            while os.waitpid(-leader, os.WNOHANG)[0]:
                pass
            return False
        del self._leaders[name]
        delete(self._folder / name)
        return True


def _end_descendants() -> None:
    """Each child's death makes its own children ours."""
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-1, os.WNOHANG)
            members = filter(None, map(tree.look_at, tree.all_pids()))
            children = [member.pid for member in members if member.parent == os.getpid()]
            for child in children:
                with suppress(ProcessLookupError):
                    os.killpg(child, signal.SIGKILL)
                os.kill(child, signal.SIGKILL)
            for child in children:
                os.waitpid(child, 0)


def main() -> None:
    folder = Path.cwd().parent

    def leave(*_: object) -> NoReturn:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        _end_descendants()
        delete(folder)
        os._exit(0)

    kernel.prctl(kernel.PR_SET_CHILD_SUBREAPER, 1)
    signal.signal(signal.SIGTERM, leave)
    setup = msgpack.decode(sys.stdin.buffer.read(), type=Setup)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    orders = socket.socket(fileno=int(sys.argv.pop()))
    orders.set_inheritable(False)
    # If this fails the folder stays, for the judge to read the reason in its log.
    warm = WarmProcess(orders, setup, folder)
    try:
        warm.serve()
    finally:
        leave()


if __name__ == "__main__":
    main()
