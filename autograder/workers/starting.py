"""Starts a worker's interpreter. It imports little, so that a command can do this before its own imports."""

import os
import subprocess
import sys
from tempfile import TemporaryFile
from typing import IO

from autograder.steady import STEADY_ENVIRONMENT

# These would change which tests run, how, or on which inputs.
_IGNORED_VARIABLES = ("CI", "PYTEST_", "HYPOTHESIS_", "PYTHONOPTIMIZE", "PYTHONWARNINGS")

Interpreter = tuple["subprocess.Popen[bytes]", IO[bytes]]  # with what Python says as the process dies

_started_ahead: list[Interpreter] = []


def start_worker_ahead() -> None:
    """The next worker imports NumPy, until this process has imported enough to tell it what to do."""
    _started_ahead.append(start_interpreter("numpy"))


def start_interpreter(*imports: str) -> Interpreter:
    if _started_ahead:
        return _started_ahead.pop()
    environment = {k: v for k, v in os.environ.items() if not k.startswith(_IGNORED_VARIABLES)}
    log = TemporaryFile()  # noqa: SIM115 (it lives as long as the worker)
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "autograder.workers.main", *imports],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=log,
        env=environment | STEADY_ENVIRONMENT,
    )
    return process, log
