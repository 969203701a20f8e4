"""The judge's ends of a runner's three pipes. Nothing here blocks for longer than it is told to."""

import os
import select
from collections import deque

from autograder.sandbox.process import ProcessOutput

_PIPE_CAPACITY = 16 * os.sysconf("SC_PAGE_SIZE")


class Pipes:
    def __init__(self, requests: int, replies: int, output: int) -> None:
        self._requests, self._replies, self._output = requests, replies, output
        self._unsent: deque[bytes | memoryview] = deque()
        self._poll = select.poll()
        for descriptor in (requests, replies, output):
            os.set_blocking(descriptor, False)
        self._poll.register(replies, select.POLLIN)
        self._poll.register(output, select.POLLIN)
        self._output_open = True
        self._output_poll = select.poll()  # cheaper than a read that fails
        self._output_poll.register(output, select.POLLIN)

    def send(self, data: bytes) -> None:
        self._unsent.append(data)
        self._flush()

    def receive(self, timeout: float, *, is_dead: bool) -> ProcessOutput:
        milliseconds = 0 if is_dead else max(timeout, 0) * 1000
        if self._unsent:
            self._poll.register(self._requests, select.POLLOUT)
            self._poll.poll(milliseconds)
            self._poll.unregister(self._requests)
            self._flush()
        else:
            self._poll.poll(milliseconds)
        # In this order, so that whatever was printed before the reply comes with it.
        reply = _read(self._replies)
        output = _read(self._output) if self._output_poll.poll(0) else None
        if output == b"" and self._output_open:
            self._output_open = False
            self._poll.unregister(self._output)
        return ProcessOutput(reply or b"", output or b"", reply == b"" or (reply is None and is_dead))

    def close(self) -> None:
        for descriptor in (self._requests, self._replies, self._output):
            os.close(descriptor)

    def _flush(self) -> None:
        try:
            while self._unsent:
                written = os.write(self._requests, self._unsent[0])
                if written < len(data := self._unsent.popleft()):
                    self._unsent.appendleft(memoryview(data)[written:])
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent.clear()


def _read(pipe: int) -> bytes | None:
    """Empty at the end, and None if nothing has come yet."""
    try:
        return os.read(pipe, _PIPE_CAPACITY)
    except BlockingIOError:
        return None
