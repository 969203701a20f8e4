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
_ROOM_IN_MEMORY, _ROOM_ON_DISK = 256 * MEGABYTE, 32 * MEGABYTE


class Meter:
    def __init__(self, started: Started, limits: Limits, scratch: Path) -> None:
        self.peak_memory = 0  # beyond what the warm process had
        self._started, self._limits, self._scratch = started, limits, scratch
        self._memory = started.warm_memory + limits.memory_mb * MEGABYTE
        self._sum_too_high_since: float | None = None
        self._mappings_read = time.monotonic()
        data_files = started.data_size // SMALLEST_FILE
        self._folder_interval = _INTERVAL_PER_DATA_FILE * data_files if data_files > 100 else 0
        self._folder_read = time.monotonic()
        self._has_unnamed = False

    def has_room(self) -> bool:
        """Whether a lone runner is far from its limits. A file can grow in no time, so it looks again."""
        if self._has_unnamed or self.peak_memory + _ROOM_IN_MEMORY > self._limits.memory_mb * MEGABYTE:
            return False
        room = self._limits.disk_mb * MEGABYTE + self._started.data_size - _ROOM_ON_DISK
        return not self._folder_interval and disk_used(self._scratch, room) <= room

    def exceeded(self, members: list[Member]) -> str | None:
        """For the runner whose turn it is, and all that it has started."""
        files, sockets = processes.unnamed_files(members)
        self._has_unnamed = bool(files or sockets)
        if tasks(members) > self._limits.processes:
            return "processes"
        if self._passes_memory(members, sockets * _SOCKET_BUFFER):
            return "memory_mb"
        return "disk_mb" if self._passes_disk(members, files) else None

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
        room = self._limits.disk_mb * MEGABYTE + self._started.data_size - _size_of(deleted)
        if now - self._folder_read >= self._folder_interval:
            self._folder_read = now
            if disk_used(self._scratch, room) > room:
                return True
        if now - self._mappings_read < _MAPPINGS_INTERVAL:
            return False
        self._mappings_read = now
        return self._hides_files(members, deleted)

    def _hides_files(self, members: list[Member], deleted: dict[int, int]) -> bool:
        mapped = {inode for member in members for inode in member.deleted_mappings(bytes(self._scratch))}
        if len(mapped) <= _UNMEASURED_FILES:
            return False
        # Open files are listed again, for those made since the first time.
        still_open, _ = processes.unnamed_files(members)
        return len(mapped - deleted.keys() - still_open.keys()) > _UNMEASURED_FILES


def tasks(members: list[Member]) -> int:
    return sum(member.threads for member in members)


def _size_of(files: dict[int, int]) -> int:
    return sum(max(size, SMALLEST_FILE) for size in files.values())
