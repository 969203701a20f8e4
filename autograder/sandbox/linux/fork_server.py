"""A warm process: imports modules once, forks runners on the judge's order, and clears up afterwards.

The first is a fresh interpreter that never sees a test or a submission, so its forks inherit nothing to find.
The others are forks of it with more modules. A runner's orphans fall to its warm process, which ends them all
when the judge is gone, in whatever way.
"""

import gc
import os
import select
import signal
import socket
import sys
import tempfile
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from msgspec import msgpack

from autograder.errors import HostError
from autograder.sandbox import freezing
from autograder.sandbox.data import DataLinks, SharedData
from autograder.sandbox.linux import kernel, processes, shared_memory
from autograder.sandbox.linux.jail import Jail
from autograder.sandbox.linux.messages import LONGEST, Branch, End, Failed, Setup, Start, Started
from autograder.sandbox.linux.users import User, borrow_user
from autograder.sandbox.process import Mode
from autograder.sandbox.scratch import delete, disk_used, scratch_environment

# With fewer, a fork of ours could be what passes the student's limit.
_PROCESSES_FOR_FREEZING = 8


class WarmProcess:
    def __init__(
        self, orders: socket.socket, mode: Mode, entry: ModuleType, jail: Jail, folder: Path
    ) -> None:
        self._orders, self._mode, self._entry, self._jail, self._folder = orders, mode, entry, jail, folder
        self._leaders: dict[str, int] = {}
        self._users: dict[str, User] = {}
        self._dying: set[str] = set()
        self._branches: list[int] = []

    def run(self, modules: Sequence[str], then: Callable[[], None] = lambda: None) -> NoReturn:
        """Import `modules`, serve until the judge is gone, end all that was started here, and call `then`."""

        def leave(*_: object) -> NoReturn:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            self._kill_all()
            _end_descendants()
            then()
            os._exit(0)

        with suppress(OSError):  # older gVisor lacks it, and there a tree is found by its user
            kernel.prctl(kernel.PR_SET_CHILD_SUBREAPER, 1)
        signal.signal(signal.SIGTERM, leave)
        try:
            gc.disable()  # importing makes much that stays, and little garbage
            self._entry.warm(modules)
            # A collection in a fork would otherwise copy every page that holds an object.
            gc.freeze()
            gc.enable()
            self._serve()
        except BaseException:
            traceback.print_exc()
        finally:
            leave()

    def _serve(self) -> None:
        decoder = msgpack.Decoder(Start | Branch | End)
        poll = select.poll()
        poll.register(self._orders, select.POLLIN)
        while True:
            if poll.poll(10 if self._dying else None):
                message, descriptors, _, _ = socket.recv_fds(self._orders, LONGEST, 4)
                if not message:
                    return
                match order := decoder.decode(message):
                    case Start():
                        self._start(order, descriptors)
                    case Branch(modules):
                        self._branch(modules, socket.socket(fileno=descriptors[0]))
                    case End(scratch) if scratch in self._leaders:
                        self._dying.add(scratch)
            self._dying = {name for name in self._dying if not self._clear_away(name)}

    def _kill_all(self) -> None:
        for name, leader in self._leaders.items():
            while processes.kill(leader, self._user_id(name)):
                pass
        for branch in self._branches:
            os.kill(branch, signal.SIGTERM)
        for branch in self._branches:
            os.waitpid(branch, 0)

    def _branch(self, modules: Sequence[str], orders: socket.socket) -> None:
        self._branches = [pid for pid in self._branches if not os.waitpid(pid, os.WNOHANG)[0]]
        with orders:
            if not (pid := self._fork()):
                kernel.prctl(kernel.PR_SET_PDEATHSIG, signal.SIGTERM)
                WarmProcess(orders, self._mode, self._entry, self._jail, self._folder).run(modules)
            self._branches.append(pid)

    def _fork(self) -> int:
        """The child leaves behind all that is this process's own."""
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
        try:
            if not (pid := os.fork()):
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                self._orders.close()
                for borrowed in self._users.values():
                    borrowed.claim.close()
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
        return pid

    def _start(self, order: Start, descriptors: list[int]) -> None:
        *pipes, answer = descriptors
        with socket.socket(fileno=answer) as judge:
            try:
                scratch = self._folder / order.scratch
                scratch.mkdir(mode=0o700)
                freezing.pipes_folder(scratch).mkdir()
                if self._mode is Mode.UNPRIVILEGED:
                    self._users[order.scratch] = borrow_user()
                if not (pid := self._fork()):
                    self._live(order, pipes, judge)
                self._leaders[order.scratch] = pid
            except (OSError, HostError) as error:
                judge.send(msgpack.encode(Failed(str(error))))
        for pipe in pipes:
            os.close(pipe)

    def _live(self, order: Start, pipes: list[int], judge: socket.socket) -> NoReturn:
        reader, writer, output = pipes
        try:
            with judge:
                try:
                    started = self._settle(order, output, judge)
                except (OSError, HostError) as error:
                    judge.send(msgpack.encode(Failed(str(error))))
                    raise
                judge.send(msgpack.encode(started))
            if order.limits.processes >= _PROCESSES_FOR_FREEZING:
                freezing.allow(reader, writer)
            self._entry.serve(reader, writer)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)

    def _settle(self, order: Start, output: int, judge: socket.socket) -> Started:
        """In a fork: move to the scratch folder, and enter the jail."""
        os.setsid()
        _empty_stdin()
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.close(output)
        scratch = self._folder / order.scratch
        os.chdir(scratch)
        os.environ.update(scratch_environment(scratch))
        tempfile.tempdir = None
        data = []
        if order.data:
            data = DataLinks(
                SharedData(Path(os.fsdecode(order.data[0])), order.data[1]), symbolic=True
            ).sources
        memory = processes.own_size(b"VmRSS") - processes.own_size(b"RssFile")
        user = self._user_id(order.scratch)
        kernel.prctl(kernel.PR_SET_PDEATHSIG, signal.SIGKILL)
        self._jail.enter(order.limits, user, data, judge)
        return Started(os.getpid(), user, memory, disk_used(scratch, sys.maxsize))

    def _user_id(self, name: str) -> int | None:
        return self._users[name].id if name in self._users else None

    def _clear_away(self, name: str) -> bool:
        """End and reap a tree, and say whether it is gone. Until then, /proc still shows its CPU time."""
        leader = self._leaders[name]
        user_id = self._user_id(name)
        if processes.kill(leader, user_id) or not _reap_group(leader):
            return False
        for stray in processes.pids_of(leader, user_id) if user_id else ():
            with suppress(ChildProcessError):
                os.waitpid(stray, os.WNOHANG)
        del self._leaders[name]
        if user := self._users.pop(name, None):
            user.claim.close()
        delete(self._folder / name)
        delete(freezing.pipes_folder(self._folder / name))
        return True


def _reap_group(leader: int) -> bool:
    """Whether none is left."""
    try:
        while os.waitpid(-leader, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return True
    return False


def _empty_stdin() -> None:
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)


def _end_descendants() -> None:
    """Each child's death makes its own children ours."""
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-1, os.WNOHANG)
            members = filter(None, map(processes.look_at, processes.all_pids()))
            children = [member.pid for member in members if member.parent == os.getpid()]
            for child in children:
                with suppress(ProcessLookupError):
                    os.killpg(child, signal.SIGKILL)
                os.kill(child, signal.SIGKILL)
            for child in children:
                os.waitpid(child, 0)


def main() -> None:
    folder = Path.cwd().parent
    setup = msgpack.decode(sys.stdin.buffer.read(), type=Setup)
    _empty_stdin()
    orders = socket.socket(fileno=int(sys.argv.pop()))
    orders.set_inheritable(False)
    shared_memory.fix_core_count()
    entry = import_module(setup.entry)
    WarmProcess(orders, setup.mode, entry, Jail(setup), folder).run([], then=lambda: delete(folder))


if __name__ == "__main__":
    main()
