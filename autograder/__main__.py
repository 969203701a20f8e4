"""The entry point of the `autograder` command."""

import os
import sys

from autograder.errors import AutograderError


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's idle threads would spin on import
    try:
        if sys.argv[1:2] in (["check"], ["verify"]):  # these are run after every edit
            from autograder.workers.starting import start_worker_ahead

            start_worker_ahead()
        from autograder.cli import app

        app(prog_name="autograder")
    except AutograderError as error:
        from autograder.text import printable

        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
