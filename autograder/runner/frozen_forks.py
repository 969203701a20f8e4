"""Leaves a frozen fork at each moment of loading, once loading again would cost more than a fork."""

import random
import time

from autograder.runner.server import Server
from autograder.sandbox.freezing import MOST_FORKS, freeze
from autograder.wire.frames import Channel
from autograder.wire.loading import Finished, Load
from autograder.wire.messages import Message

_WORTH_CPU_SECONDS = 0.1
_WORTH_WALL_SECONDS = 1.0


class Froze(Message):
    """From a runner that is loading, which then waits for `GoOn`."""

    moment: str | None  # None for the end of loading
    pid: int


class GoOn(Message):
    pass


class Freezer:
    """Gives the loader its `at_moment` and its `send`."""

    def __init__(self, load: Load, server: Server, channel: Channel) -> None:
        self._server, self._channel = server, channel
        # A load that stops early serves one moment. One fork is kept back for the end.
        self._moments_left = MOST_FORKS - 1 if load.until is None else 0
        self._began = time.process_time(), time.monotonic()

    def at_moment(self, key: str) -> bool:
        """Whether this is now a thawed fork, which is to stop loading here."""
        if self._moments_left <= 0 or not self._is_worth_it():
            return False
        self._moments_left -= 1
        return self._freeze(key)

    def send(self, message: Message) -> None:
        if isinstance(message, Finished) and self._is_worth_it():
            self._freeze(None)
        self._server.send(message)

    def _is_worth_it(self) -> bool:
        cpu, wall = self._began
        return time.process_time() - cpu > _WORTH_CPU_SECONDS or time.monotonic() - wall > _WORTH_WALL_SECONDS

    def _freeze(self, moment: str | None) -> bool:
        state = random.getstate()  # which Python seeds anew in every fork
        pid = freeze()
        if pid == 0:
            random.setstate(state)
            self._server.switch_to(self._channel)
        elif pid:
            self._server.send(Froze(moment, pid))
            self._server.receive()
        return pid == 0
