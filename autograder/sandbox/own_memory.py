"""Limits the memory of the judge itself, where the tests and the reference run."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

import psutil

from autograder.limits import MEGABYTE

_IS_ENFORCED = sys.platform == "linux" and find_spec("resource") is not None
if _IS_ENFORCED:
    import resource


class MemoryLimit:
    """Makes an allocation past the limit raise `MemoryError`. Only Linux enforces it."""

    def __init__(self, student_megabytes: int) -> None:
        self.allow_for(student_megabytes)
        self._process = psutil.Process()
        self._hosts = resource.getrlimit(resource.RLIMIT_DATA) if _IS_ENFORCED else (0, 0)

    def allow_for(self, student_megabytes: int) -> None:
        """The judge may hold the reference's result, the student's, and copies made in comparing them."""
        self.megabytes = 2 * student_megabytes + 1024

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Allow `megabytes` more than the judge holds now."""
        with self._set(self._process.memory_info().data + self.megabytes * MEGABYTE if _IS_ENFORCED else 0):
            yield

    @contextmanager
    def lifted(self) -> Iterator[None]:
        """For starting a process, which would inherit the limit."""
        with self._set(self._hosts[0]):
            yield

    def hosts_is_lower(self) -> bool:
        """Whether `ulimit -v` or `ulimit -d` leaves the judge less than its limit."""
        if not _IS_ENFORCED:
            return False
        used = self._process.memory_info()
        limits = {self._hosts[0]: used.data, resource.getrlimit(resource.RLIMIT_AS)[0]: used.vms}
        return any(0 <= limit < size + self.megabytes * MEGABYTE for limit, size in limits.items())

    @contextmanager
    def _set(self, size: int) -> Iterator[None]:
        if not _IS_ENFORCED:
            yield
            return
        before = resource.getrlimit(resource.RLIMIT_DATA)
        soft, hard = self._hosts
        resource.setrlimit(resource.RLIMIT_DATA, (size if soft < 0 else min(size, soft), hard))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_DATA, before)
