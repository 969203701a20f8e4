"""The worker process: it opens the launcher and the judge, and then serves the pool's calls."""

import _thread
import faulthandler
import gc
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import closing, suppress
from importlib import import_module
from queue import SimpleQueue
from typing import Any

from autograder.errors import AutograderError, WorkerFault
from autograder.sandbox import open_launcher
from autograder.wire.frames import Channel
from autograder.workers.pool import WorkerSetup

_GRACE_SECONDS = 5


class PoolConnection:
    """The connection to the process that started this one. When it ends, so does this process."""

    def __init__(self) -> None:
        self._channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
        # The pool reads this if the process dies. A judge's last resort against a hang is this timer.
        log = os.dup(2)
        faulthandler.enable(log)
        if hasattr(signal, "SIGVTALRM"):
            faulthandler.register(signal.SIGVTALRM, log, chain=True)
        # Tests may print, and what they print may be a student's text.
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nowhere, descriptor)
        self._inbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._busy = True
        threading.Thread(target=self._listen, daemon=True).start()

    def read(self) -> Any:
        self._busy = False
        data = self._inbox.get()
        if data is None:
            raise KeyboardInterrupt
        self._busy = True
        return pickle.loads(data)

    def write(self, message: object) -> None:
        self._channel.write(pickle.dumps(message))

    def serve(self, target: object) -> None:
        while True:
            method, args = self.read()
            self.write(_result_of(getattr(target, method), *args))

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                self._inbox.put(self._channel.read())
        self._inbox.put(None)
        if self._busy:
            _thread.interrupt_main()
        time.sleep(_GRACE_SECONDS)
        os._exit(1)


def _result_of(function: Callable[..., Any], *args: Any) -> Any:
    try:
        return function(*args)
    except AutograderError as error:
        return error
    except KeyboardInterrupt:
        raise
    except BaseException:
        return WorkerFault(f"The grader failed:\n{traceback.format_exc(limit=-8)}")


def _work(connection: PoolConnection, setup: WorkerSetup) -> None:
    def serve(judge: object) -> None:
        gc.freeze()
        gc.enable()
        connection.serve(judge)

    if not setup.runner:
        import_module(setup.judge).open_judge(connection, serve, *setup.arguments)
        return
    # Opened first, so that it warms up while the judge is imported.
    with closing(open_launcher(setup.runner, setup.confinement)) as launcher:
        import_module(setup.judge).open_judge(launcher, serve, *setup.arguments)


def _interrupt(*_: object) -> None:
    """A signal and the end of the input often come together, and the second must not stop the clearing up."""
    if not isinstance(sys.exception(), KeyboardInterrupt):
        raise KeyboardInterrupt


def _main() -> None:
    signal.signal(signal.SIGINT, _interrupt)  # a shell's background job has it ignored
    for name in ("SIGTERM", "SIGHUP"):  # so that it clears up when its terminal is closed, unless under nohup
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _interrupt)
    with suppress(KeyboardInterrupt, BrokenPipeError):
        connection = PoolConnection()
        gc.disable()  # importing makes much that stays, and little garbage
        while sys.argv[1:]:
            import_module(sys.argv.pop())
        error = _result_of(_work, connection, connection.read())
        while True:  # it could not start, which is the answer to every call
            connection.write(error)
            connection.read()
    os._exit(0)


if __name__ == "__main__":
    _main()
