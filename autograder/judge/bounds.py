"""Limits the time of the judge itself, where the tests and the reference run."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from traceback import walk_stack

from autograder.limits import Limits
from autograder.sandbox.own_memory import MemoryLimit

_TICK = 0.5
_IDLE = 0.002  # CPU seconds in a tick: a process that only waits for a core still gets more


class OutOfTime(BaseException):
    """Not an `Exception`, which a test or Hypothesis could catch."""


def preparation_seconds(limits: Limits) -> float:
    """For loading the tests or the reference, or recording one test. Generating inputs is slow."""
    return max(limits.question_seconds, 120)


@contextmanager
def time_limit(seconds: float) -> Iterator[bool]:
    """Raise `OutOfTime` in the running line after `seconds` of CPU time, or as many of sleep.

    Gives whether it applies: inside another limit, only that one does.
    A loop inside C code takes no exception. A second timer then ends the process, and the pool says where.
    """
    if not hasattr(signal, "setitimer") or signal.getitimer(signal.ITIMER_PROF)[0]:
        yield False
        return
    asleep, cpu_seconds = 0.0, time.process_time()

    def interrupt(*_: object) -> None:
        raise OutOfTime(f"it ran for more than {seconds:g} seconds (raise `question_seconds` if it must)")

    def tick(*_: object) -> None:
        nonlocal asleep, cpu_seconds
        before, cpu_seconds = cpu_seconds, time.process_time()
        asleep += _TICK if cpu_seconds - before < _IDLE and not _waits_for_runner() else 0
        if asleep > seconds:
            interrupt()

    signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds, _TICK)
    signal.setitimer(signal.ITIMER_VIRTUAL, 1.5 * seconds + 1)
    signal.signal(signal.SIGALRM, tick)
    signal.setitimer(signal.ITIMER_REAL, _TICK, _TICK)
    try:
        yield True
    finally:
        for timer in (signal.ITIMER_PROF, signal.ITIMER_VIRTUAL, signal.ITIMER_REAL):
            signal.setitimer(timer, 0)


def _waits_for_runner() -> bool:
    """The runner's own limits bound that wait. A test may call it from any thread."""
    frames = (frame for innermost in sys._current_frames().values() for frame, _ in walk_stack(innermost))
    return any(str(frame.f_globals.get("__name__")).startswith("autograder.remote.") for frame in frames)


def describe_fault(error: BaseException, memory: MemoryLimit) -> str:
    """What went wrong in the tests or the reference, for their author."""
    if isinstance(error, MemoryError) and memory.hosts_is_lower():
        return "MemoryError: it needed more memory than this machine's `ulimit` allows."
    if isinstance(error, MemoryError):
        return f"MemoryError: it needed more than {memory.megabytes} MB (raise `memory_mb` if it must)."
    return f"{type(error).__name__}: {getattr(error, 'msg', error)}".strip()[:2000]
