"""The entry point of the `autograder` command."""

import gc
import sys


def main() -> None:
    if sys.argv[1:2] == ["check"]:
        # A student waits for the judge's imports, so they begin before those of the command line.
        gc.disable()
        from autograder.workers.pool import start_worker_ahead

        start_worker_ahead()
    from autograder import cli

    gc.freeze()  # or Python would search all that was imported for garbage, and again when it exits
    gc.enable()
    cli.main()


if __name__ == "__main__":
    main()
