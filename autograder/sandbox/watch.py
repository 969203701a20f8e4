"""Holds a process tree to its limits on memory, processes and disk, whatever the judge is busy with."""

import os
import select
import signal
import time
from contextlib import suppress
from pathlib import Path
from threading import Lock, Thread

from autograder.limits import MEGABYTE, Limits
from autograder.sandbox import tree
from autograder.sandbox.orders import Started
from autograder.sandbox.process import Usage
from autograder.sandbox.scratch import disk_used

_INTERVAL = 0.025


class Watch:
    def __init__(self, started: Started, limits: Limits, scratch: Path) -> None:
        self.ended = False
        self._started, self._limits, self._scratch = started, limits, scratch
        self._pids = [started.pid]
        self._seconds_by_member: dict[tuple[int, int], float] = {}
        self._usage = Usage(0, True, None)
        self._lock = Lock()
        self._stopped, self._stop = os.pipe()
        Thread(target=self._patrol, daemon=True).start()

    def usage(self) -> Usage:
        with self._lock:
            if not self.ended:
                self._measure()
            return self._usage

    def close(self) -> None:
        with self._lock:
            self._end()
        os.close(self._stop)

    def _patrol(self) -> None:
        poll = select.poll()
        poll.register(self._stopped, select.POLLIN)
        while not poll.poll(_INTERVAL * 1000):
            with self._lock:
                if self.ended:
                    break
                self._pids = [pid for pid in tree.all_pids() if tree.in_session(pid, self._started.pid)]
                self._measure()
        os.close(self._stopped)

    def _measure(self) -> None:
        members = [member for pid in self._pids if (member := tree.look_at(pid))]
        seconds = sum(member.seconds + member.children_seconds for member in members)
        limits = self._limits
        exceeded = None
        if sum(member.threads for member in members) > limits.processes:
            exceeded = "processes"
        elif sum(m.memory()[0] - self._started.warm_memory for m in members) > limits.memory_mb * MEGABYTE:
            exceeded = "memory_mb"
        elif disk_used(self._scratch, limits.disk_mb * MEGABYTE) > limits.disk_mb * MEGABYTE:
            exceeded = "disk_mb"
        self._usage = Usage(max(seconds, self._usage.cpu_seconds), any(m.runnable for m in members), exceeded)
        if exceeded or not any(member.pid == self._started.pid and member.folder for member in members):
            self._end()

    def _end(self) -> None:
        self.ended = True
        self._usage = self._usage._replace(runnable=False)
        with suppress(ProcessLookupError):
            os.killpg(self._started.pid, signal.SIGKILL)
