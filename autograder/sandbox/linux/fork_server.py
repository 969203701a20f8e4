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

from autograder.errors import HostError
from autograder.sandbox.linux import kernel, processes, shared_memory
from autograder.sandbox.linux.jail import Jail
from autograder.sandbox.linux.messages import LONGEST, End, Failed, Setup, Start, Started
from autograder.sandbox.linux.users import User, borrow_user
from autograder.sandbox.process import WAY_OUT, Mode
from autograder.sandbox.scratch import delete, scratch_environment


class WarmProcess:
    def __init__(self, orders: socket.socket, setup: Setup, folder: Path) -> None:
        self._orders, self._folder = orders, folder
        self._mode = setup.mode
        shared_memory.fix_core_count()
        self._entry = import_module(setup.entry)
        self._jail = Jail(setup)
        self._warmed: set[str] | None = None
        self._leaders: dict[str, int] = {}
        self._users: dict[str, User] = {}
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

    def kill_all(self) -> None:
        for name, leader in self._leaders.items():
            while processes.kill(leader, self._user_id(name)):
                pass

    def _start(self, order: Start, descriptors: list[int]) -> None:
        *pipes, answer = descriptors
        with socket.socket(fileno=answer) as judge:
            try:
                self._warm(order.warm)
                (self._folder / order.scratch).mkdir(mode=0o700)
                if self._mode is Mode.UNPRIVILEGED:
                    self._users[order.scratch] = borrow_user()
                if not (pid := os.fork()):
                    self._live(order, pipes, judge)
                self._leaders[order.scratch] = pid
            except (OSError, HostError) as error:
                judge.send(msgpack.encode(Failed(str(error))))
        for pipe in pipes:
            os.close(pipe)

    def _warm(self, modules: list[str]) -> None:
        if self._warmed is None or not self._warmed.issuperset(modules):
            self._entry.warm(modules)
            self._warmed = {*(self._warmed or ()), *modules}
            # A collection in a fork would otherwise copy every page that holds an object.
            gc.freeze()

    def _live(self, order: Start, pipes: list[int], judge: socket.socket) -> NoReturn:
        reader, writer, output = pipes
        try:
            with judge:
                try:
                    started = self._settle(order, output, judge)
                except (OSError, HostError) as error:
                    advice = f"\n{WAY_OUT}" if self._mode is Mode.CONFINED else ""
                    judge.send(msgpack.encode(Failed(f"{error}{advice}")))
                    raise
                judge.send(msgpack.encode(started))
            self._entry.serve(reader, writer)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)

    def _settle(self, order: Start, output: int, judge: socket.socket) -> Started:
        """In a fork: leave behind all that is the warm process's, and enter the jail."""
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.setsid()
        self._orders.close()
        for borrowed in self._users.values():
            borrowed.claim.close()
        _empty_stdin()
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.close(output)
        scratch = self._folder / order.scratch
        os.chdir(scratch)
        os.environ.update(scratch_environment(scratch))
        tempfile.tempdir = None
        memory = processes.own_size(b"VmRSS") - processes.own_size(b"RssFile")
        user = self._user_id(order.scratch)
        kernel.prctl(kernel.PR_SET_PDEATHSIG, signal.SIGKILL)
        self._jail.enter(order.limits, user, judge)
        return Started(os.getpid(), user, memory)

    def _user_id(self, name: str) -> int | None:
        return self._users[name].id if name in self._users else None

    def _bury(self, name: str) -> bool:
        """Whether the tree is gone. Until now its dead have kept their ids, and their CPU time, on view."""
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
    warm = None

    def leave(*_: object) -> NoReturn:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        if warm:
            warm.kill_all()
        _end_descendants()
        delete(folder)
        os._exit(0)

    with suppress(OSError):  # older gVisor lacks it, and there a tree is found by its user
        kernel.prctl(kernel.PR_SET_CHILD_SUBREAPER, 1)
    signal.signal(signal.SIGTERM, leave)
    setup = msgpack.decode(sys.stdin.buffer.read(), type=Setup)
    _empty_stdin()
    orders = socket.socket(fileno=int(sys.argv.pop()))
    orders.set_inheritable(False)
    try:
        warm = WarmProcess(orders, setup, folder)
        warm.serve()
    except BaseException:
        traceback.print_exc()
    finally:
        leave()


if __name__ == "__main__":
    main()
