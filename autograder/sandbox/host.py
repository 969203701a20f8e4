"""Whether this machine has what the sandbox is made of."""

import sys

from autograder.errors import HostError
from autograder.limits import Limits
from autograder.sandbox.process import WAY_OUT


def missing_features() -> list[str]:
    if sys.platform != "linux":
        return ["The sandbox needs Linux."]
    from autograder.sandbox.linux import kernel, landlock, seccomp

    if not kernel.SUPPORTED:
        return ["The sandbox needs a 64-bit Python on x86_64 or aarch64."]
    missing = []
    if not landlock.version():
        missing.append(
            "Landlock, which guards files, is missing: the kernel is older than 5.13, or was started "
            "without `landlock` in `lsm=`, or a container blocks it."
        )
    if not seccomp.can_ask():
        missing.append("Seccomp with user notification, which guards sockets and processes, is missing.")
    return missing


def require_sandbox() -> None:
    """Raise `HostError` unless this host can keep the sandbox's promises."""
    if missing := missing_features():
        raise HostError("\n".join(["This machine cannot confine student code.", *missing, WAY_OUT]))


def reference_limits(limits: Limits) -> Limits:
    """Roomy limits for the reference solution, from whose needs the students' limits then follow."""
    memory_mb, seconds = 8192, 1800
    if sys.platform == "linux":
        from autograder.sandbox.linux.host_limits import memory_left_mb, most_seconds

        memory_mb = min(memory_mb, memory_left_mb() // 2)
        seconds = min(seconds, most_seconds())
    return limits.with_defaults_raised(
        call_seconds=min(seconds, 300),
        question_seconds=seconds,
        load_seconds=min(seconds, 600),
        first_try_seconds=min(seconds, 600),
        memory_mb=memory_mb,
    )
