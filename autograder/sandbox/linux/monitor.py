"""Holds a process tree to its limits on memory, processes and disk, whatever the judge is busy with."""

import errno
import os
import select
import time
from pathlib import Path
from threading import Lock, Thread

from autograder.errors import HostError
from autograder.limits import MEGABYTE, Limits
from autograder.sandbox.linux import kernel, processes, seccomp, syscalls
from autograder.sandbox.linux.messages import Started
from autograder.sandbox.linux.processes import Member
from autograder.sandbox.process import Usage
from autograder.sandbox.scratch import SMALLEST_FILE, disk_used, is_full

_INTERVAL = 0.025
_MAPPINGS_INTERVAL = 0.25  # reading them takes a millisecond
_SOCKET_BUFFER = 2**18
# Between `vfork` and `exec` two processes show the same memory, so a sum must stay too high for this long.
_SUM_PATIENCE = 1.0
# Nothing tells the size of a deleted file that only a mapping keeps. Ordinary code has one for a moment.
_UNMEASURED_FILES = 2


class Watch:
    """The gate is the descriptor on which the kernel asks leave for the calls in `syscalls.ASKED`."""

    def __init__(self, started: Started, gate: int | None, limits: Limits, scratch: Path) -> None:
        self.ended = False
        self._started, self._gate, self._limits, self._scratch = started, gate, limits, scratch
        self._pids = [started.pid]
        self._has_grown = False
        self._seconds_seen: dict[tuple[int, int], float] = {}
        self._sum_too_high_since: float | None = None
        self._mappings_read = time.monotonic()
        self._usage = Usage(0.0, True, None)
        self._fault: Exception | None = None
        self._lock = Lock()
        self._stopped, self._stop = os.pipe()
        Thread(target=self._patrol, daemon=True).start()

    def usage(self) -> Usage:
        with self._lock:
            if self._fault:
                raise self._fault
            if not self.ended:
                self._measure(search=self._has_grown)
            return self._usage

    def close(self) -> None:
        with self._lock:
            self._end()
        os.close(self._stop)
        self._check_room()

    def _patrol(self) -> None:
        descriptors = [self._stopped] if self._gate is None else [self._stopped, self._gate]
        poll = select.poll()
        for descriptor in descriptors:
            poll.register(descriptor, select.POLLIN)
        due = time.monotonic() + _INTERVAL
        try:
            while not self.ended:
                for descriptor, events in poll.poll(max(due - time.monotonic(), 0) * 1000):
                    if events == select.POLLIN:
                        seccomp.answer(descriptor, self._refusal)
                    else:
                        poll.unregister(descriptor)
                with self._lock:
                    if not self.ended and time.monotonic() >= due:
                        self._measure(search=self._has_grown or self._gate is None)
                        due = time.monotonic() + _INTERVAL
        except Exception as fault:
            self._fault = fault  # ours, so it must not pass for a crash of the student's
        finally:
            # Whatever stopped the patrol, nothing runs on unwatched.
            with self._lock:
                self._end()
            for descriptor in descriptors:
                os.close(descriptor)

    def _refusal(self, call: int, target: int) -> int:
        leader = self._started.pid
        if _is_among(call, syscalls.SIGNALS):
            inside = target in (0, -leader) or (target > 0 and processes.in_session(target, leader))
            return 0 if inside else errno.EPERM
        with self._lock:
            if _is_among(call, syscalls.MOVES):
                return 0
            self._has_grown = True
            if not self.ended and _tasks(self._members(search=True)) >= self._limits.processes:
                self._end("processes")
            return errno.EAGAIN if self.ended else 0

    def _members(self, *, search: bool) -> list[Member]:
        if search:
            self._pids = processes.pids_of(self._started.pid, self._started.user)
        return [member for pid in self._pids if (member := processes.look_at(pid))]

    def _measure(self, *, search: bool) -> None:
        members = self._members(search=search)
        self._usage = Usage(self._seconds(members), any(member.runnable for member in members), None)
        files, sockets = processes.unnamed_files(members)
        if _tasks(members) > self._limits.processes:
            self._end("processes")
        elif self._passes_memory(members, sockets * _SOCKET_BUFFER):
            self._end("memory_mb")
        elif self._passes_disk(members, files):
            self._end("disk_mb")
        elif not any(member.pid == self._started.pid and member.folder for member in members):
            self._end()
        self._check_room()

    def _check_room(self) -> None:
        """Code that is within its limit, and cannot write, is not at fault."""
        if not self._usage.exceeded and is_full(self._scratch):
            folder = self._scratch.parent.parent
            raise HostError(f"The disk that holds {folder} is full. Make room, or set TMPDIR to another.")

    def _seconds(self, members: list[Member]) -> float:
        """Two sums that both fall short: of children that nobody waits for, and of those we never saw."""
        self._seconds_seen.update(((member.pid, member.born), member.seconds) for member in members)
        waited_for = sum(member.seconds + member.children_seconds for member in members)
        return max(waited_for, sum(self._seconds_seen.values()), self._usage.cpu_seconds)

    def _passes_memory(self, members: list[Member], buffers: int) -> bool:
        allowed = self._started.warm_memory + self._limits.memory_mb * MEGABYTE - buffers
        sizes = [member.memory() for member in members]
        if any(max(size) > allowed for size in sizes):
            return True
        total = sum(size.now for size in sizes)
        if total > allowed:
            total = sum(member.memory_share() for member in members)
        if total <= allowed:
            self._sum_too_high_since = None
            return False
        now = time.monotonic()
        self._sum_too_high_since = self._sum_too_high_since or now
        return total > 3 * allowed or now - self._sum_too_high_since > _SUM_PATIENCE

    def _passes_disk(self, members: list[Member], deleted: dict[int, int]) -> bool:
        room = self._limits.disk_mb * MEGABYTE - sum(max(size, SMALLEST_FILE) for size in deleted.values())
        if disk_used(self._scratch, room) > room:
            return True
        if time.monotonic() - self._mappings_read < _MAPPINGS_INTERVAL:
            return False
        self._mappings_read = time.monotonic()
        mapped = {inode for member in members for inode in member.deleted_mappings(bytes(self._scratch))}
        # Open files are listed again, for those made since the first time.
        still_open, _ = processes.unnamed_files(members)
        return len(mapped - deleted.keys() - still_open.keys()) > _UNMEASURED_FILES

    def _end(self, exceeded: str | None = None) -> None:
        if not self.ended:
            processes.kill(self._started.pid, self._started.user)
            self._usage = Usage(self._usage.cpu_seconds, False, exceeded)
            self.ended = True


def _tasks(members: list[Member]) -> int:
    return sum(member.threads for member in members)


def _is_among(call: int, names: str) -> bool:
    return call in map(kernel.call_numbers().get, names.split())
