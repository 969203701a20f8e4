"""`autograder check`."""

import gc
import sys

import click


@click.command()
@click.argument(
    "what",
    nargs=-1,
    metavar="[FILE|QUESTION]...",
    help="Your .py or .ipynb file, and the questions to check. By default, the file that you have edited, "
    "and every question.",
)
@click.option("--watch", is_flag=True, help="Check again whenever you save.")
@click.option("--full", is_flag=True, help="Show long inputs and results whole.")
def check(what: tuple[str, ...], watch: bool, full: bool) -> None:
    """Run the public tests on your saved work."""
    if not watch:
        gc.disable()  # it makes little garbage
    from autograder.student.check_command import run_check

    has_passed = run_check(list(what), watch=watch, full=full)
    gc.freeze()  # or Python would search all that was imported when it exits
    sys.exit(0 if has_passed else 1)
