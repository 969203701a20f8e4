"""Holds a process tree to its limits on memory, processes and disk, whatever the judge is busy with.

A tree may have several runners: the first, its frozen forks, and those thawed from them. It is one runner's
turn at a time, and that one answers for every process that is not a runner. The others wait.
"""

import errno
import os
import select
import signal
import time
from contextlib import suppress
from pathlib import Path
from threading import Lock, Thread

from autograder.errors import HostError
from autograder.limits import Limits
from autograder.sandbox.freezing import MOST_FORKS
from autograder.sandbox.linux import host_limits, kernel, processes, seccomp, syscalls
from autograder.sandbox.linux.messages import Started
from autograder.sandbox.linux.meter import Meter, tasks
from autograder.sandbox.linux.processes import Member
from autograder.sandbox.process import Usage
from autograder.sandbox.scratch import is_full

_INTERVAL = 0.025
_CALM_INTERVAL = 0.1  # for one process that is far from its limits: each look costs it a millisecond
# Measuring the runners that wait takes milliseconds for each, so it gets about a fiftieth of the time.
_WAITING_INTERVALS = 0.25, 2.0
_UNMEASURED_SECONDS = 0.01  # too few to use up what `Meter.has_room` leaves


class Watch:
    """The gate is the descriptor on which the kernel asks permission for the calls in `syscalls.ASKED`."""

    def __init__(self, started: Started, gate: int | None, limits: Limits, scratch: Path) -> None:
        self._started, self._gate, self._limits, self._scratch = started, gate, limits, scratch
        self._meter = Meter(started, limits, scratch)
        self._all_ended = False
        self._births = 0  # of processes and threads, as the gate has allowed them
        self._runners_born: set[tuple[int, int]] = set()  # each by its pid and its time
        self._current = started.pid
        self._pids = [started.pid]
        self._usages = {started.pid: Usage(0.0, True, None)}  # of each runner
        self._ended: set[int] = set()
        self._waiting: dict[int, Member] = {}  # as last seen, the dead included until they are waited for
        self._waiting_due = 0.0
        self._was_crowded = False  # at the last look, the current runner left too little for those that wait
        self._due = time.monotonic() + (_INTERVAL if gate is None else _CALM_INTERVAL)
        self._frozen_count = 0
        self._seconds = 0.0
        self._measured_at = 0.0  # on the first runner's CPU clock
        self._seconds_seen: dict[tuple[int, int], float] = {}
        self._memory_kills = host_limits.memory_kills()
        self._fault: Exception | None = None
        self._lock = Lock()
        self._stopped, self._stop = os.pipe()
        Thread(target=self._keep_watch, daemon=True).start()

    @property
    def _may_have_strangers(self) -> bool:
        """Whether there can be a process that is not a runner. Finding one means going through all /proc."""
        return self._births > len(self._runners_born) if self._gate is not None else bool(self._runners_born)

    def turn_to(self, runner: int) -> None:
        if runner != self._current:
            with self._lock:
                self._turn_to(runner)

    def usage(self, runner: int) -> Usage:
        with self._lock:
            if self._fault:
                raise self._fault
            if not self.has_ended(runner):
                self._turn_to(runner)
                self._measure(search=self._may_have_strangers)
            return self._usages[runner]

    def is_as_measured(self) -> bool:
        with self._lock:
            if self._gate is None or self._births or self._fault or self.has_ended(self._current):
                return False
            seconds = processes.exact_seconds(self._current)
            is_soon = seconds is not None and seconds - self._measured_at < _UNMEASURED_SECONDS
            return is_soon and self._meter.has_room()

    def has_ended(self, runner: int) -> bool:
        return self._all_ended or runner in self._ended

    def was_dropped(self, runner: int) -> bool:
        """Whether a runner has died for no doing of its own, or while it was another's turn."""
        if runner == self._current:
            return self._all_ended and runner not in self._ended and not self._fault
        with self._lock:
            return self.has_ended(runner) or not self._is_waiting(runner)

    def add_runner(self, pid: int, *, is_frozen: bool) -> bool:
        """Take a process of the tree for a runner, if it is one. `pid` is the word of the student's code."""
        with self._lock:
            others = {one.pid: one for one in self._members(search=True) if one.pid != self._current}
            self._frozen_count += is_frozen
            if self._all_ended or pid not in others or (is_frozen and self._frozen_count > MOST_FORKS):
                return False
            self._waiting[pid] = others.pop(pid)
            self._runners_born.add((pid, self._waiting[pid].born))
            self._usages[pid] = Usage(0.0, True, None)
            self._ended.discard(pid)
            if is_frozen and others:  # a pool of workers, say, which a fork would lack
                self._drop(pid)
            return pid not in self._ended

    def signal_waiting(self, runner: int, number: int) -> bool:
        with self._lock:
            return not self.has_ended(runner) and self._signal(runner, number)

    def end(self, runner: int) -> None:
        with self._lock:
            if runner == self._current:
                self._end_current()
            else:
                self._drop(runner)
        self._check_room()

    def end_all(self) -> None:
        with self._lock:
            self._end_all()

    def close(self) -> None:
        self.end_all()
        os.close(self._stop)
        self._check_room()

    def _keep_watch(self) -> None:
        descriptors = [self._stopped] if self._gate is None else [self._stopped, self._gate]
        poll = select.poll()
        for descriptor in descriptors:
            poll.register(descriptor, select.POLLIN)
        try:
            while not self._all_ended:
                for descriptor, events in poll.poll(max(self._due - time.monotonic(), 0) * 1000):
                    if events == select.POLLIN:
                        seccomp.answer(descriptor, self._refusal)
                    else:
                        poll.unregister(descriptor)
                with self._lock:
                    if not self._all_ended and time.monotonic() >= self._due:
                        self._measure(search=self._may_have_strangers or self._gate is None)
                    if not self._all_ended:
                        self._measure_waiting()
        except Exception as fault:
            self._fault = fault  # ours, so it must not pass for a crash of the student's
        finally:
            # Whatever stopped this thread, nothing runs on unwatched.
            self.end_all()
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
            self._births += 1
            self._due = min(self._due, time.monotonic() + _INTERVAL)
            if not self._all_ended and tasks(self._members(search=True)) >= self._limits.processes:
                self._end_current("processes")
            elif self._meter.has_too_many_threads(self._look_at_waiting()):
                self._drop(*self._waiting)
            return errno.EAGAIN if self._all_ended else 0

    def _turn_to(self, runner: int) -> None:
        if runner == self._current or runner not in self._waiting:
            return
        if before := processes.look_at(self._current):
            self._count_seconds(self._members(search=False))
            self._waiting[before.pid] = before
        self._current = self._waiting.pop(runner).pid

    def _members(self, *, search: bool) -> list[Member]:
        """Less the runners that wait."""
        if search:
            self._pids = processes.pids_of(self._started.pid, self._started.user)
        pids = (pid for pid in self._pids if pid not in self._waiting)
        return [member for pid in pids if (member := processes.look_at(pid))]

    def _look_at_waiting(self) -> list[Member]:
        now = ((processes.look_at(pid), before.born) for pid, before in self._waiting.items())
        self._waiting = {member.pid: member for member, born in now if member and member.born == born}
        return list(self._waiting.values())

    def _is_waiting(self, pid: int) -> bool:
        now, before = processes.look_at(pid), self._waiting.get(pid)
        return bool(now and before and now.born == before.born and now.folder)

    def _signal(self, runner: int, number: int) -> bool:
        with suppress(ProcessLookupError):
            if self._is_waiting(runner):
                os.kill(runner, number)
                return True
        return False

    def _measure_waiting(self) -> None:
        if self._waiting and (began := time.monotonic()) >= self._waiting_due:
            alive = [member for member in self._look_at_waiting() if member.pid not in self._ended]
            members = self._members(search=self._may_have_strangers or self._gate is None)
            working = [member for member in members if member.pid not in self._ended]
            surplus = self._meter.surplus(alive, working)
            # A runner on its way past its own limit is about to be ended, and its forks are needed then.
            is_crowded = bool(surplus) and not self._meter.surplus(alive, [])
            if self._was_crowded or not is_crowded:
                self._drop(*(member.pid for member in surplus))
            self._was_crowded = is_crowded
            soonest, latest = _WAITING_INTERVALS
            now = time.monotonic()
            self._waiting_due = now + min(max(50 * (now - began), soonest), latest)

    def _measure(self, *, search: bool) -> None:
        if search or self._gate is not None:
            self._due = time.monotonic() + _INTERVAL
        self._measured_at = processes.exact_seconds(self._started.pid) or 0.0
        members = self._members(search=search)
        self._count_seconds(members)
        itself = next((member for member in members if member.pid == self._current), None)
        if self._current in self._ended:
            if self._meter.exceeded([member for member in members if member is not itself]):
                self._end_all()
        elif exceeded := self._meter.exceeded(members):
            self._end_current(exceeded)
        elif itself is None or not itself.folder:
            seconds = itself.seconds if itself else 0
            host_limits.require_not_killed_by_host(self._current, seconds, self._memory_kills)
            self._end_current()
        elif self._gate is not None and tasks(members) == 1 and self._meter.had_room:
            self._due = time.monotonic() + _CALM_INTERVAL
        self._check_room()

    def _count_seconds(self, members: list[Member]) -> None:
        """Two sums that both fall short: of children that nobody waits for, and of those we never saw."""
        everyone = [*members, *self._waiting.values()]
        self._seconds_seen.update(((member.pid, member.born), member.seconds) for member in everyone)
        waited_for = sum(member.seconds + member.children_seconds for member in everyone)
        before, self._seconds = (
            self._seconds,
            max(waited_for, sum(self._seconds_seen.values()), self._seconds),
        )
        if not self.has_ended(self._current):
            seconds = self._usages[self._current].cpu_seconds + self._seconds - before
            runnable = any(member.runnable for member in members)
            self._usages[self._current] = Usage(seconds, runnable, None, self._meter.peak_memory)

    def _check_room(self) -> None:
        """Code that is within its limit, and cannot write, is not at fault."""
        if not self._usages[self._current].exceeded and is_full(self._scratch):
            folder = self._scratch.parent.parent
            raise HostError(f"The disk that holds {folder} is full. Make room, or set TMPDIR to another.")

    def _drop(self, *runners: int) -> None:
        for runner in runners:
            self._signal(runner, signal.SIGKILL)
            self._ended.add(runner)

    def _end_current(self, exceeded: str | None = None) -> None:
        """The runners that wait live on, unless this one leaves processes or too many files behind."""
        runner = self._current
        if self.has_ended(runner):
            if exceeded:
                self._end_all()
            return
        self._usages[runner] = self._usages[runner]._replace(runnable=False, exceeded=exceeded)
        self._ended.add(runner)
        pids = [member.pid for member in self._members(search=True)] if self._waiting else []
        if pids != [runner] or exceeded in ("processes", "disk_mb"):
            self._end_all()
            return
        with suppress(ProcessLookupError):
            os.kill(runner, signal.SIGKILL)

    def _end_all(self) -> None:
        if not self._all_ended:
            processes.kill(self._started.pid, self._started.user)
            self._usages[self._current] = self._usages[self._current]._replace(runnable=False)
            self._all_ended = True


def _is_among(call: int, names: str) -> bool:
    return call in map(kernel.call_numbers().get, names.split())
