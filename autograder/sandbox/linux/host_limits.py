"""The host's own limits. Code that met one of them could not be told from code that is wrong."""

import os
import resource
import sys

from autograder.errors import HostError
from autograder.limits import MEGABYTE, Limits
from autograder.sandbox.linux import processes

_LEAST_OPEN_FILES = 256
_MEMORY = {resource.RLIMIT_AS: ("-v", b"VmSize"), resource.RLIMIT_DATA: ("-d", b"VmData")}


def _hard(kind: int) -> int:
    hard = resource.getrlimit(kind)[1]
    return sys.maxsize if hard == resource.RLIM_INFINITY else hard


def memory_left_mb() -> int:
    """What `ulimit` lets this process grow by."""
    return min(_hard(kind) - processes.own_size(used) for kind, (_, used) in _MEMORY.items()) // MEGABYTE


def most_seconds() -> int:
    """The CPU time that `ulimit` allows a process."""
    return _hard(resource.RLIMIT_CPU)


def require_room(limits: Limits) -> None:
    """In a new runner: lift the soft limits, and raise `HostError` if a hard one is below `limits`."""
    for kind in (*_MEMORY, resource.RLIMIT_CPU, resource.RLIMIT_NPROC):
        hard = resource.getrlimit(kind)[1]
        resource.setrlimit(kind, (hard, hard))
    if (most := _hard(resource.RLIMIT_FSIZE)) < limits.disk_mb * MEGABYTE:
        raise _too_low("-f", f"files of {most / MEGABYTE:.1f} MB", limits, "disk_mb")
    for kind, (option, used) in _MEMORY.items():
        if _hard(kind) < sys.maxsize and (left := _hard(kind) - processes.own_size(used)) < (
            limits.memory_mb * MEGABYTE
        ):
            raise _too_low(option, f"{left // MEGABYTE} MB beyond what Python needs", limits, "memory_mb")
    for name in ("question_seconds", "load_seconds"):
        if (most := most_seconds()) < getattr(limits, name):
            raise _too_low("-t", f"{most} seconds of CPU time", limits, name)
    if (most := _hard(resource.RLIMIT_NOFILE)) < _LEAST_OPEN_FILES:
        raise HostError(
            f"`ulimit -n` allows {most} open files here. Raise it to {_LEAST_OPEN_FILES} or more."
        )
    # Root is exempt. Counting takes a while, and no user who is grading has thousands of threads.
    most = _hard(resource.RLIMIT_NPROC)
    if os.geteuid() and most < limits.processes + 2048 and most - _own_tasks() < limits.processes:
        raise _too_low("-u", f"you {most} processes and threads in all", limits, "processes")


def _own_tasks() -> int:
    own = (processes.look_at(pid) for pid in processes.all_pids() if processes.user_of(pid) == os.getuid())
    return sum(member.threads for member in own if member)


def _too_low(option: str, allowed: str, limits: Limits, name: str) -> HostError:
    return HostError(
        f"`ulimit {option}` allows {allowed} on this machine, but students are promised {name} = "
        f"{getattr(limits, name):g}, so right answers could fail. Raise the machine's limit, or set a lower "
        f"{name} under [limits] in assignment.toml."
    )


def memory_kills() -> int:
    """How often the kernel has killed a process because the machine, or a container, was out of memory."""
    return int(processes.read("/proc/vmstat").partition(b"\noom_kill ")[2].partition(b"\n")[0] or 0)


def require_not_killed_by_host(pid: int, seconds: float, memory_kills_before: int) -> None:
    """For a runner that has died by itself, after `seconds` of CPU time."""
    if seconds >= most_seconds() - 1:
        raise HostError("`ulimit -t` on this machine ended a student's code. Raise it, and grade again.")
    if processes.was_killed(pid) and memory_kills() > memory_kills_before:
        raise HostError(
            "This machine ran out of memory, and its kernel ended code that was within its limit. "
            "Grade again with fewer --jobs, or with more memory."
        )
