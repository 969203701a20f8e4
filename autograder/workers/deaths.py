"""Says why a worker's process died, and in which line of the assignment."""

import re
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO

from autograder.errors import WorkerFault

_FRAME = re.compile(r'File "([^"<]+)", line (\d+)')


class Overrun(WorkerFault):
    """The judge's own timer ended it, so a second try would end the same way."""


def explain_death(exit_code: int, log: IO[bytes]) -> WorkerFault:
    text = ""
    with suppress(ValueError):  # the pool has closed it
        log.seek(0)
        text = log.read(100_000).decode(errors="replace")
    libraries = (sys.prefix, sys.base_prefix, str(Path(__file__).parent.parent))
    places = (
        f"{file}:{line}: "
        for file, line in _FRAME.findall(text)  # the innermost comes first
        if not any(map(Path(file).is_relative_to, libraries))
    )
    where = next(places, "")
    if hasattr(signal, "SIGVTALRM") and exit_code == -signal.SIGVTALRM:
        return Overrun(f"{where}this ran past the judge's time limit, and could not be interrupted.")
    said = "" if _FRAME.search(text) and exit_code < 0 else f" {text[-1000:].strip()}".rstrip()
    return WorkerFault(f"{where}The judge's process died, twice (exit code {exit_code}).{said}")
