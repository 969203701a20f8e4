"""Shows how far grading has come, and asks questions, on the terminal."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from autograder.text import printable


def print_plain(text: str) -> None:
    """Print anyone's text, in whatever encoding the terminal has. Quick even for thousands of lines."""
    encoding = sys.stdout.encoding
    print(printable(text).encode(encoding, "backslashreplace").decode(encoding), flush=True)


@contextmanager
def progress_bar() -> Iterator[tuple[Callable[[int, int], None], Callable[[str], bool]]]:
    """Gives a function to tell of progress, and one to ask a question. With no terminal the answer is no."""
    if os.environ.get("AUTOGRADER_PROGRESS"):  # for the marking desk, which reads these lines
        yield lambda done, total: print_plain(f"progress {done} {total}"), lambda question: False
        return
    if not sys.stderr.isatty():
        yield lambda done, total: None, lambda question: False
        return
    from rich import progress
    from rich.console import Console
    from rich.prompt import Confirm
    from rich.text import Text

    console = Console(stderr=True)
    columns = "{task.description}", progress.BarColumn(), progress.MofNCompleteColumn()
    with progress.Progress(
        *columns, progress.TimeRemainingColumn(), console=console, transient=True, refresh_per_second=5
    ) as bar:

        def ask(question: str) -> bool:
            bar.stop()
            answer = sys.stdin.isatty() and Confirm.ask(
                Text(printable(question)), console=console, default=False
            )
            bar.start()
            return answer

        task = bar.add_task("Preparing the tests", total=None)
        yield lambda done, total: bar.update(task, description="Grading", completed=done, total=total), ask
