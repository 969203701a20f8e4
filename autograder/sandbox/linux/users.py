"""Lends out user ids that nobody else has, for a grader that runs as root."""

import errno
import os
import pwd
import random
import socket
from typing import NamedTuple

from autograder.errors import HostError
from autograder.sandbox.linux import processes

# Within the 65,536 ids that a container is given.
_IDS = range(50_000, 60_000)


class User(NamedTuple):
    id: int
    claim: socket.socket  # its name tells other graders that the id is taken, and is freed however we end


def borrow_user() -> User:
    if os.geteuid():
        raise HostError("Only root can run students' code as another user.")
    taken = {account.pw_uid for account in pwd.getpwall()} | set(map(processes.user_of, processes.all_pids()))
    # At random, since containers cannot see each other's processes, yet share the kernel's count of them.
    for number in random.SystemRandom().sample(_IDS, 100):
        if number in taken:
            continue
        claim = socket.socket(socket.AF_UNIX)
        try:
            claim.bind(f"\0autograder-user-{number}")
        except OSError as error:
            claim.close()
            if error.errno != errno.EADDRINUSE:
                raise
        else:
            return User(number, claim)
    raise HostError(f"No user id from {_IDS.start} to {_IDS.stop} is free.")
