"""Judges a live notebook: the judge is a subprocess, and this process is its runner."""

import gc
import io
import os
import pickle
import random
import tempfile
from collections.abc import Collection, Sequence
from contextlib import redirect_stderr, redirect_stdout
from typing import TYPE_CHECKING, Any

from autograder.course import Assignment
from autograder.errors import AutograderError, WorkerFault
from autograder.limits import Limits
from autograder.results import Result
from autograder.sandbox.process import ProcessOutput, Usage
from autograder.wire.frames import Channel, frame, take_frame
from autograder.workers.pool import WorkerSetup, end_workers, start_worker

if TYPE_CHECKING:
    from subprocess import Popen

    from autograder.workers.main import PoolConnection

    _Judge = tuple[Popen[bytes], Channel]

NOTEBOOK = "this notebook"

# Most of a check's time goes on the judge's imports, so the next one does them while the student works.
# It ends when its pipe closes, with this process at the latest.
_waiting: "list[_Judge]" = []


def judge_namespace(
    assignment: Assignment, namespace: dict[str, Any], questions: Collection[str] | None, cells: list[str]
) -> Result:
    """Run the public tests on `namespace`. There are no limits, and `KeyboardInterrupt` stops it.

    `cells` are those that have been run. They are only read, to see which answers use which.
    """
    import numpy as np

    from autograder.runner.live import serve_namespace

    process, channel = _take_judge()
    relay = _Relay(channel)
    states = random.getstate(), np.random.get_state()
    try:
        channel.write(pickle.dumps((assignment, questions, cells)))
        with redirect_stdout(relay.printed), redirect_stderr(relay.printed):
            serve_namespace(relay, namespace, NOTEBOOK)
    except (EOFError, BrokenPipeError):
        pass
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
        end_workers([process])
        _waiting.append(_start_judge())
    if isinstance(relay.ending, Result):
        return relay.ending
    raise relay.ending


def _start_judge() -> "_Judge":
    return start_worker(WorkerSetup(__name__, ()))


def _take_judge() -> "_Judge":
    while _waiting:
        process, channel = _waiting.pop()
        if process.poll() is None:
            return process, channel
    return _start_judge()


class _Relay(Channel):
    """The runner's end: each reply takes with it what was printed."""

    def __init__(self, channel: Channel) -> None:
        self.printed = _Printed()
        self.ending: Result | AutograderError = WorkerFault("The judge's process died.")
        self._channel = channel

    def write(self, payload: bytes) -> None:
        printed, self.printed.text = self.printed.text, ""
        self._channel.write(pickle.dumps((payload, printed.encode(errors="replace"))))

    def read(self) -> bytes:
        message = pickle.loads(self._channel.read())
        if not isinstance(message, bytes):
            self.ending = message
            raise EOFError
        return message


class _Printed(io.TextIOBase):
    text = ""

    def write(self, text: str) -> int:
        self.text += text[: 2000 - len(self.text)]
        return len(text)


class _NotebookProcess:
    """The judge's end: both the launcher and the one process that it ever gives."""

    def __init__(self, line: "PoolConnection") -> None:
        self._line = line

    def start(self, limits: Limits, warm: Sequence[str] = (), data: object = None) -> "_NotebookProcess":
        return self

    def send(self, data: bytes) -> None:
        frames = bytearray(data)
        while frames:
            self._line.write(take_frame(frames))

    def receive(self, timeout: float) -> ProcessOutput:
        payload, printed = self._line.read()
        return ProcessOutput(frame(payload), printed, ended=False)

    def usage(self) -> Usage:
        return Usage(0.0, runnable=True, exceeded=None)

    def close(self) -> None:
        pass


def open_judge(line: "PoolConnection", _: object) -> None:
    from autograder.judge import judge
    from autograder.submission.choice import Code
    from autograder.workers.grader import Job

    os.chdir(tempfile.gettempdir())  # Windows cannot rename a folder that a process waits in
    assignment, questions, cells = line.read()

    def grade(opened: judge.Judge) -> None:
        gc.enable()
        line.write(opened.grade_code(Job({}), Code(NOTEBOOK, list(enumerate(cells)))))
        line.read()

    judge.open_judge(_NotebookProcess(line), grade, assignment, True, questions)
