"""Says which limit, if any, a group of processes has passed."""

import time
from pathlib import Path

from autograder.limits import MEGABYTE, Limits
from autograder.sandbox.linux import processes
from autograder.sandbox.linux.messages import Started
from autograder.sandbox.linux.processes import Member
from autograder.sandbox.scratch import SMALLEST_FILE, disk_used

_MAPPINGS_INTERVAL = 0.25  # reading them takes a millisecond
_INTERVAL_PER_DATA_FILE = 0.0001  # keeps a data set of many files from taking up the judge's time
_SOCKET_BUFFER = 2**18
# Between `vfork` and `exec` two processes show the same memory, so a sum must stay too high for this long.
_SUM_PATIENCE = 1.0
# Nothing tells the size of a deleted file that only a mapping keeps. Ordinary code has one for a moment.
_UNMEASURED_FILES = 2
_ROOM_IN_MEMORY, _ROOM_ON_DISK = 512 * MEGABYTE, 256 * MEGABYTE


class Meter:
    def __init__(self, started: Started, limits: Limits, scratch: Path) -> None:
        self.peak_memory = 0  # beyond what the warm process had
        self.had_room = False  # at the last look, memory and disk were far from their limits
        self._started, self._limits, self._scratch = started, limits, scratch
        self._memory = started.warm_memory + limits.memory_mb * MEGABYTE
        self._disk = started.data_size + limits.disk_mb * MEGABYTE
        self._disk_used = started.data_size  # at the last look
        self._sum_too_high_since: float | None = None
        self._mappings_read = time.monotonic()
        data_files = started.data_size // SMALLEST_FILE
        self._folder_interval = _INTERVAL_PER_DATA_FILE * data_files if data_files > 100 else 0
        self._folder_read = time.monotonic()
        self._mapped_nothing: dict[int, tuple[int, float | None]] = {}  # by pid: its birth, and its CPU time

    def has_room(self) -> bool:
        """Whether a lone runner is far from its limits. A file can grow in no time, so it looks again."""
        if not self.had_room:
            return False
        room = self._disk - _ROOM_ON_DISK
        return not self._folder_interval and disk_used(self._scratch, room) <= room

    def exceeded(self, members: list[Member]) -> str | None:
        """For the runner whose turn it is, and all that it has started."""
        files, sockets = processes.unnamed_files(members)
        self.had_room = False
        if tasks(members) > self._limits.processes:
            return "processes"
        if self._passes_memory(members, sockets * _SOCKET_BUFFER):
            return "memory_mb"
        if self._passes_disk(members, files):
            return "disk_mb"
        self.had_room = (
            not (files or sockets)
            and self.peak_memory + _ROOM_IN_MEMORY <= self._limits.memory_mb * MEGABYTE
            and self._disk_used + _ROOM_ON_DISK <= self._disk
        )
        return None

    def surplus(self, waiting: list[Member], working: list[Member]) -> list[Member]:
        """The runners that must go, oldest first. Those that wait get only the memory that is left over."""
        files, sockets = processes.unnamed_files(waiting)
        if (
            self.has_too_many_threads(waiting)
            or _size_of(files) > self._limits.disk_mb * MEGABYTE
            or self._hides_files(waiting, files)
        ):
            return waiting
        excess = sockets * _SOCKET_BUFFER - self._memory
        if excess + sum(member.memory().now for member in [*waiting, *working]) <= 0:
            return []
        excess += sum(member.memory_share() for member in working)
        shares = [member.memory_share() for member in waiting]
        return [member for at, member in enumerate(waiting) if excess + sum(shares[at:]) > 0]

    def has_too_many_threads(self, waiting: list[Member]) -> bool:
        return tasks(waiting) - len(waiting) > self._limits.processes

    def _passes_memory(self, members: list[Member], buffers: int) -> bool:
        allowed = self._memory - buffers
        sizes = [member.memory() for member in members]
        peak = max((max(size) for size in sizes), default=0)
        self.peak_memory = max(self.peak_memory, peak - self._started.warm_memory)
        if peak > allowed:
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
        now = time.monotonic()
        room = self._disk - _size_of(deleted)
        if now - self._folder_read >= self._folder_interval:
            self._folder_read = now
            self._disk_used = disk_used(self._scratch, room)
            if self._disk_used > room:
                return True
        if now - self._mappings_read < _MAPPINGS_INTERVAL:
            return False
        self._mappings_read = now
        return self._hides_files(members, deleted)

    def _hides_files(self, members: list[Member], deleted: dict[int, int]) -> bool:
        lines = [line for member in members for line in self._mappings_of(member)]
        mapped = {int(line.split()[4]) for line in lines if line.endswith(b" (deleted)")}
        if len(mapped) <= _UNMEASURED_FILES:
            return False
        # Open files are listed again, for those made since the first time.
        still_open, _ = processes.unnamed_files(members)
        return len(mapped - deleted.keys() - still_open.keys()) > _UNMEASURED_FILES

    def _mappings_of(self, member: Member) -> list[bytes]:
        """A process that had no file of the scratch folder mapped, and has not run since, still has none."""
        now = member.born, processes.exact_seconds(member.pid)
        if now[1] is not None and self._mapped_nothing.get(member.pid) == now:
            return []
        if not (lines := member.mappings_below(bytes(self._scratch))):
            self._mapped_nothing[member.pid] = now
        return lines


def tasks(members: list[Member]) -> int:
    return sum(member.threads for member in members)


def _size_of(files: dict[int, int]) -> int:
    return sum(max(size, SMALLEST_FILE) for size in files.values())
