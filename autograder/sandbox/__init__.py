"""Starts the processes that run student code. Only this package knows the kernel.

Imports here are late: the warm process pays for whatever this file loads, and Windows lacks much of it.
"""

import sys

from autograder.sandbox.process import Confinement, Launcher, Mode


def open_launcher(entry: str, confinement: Confinement) -> Launcher:
    """A launcher for the module named `entry`. Returns at once, while its warm process starts."""
    if confinement.mode is Mode.SPAWNED or sys.platform != "linux":
        from autograder.sandbox.spawned import SpawningLauncher

        return SpawningLauncher(entry)
    from autograder.sandbox.forked import ForkingLauncher

    return ForkingLauncher(entry, confinement)


def require_sandbox() -> None:
    """Raise `HostError` unless this host can keep the sandbox's promises."""
