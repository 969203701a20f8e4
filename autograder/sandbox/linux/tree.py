"""The judge's side of one runner and its forks, which share a sandbox and a scratch folder."""

import os
import select
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from autograder.errors import HostError
from autograder.sandbox.freezing import PIPE_NAMES, PROCESS_ID, pipes_folder
from autograder.sandbox.linux.monitor import Watch
from autograder.sandbox.linux.pipes import Pipes
from autograder.sandbox.process import ProcessOutput, Usage
from autograder.sandbox.scratch import listing

_THAW_SECONDS = 10  # after which the judge loads the code again instead


class ProcessTree:
    """Lives until the last of its processes and frozen forks is closed."""

    def __init__(self, watch: Watch, scratch: Path, user: int | None, on_close: Callable[[], None]) -> None:
        self.watch, self.scratch = watch, scratch
        self._user, self._on_close = user, on_close
        self._open: dict[ForkedProcess | FrozenProcess, int] = {}

    def add(self, member: "ForkedProcess | FrozenProcess", pid: int) -> None:
        self._open[member] = pid

    def remove(self, member: "ForkedProcess | FrozenProcess") -> None:
        if (pid := self._open.pop(member, None)) is None:
            return
        if self._open:
            self.watch.end(pid)
            return
        try:
            self.watch.close()
        finally:
            self._on_close()

    def close(self) -> None:
        for member in list(self._open):
            with suppress(HostError):
                member.close()

    def thaw(self, frozen: int) -> "ForkedProcess | None":
        paths = [pipes_folder(self.scratch) / name for name in PIPE_NAMES]
        with ExitStack() as names, ExitStack() as unless_thawed:
            ends = []
            # A named pipe opens for writing alone only once it has a reader.
            for path, flags in zip(paths, (os.O_RDWR, os.O_RDONLY, os.O_RDONLY), strict=True):
                try:
                    os.mkfifo(path, 0o600)
                    names.callback(path.unlink)
                    if self._user is not None:
                        os.chown(path, self._user, self._user)
                    ends.append(os.open(path, flags | os.O_NONBLOCK))
                except OSError:  # some containers' disks have no named pipes
                    return None
                unless_thawed.callback(os.close, ends[-1])
            if not self.watch.signal_waiting(frozen, signal.SIGUSR1):
                return None
            pid = self._greeting(ends[1], frozen)
            if pid is None or not self.watch.add_runner(pid, is_frozen=False):
                self.watch.end_all()  # or a fork that comes late would count as the student's
                return None
            unless_thawed.pop_all()
        return ForkedProcess(self, pid, Pipes(*ends))

    def _greeting(self, replies: int, frozen: int) -> int | None:
        poll = select.poll()
        poll.register(replies, select.POLLIN)
        deadline = time.monotonic() + _THAW_SECONDS
        while not poll.poll(50):
            if time.monotonic() > deadline or self.watch.was_dropped(frozen):
                return None
        try:
            greeting = os.read(replies, PROCESS_ID.size)
        except BlockingIOError:
            return None
        return PROCESS_ID.unpack(greeting)[0] if len(greeting) == PROCESS_ID.size else None


class ForkedProcess:
    def __init__(self, tree: ProcessTree, pid: int, pipes: Pipes) -> None:
        self._tree, self._watch, self._pid, self._pipes = tree, tree.watch, pid, pipes
        self._closed = False
        tree.add(self, pid)

    def send(self, data: bytes) -> None:
        if not self._closed:
            self._watch.turn_to(self._pid)
            self._pipes.send(data)

    def receive(self, timeout: float) -> ProcessOutput:
        if self._closed:
            return ProcessOutput(b"", b"", True)
        self._watch.turn_to(self._pid)
        return self._pipes.receive(timeout, is_dead=self._watch.has_ended(self._pid))

    def usage(self) -> Usage:
        return self._watch.usage(self._pid)

    def adopt(self, pid: int, *, no_new_files: bool) -> "FrozenProcess | None":
        if not self._watch.add_runner(pid, is_frozen=True):
            return None
        return FrozenProcess(self._tree, pid, no_new_files)

    def is_as_measured(self) -> bool:
        return self._watch.is_as_measured()

    def was_dropped(self) -> bool:
        return self._watch.was_dropped(self._pid)

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            try:
                self._tree.remove(self)
            finally:
                self._pipes.close()


class FrozenProcess:
    def __init__(self, tree: ProcessTree, pid: int, no_new_files: bool) -> None:
        self._tree, self._pid, self._no_new_files = tree, pid, no_new_files
        self._files = listing(tree.scratch)
        tree.add(self, pid)

    def thaw(self) -> ForkedProcess | None:
        if self._tree.watch.was_dropped(self._pid):
            return None
        files = listing(self._tree.scratch)
        is_as_it_was = self._files == files if self._no_new_files else self._files <= files
        return self._tree.thaw(self._pid) if is_as_it_was else None

    def close(self) -> None:
        self._tree.remove(self)
