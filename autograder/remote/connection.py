"""The judge's end of the wire to one runner. Time and output are limited here, from outside."""

import time
from collections import deque
from contextlib import suppress

from autograder.limits import MEGABYTE, Limits, Needs
from autograder.results import Failure, Kind
from autograder.sandbox.process import ForkingProcess, FrozenFork, Process, Usage
from autograder.wire.decode import decode
from autograder.wire.frames import MAX_REPLY_BYTES, Garbled, frame, take_frame
from autograder.wire.messages import Message, from_runner

_TICK = 0.05
_SLOW_TICK = 0.2  # for a busy runner with much time left
_FULL_PIPE = 4096  # the least that one holds
_KEPT_OUTPUT = MEGABYTE
_BATCH_SECONDS = 0.5  # after which a batch is given up

_LIMIT_TEXTS = {
    "call_seconds": "ran for more than {:g} seconds of CPU time. Is there a loop that never ends?",
    "load_seconds": "ran for more than {:g} seconds of CPU time.",
    "first_try_seconds": "ran for more than {:g} seconds of CPU time.",
    "question_seconds": "took more than {:g} seconds of CPU time over all the tests of this question.",
    "wall_seconds": "slept or waited for more than {:g} seconds.",
    "memory_mb": "needed more than {:g} MB of memory.",
    "processes": "started more than {:g} processes and threads.",
    "disk_mb": "wrote more than {:g} MB to disk.",
    "output_mb": "printed more than {:g} MB of output.",
}


class Stop(BaseException):
    """Ends a test with a verdict. Not an `Exception`, which `pytest.raises` could take for an answer."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


def over_limit(limits: Limits, name: str) -> Failure:
    text = _LIMIT_TEXTS[name].format(getattr(limits, name))
    return Failure(Kind.LIMIT, f"Your code {text} (Limit: `{name}`.)")


GARBLED = Failure(Kind.CRASHED, "Your code disturbed the connection to the grader, so no result came back.")
_ENDED = Failure(Kind.CRASHED, "Python itself ended or crashed while your code ran.")


class Connection:
    """Once it has raised `Stop`, its runner is gone."""

    def __init__(self, process: Process, limits: Limits, needs: Needs | None = None) -> None:
        """What the runner is seen to use is entered in `needs`."""
        self.hurried = False  # calls and statements get no more than `first_try_seconds`
        self.passed: str | None = None  # the limit that ended the runner
        self.seconds_left = float("inf")  # of the question's time, counted from the last `settle`
        self.slowest_reply = 0.0  # seconds on the wall clock
        self.pace: float | None = None  # seconds for the latest call, if it did nothing but reply
        self.ahead: deque[tuple[bytes, bytes]] = deque()  # a batch's requests and replies, until asked for
        self._process, self._limits = process, limits
        self._forking = process if isinstance(process, ForkingProcess) else None
        self._needs = needs or Needs()
        self._closed = False
        self._buffer = bytearray()
        self._held = b""
        self._last_tick = time.monotonic()
        self._used = self._settled = self._slept = 0.0
        self.begin("load_seconds")

    @property
    def alive(self) -> bool:
        return not self._closed and not (self._forking and self._forking.was_dropped())

    @property
    def has_more(self) -> bool:
        """Whether bytes came after the last message."""
        return bool(self._buffer)

    def begin(self, limit: str) -> None:
        """Start the clocks for one call or statement."""
        self.output = bytearray()
        self._loading = limit == "load_seconds"
        cut_short = self.hurried and self._limits.first_try_seconds < getattr(self._limits, limit)
        self._limit = "first_try_seconds" if cut_short else limit
        self._began = time.monotonic()
        self._cpu_at_start: float | None = None
        self._interval = _TICK
        self._asleep = 0.0
        self._printed = 0
        self.received = 0  # bytes, which are limited

    def send(self, payload: bytes) -> None:
        self.send_with_next(payload)
        self._send_held()

    def send_with_next(self, payload: bytes) -> None:
        """Hold it back until there is another, so that the runner is woken once."""
        if self.ahead:
            raise self.stop(GARBLED)
        self.pace, self._held = None, self._held + frame(payload)

    def ask(self, request: bytes, *, is_nested: bool = False) -> bytes:
        """Send a request, and give the first message after it. A nested one runs on its caller's clocks."""
        if self.ahead and self.ahead[0][0] == request:
            return self.ahead.popleft()[1]
        if not is_nested:
            self.begin("call_seconds")
        self.send(request)
        reply = self.receive()
        self.pace = None if is_nested or self.output else time.monotonic() - self._began
        return reply

    def ask_ahead(self, batch: list[bytes]) -> None:
        """Get the replies that `ask` will give. If anything else happens, `ahead` never empties.

        The runner finds each request waiting, and does just what it would have done. A path of its own there
        would change its stack and its heap, and so the grade of code that reads `np.empty` or uses `id`.
        """
        seconds_left, slowest, replies = self.seconds_left, self.slowest_reply, []
        self.seconds_left = min(seconds_left, self._used - self._settled + _BATCH_SECONDS)
        self.begin("call_seconds")
        self._held += b"".join(map(frame, batch))
        self._send_held()
        with suppress(Stop):
            replies = [self.receive() for _ in batch]
        self.seconds_left, self.slowest_reply = seconds_left, slowest
        if not replies or self.output or self._buffer:
            self.ahead.append((b"", b""))
            raise self.stop(GARBLED)
        self.ahead.extend(zip(batch, replies, strict=True))
        self.pace = (time.monotonic() - self._began) / len(batch)

    def receive(self) -> bytes:
        if self.ahead:  # one call had several messages, so the later replies are not those of their requests
            raise self.stop(GARBLED)
        ended, self.pace = False, None
        while True:
            now = time.monotonic()
            idle = self._tick() if now - self._last_tick >= self._interval else 0.0
            try:
                if self._buffer and (payload := take_frame(self._buffer)) is not None:
                    if now - self._began > self.slowest_reply and not self._loading:
                        self.slowest_reply = now - self._began
                    return payload
            except Garbled:
                raise self.stop(GARBLED) from None
            if ended:
                exceeded = self._process.usage().exceeded
                raise self._over(exceeded) if exceeded else self.stop(_ENDED)
            reply, output, ended = self._process.receive(0 if idle else self._interval)
            if idle and not reply and len(output) < _FULL_PIPE:  # or else it was waiting for the judge
                self._asleep += idle
                self._slept += idle
            self._buffer += reply
            self.received += len(reply)
            if self.received > 4 * MAX_REPLY_BYTES:
                raise self.stop(GARBLED)
            if output:
                self.output += output[: _KEPT_OUTPUT - len(self.output)]
                self._printed += len(output)
                if self._limits.output_mb and self._printed > self._limits.output_mb * MEGABYTE:
                    raise self._over("output_mb")

    def receive_message(self) -> Message:
        """The next message, in which any object that is not data is only described. Raises `Garbled`."""
        return from_runner(decode(self.receive(), repr))

    def adopt(self, pid: int, *, no_new_files: bool) -> FrozenFork | None:
        return self._forking.adopt(pid, no_new_files=no_new_files) if self._forking else None

    def expect_silence(self) -> None:
        """Bytes after an answer would be taken for the answer to some other test."""
        if self._buffer:
            raise self.stop(GARBLED)

    def settle(self) -> float:
        """Check the limits once more, and give the seconds used since the last time."""
        if self.alive and not (self._forking and self._forking.is_as_measured()):
            usage = self._usage()
            if usage.exceeded:
                raise self._over(usage.exceeded)
            self._used = usage.cpu_seconds + self._slept
        seconds, self._settled = self._used - self._settled, self._used
        if not self._loading:
            self._needs.test_seconds = max(self._needs.test_seconds, seconds)
        return seconds

    def stop(self, failure: Failure) -> Stop:
        self.close()
        return Stop(failure)

    def close(self) -> None:
        self._closed = True
        self._process.close()

    def _send_held(self) -> None:
        data, self._held = self._held, b""
        self._process.send(data)

    def _over(self, name: str) -> Stop:
        self.passed = name
        return self.stop(over_limit(self._limits, name))

    def _usage(self) -> Usage:
        usage = self._process.usage()
        self._needs.memory_mb = max(self._needs.memory_mb, usage.memory / MEGABYTE)
        return usage

    def _tick(self) -> float:
        """Check the limits. Gives the seconds for which the runner seems to have been asleep."""
        idle = 0.0
        now = time.monotonic()
        waited, self._last_tick = now - max(self._last_tick, self._began), now
        usage = self._usage()
        if self._cpu_at_start is None:
            self._cpu_at_start = usage.cpu_seconds  # read late, so that a quick call costs no look at all
        elif not usage.runnable:
            # Waiting for a core is not sleep, and nor is waiting for a judge that was kept from one.
            idle = min(waited, 4 * _TICK)
        self._used = usage.cpu_seconds + self._slept
        allowed: float = getattr(self._limits, self._limit)
        if usage.exceeded:
            raise self._over(usage.exceeded)
        seconds = usage.cpu_seconds - self._cpu_at_start
        need = "statement_seconds" if self._loading else "call_seconds"
        setattr(self._needs, need, max(getattr(self._needs, need), seconds))
        if seconds > allowed:
            raise self._over(self._limit)
        if (
            self._asleep > self._limits.wall_seconds
            or now - self._began > self._limits.wall_seconds + 200 * allowed
        ):
            raise self._over("wall_seconds")
        if self._used - self._settled > self.seconds_left:
            raise self._over("question_seconds")
        left = min(allowed - seconds, self.seconds_left - self._used + self._settled)
        is_calm = usage.runnable and left > 10 * _SLOW_TICK and seconds > 5 * _TICK
        self._interval = _SLOW_TICK if is_calm else _TICK
        return idle
