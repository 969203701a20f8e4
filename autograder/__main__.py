"""The entry point of the `autograder` command."""

import gc
import os
import sys
from typing import NoReturn

from autograder.errors import AutograderError


def main() -> None:
    words = sys.argv[1:]
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's idle threads would spin on import
    try:
        if words[:1] == ["check"] and not any(word.startswith("-") for word in words):
            _check(words[1:])
        from autograder.cli import app

        app(prog_name="autograder")
    except AutograderError as error:
        from autograder.text import printable

        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


def _check(words: list[str]) -> NoReturn:
    """Students run this all the time. With no option to parse, it is spared Typer: a fifth of its time."""
    gc.disable()  # it makes little garbage
    from autograder.workers.starting import start_worker_ahead

    start_worker_ahead()
    from autograder.student.check_command import run_check

    has_passed = run_check(words)
    gc.freeze()  # or Python would search all that was imported when it exits
    sys.exit(0 if has_passed else 1)


if __name__ == "__main__":
    main()
