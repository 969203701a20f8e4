"""Runs a slow command in a process of its own, so that the desk stays responsive."""

import os
import re
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from autograder.text import printable

PROGRESS = "AUTOGRADER_PROGRESS"

_PROGRESS_LINE = re.compile(r"progress (\d+) (\d+)\n")
# Where an upload lies for a moment means nothing to the marker who sent it.
_SCRATCH = re.compile(r"(?<!\S)\S*[/\\]\.desk[/\\]upload-\w+[/\\](?:uploaded files[/\\]|roster[/\\])?")
_MOST_LINES = 5000


class Task:
    """One run of `autograder ...`. `after` is called when it has ended, however that was."""

    def __init__(
        self,
        title: str,
        arguments: Sequence[object],
        folder: Path,
        author: str,
        after: Callable[[], None] = lambda: None,
    ) -> None:
        self.title, self.arguments, self.author = title, arguments, author
        self.done = self.total = 0
        self.lines: list[str] = []
        self.exit_code: int | None = None
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", "autograder", *map(str, arguments)],
            cwd=folder,
            env=os.environ | {PROGRESS: "1", "AUTOGRADER_AUTHOR": author, "PYTHONUTF8": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        threading.Thread(target=self._follow, args=(after,), daemon=True).start()

    @property
    def is_running(self) -> bool:
        return self.exit_code is None

    def stop(self) -> None:
        """What was graded so far stays in the store."""
        self._process.terminate()

    def _follow(self, after: Callable[[], None]) -> None:
        with self._process as process:
            for line in process.stdout or ():
                if progress := _PROGRESS_LINE.fullmatch(line):
                    self.done, self.total = map(int, progress.groups())
                else:
                    self.lines = [*self.lines[-_MOST_LINES:], printable(_SCRATCH.sub("", line.rstrip()))]
        try:
            after()
        finally:
            self.exit_code = process.returncode
