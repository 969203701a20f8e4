"""Starts the processes that run student code. Only this package knows the kernel.

Imports here are late: the warm process pays for whatever this file loads, and Windows lacks much of it.
"""

import sys

from autograder.sandbox.host import require_sandbox
from autograder.sandbox.process import Confinement, Launcher, Mode

__all__ = ["open_launcher", "require_sandbox"]


def open_launcher(entry: str, confinement: Confinement) -> Launcher:
    """A launcher for the module named `entry`. Returns at once, while its warm process starts."""
    mode = confinement.mode
    if mode is Mode.SPAWNED or (mode is Mode.UNCONFINED and sys.platform != "linux"):
        from autograder.sandbox.plain.launcher import SpawningLauncher

        return SpawningLauncher(entry)
    if mode is Mode.CONFINED or sys.platform != "linux":
        require_sandbox()
    from autograder.sandbox.linux.launcher import ForkingLauncher

    return ForkingLauncher(entry, confinement)
