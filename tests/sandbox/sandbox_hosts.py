"""Makes a child process find itself on another kind of machine."""

import errno
import functools
import os
import subprocess
import sys
import time

import psutil
import pytest

from autograder.sandbox.linux import kernel, seccomp

ORDINARY_USER = 61_000
_CLONE_NEWUSER = 0x10000000
_ABSENT = seccomp.fail(errno.ENOSYS)
_REFUSED = seccomp.fail(errno.EPERM)


def _with_filter(rules):
    program = seccomp.assemble(rules, seccomp.ALLOW)

    def install():
        kernel.prctl(kernel.PR_SET_NO_NEW_PRIVS, 1)
        seccomp.install(program)

    return {"preexec_fn": install}


def _listen():
    """As WSL 2 does for every process, when its networking is mirrored."""
    kernel.prctl(kernel.PR_SET_NO_NEW_PRIVS, 1)
    os.set_inheritable(seccomp.install(seccomp.assemble({}, seccomp.ALLOW), seccomp.LISTEN), True)


# Options for `subprocess`.
LISTENER_TAKEN = {"preexec_fn": _listen, "close_fds": False}
NO_NAMESPACES = _with_filter(
    {
        "unshare setns": _REFUSED,
        "clone3": _ABSENT,
        "clone": seccomp.When(0, [0], seccomp.ALLOW, _REFUSED, mask=_CLONE_NEWUSER),
    }
)
NO_LANDLOCK = _with_filter({"landlock_create_ruleset": _ABSENT})
BARE_KERNEL = _with_filter({"landlock_create_ruleset seccomp unshare": _ABSENT})
AS_ORDINARY_USER = {"user": ORDINARY_USER, "group": ORDINARY_USER, "extra_groups": []}


@functools.cache
def _others_can_run_python():
    try:
        command = [sys.executable, "-c", "import autograder.sandbox.linux.jail"]
        return subprocess.run(command, cwd="/", capture_output=True, **AS_ORDINARY_USER).returncode == 0
    except PermissionError:
        return False


def need_second_user():
    if os.geteuid() or not _others_can_run_python():
        pytest.skip("needs root, and a Python and a checkout that other users can read")


def soon(condition):
    deadline = time.monotonic() + 30
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
