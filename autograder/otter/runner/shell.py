"""What a notebook may expect of the Jupyter kernel that otter runs it in."""

import builtins
import os
import re
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any

import IPython.core.display_functions
import IPython.display
from IPython.utils.capture import CapturedIO
from IPython.utils.text import SList

from autograder.runner.magics import Shell

# With no network these could only wait, and fail.
_INSTALLER = re.compile(r"\b(pip3?|conda|mamba|apt|apt-get)\b")
_CAPTURE = re.compile(r"\s*%%capture(?: +--\S+)* +(\w+)")


def pose_as_kernel() -> None:
    """Doctests compare text, which libraries write in another way when they see no kernel."""

    def idle(*values: object, **options: object) -> None:
        pass

    # A kernel sends these to the page. Without one they would print.
    for module in (IPython.display, IPython.core.display_functions):
        vars(module).update(display=idle, clear_output=idle)
    # On import, pandas asks this how many columns to print.
    shell = CommandShell({}, idle, "")
    vars(builtins).update(display=idle, get_ipython=lambda: shell)
    os.environ["MPLBACKEND"] = "module://autograder.otter.runner.figures"


@contextmanager
def captured(source: str, namespace: dict[str, Any]) -> Iterator[None]:
    """Runs a cell. If it starts with `%%capture NAME`, that name gets what it printed."""
    if not (magic := _CAPTURE.match(source)):
        yield
        return
    with redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as errors:
        yield
    namespace[magic[1]] = CapturedIO(out, errors)


class CommandShell(Shell):
    """Also runs commands, as otter's notebooks may unpack or move their data with them."""

    kernel = None

    def system(self, command: str) -> None:
        print(*self.getoutput(command), sep="\n")

    def getoutput(self, command: str) -> list[str]:
        if _INSTALLER.search(command):
            return []
        command = re.sub(
            r"\{(\w+)\}|\$(\w+)", lambda name: str(self.user_ns.get(name[1] or name[2], name[0])), command
        )
        done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        return SList(done.stdout.decode(errors="replace").splitlines())

    def run_line_magic(self, name: str, line: str) -> Any:
        if name == "cd" and (words := shlex.split(line)) and Path(words[-1]).is_dir():
            os.chdir(words[-1])
        elif name == "env" and (setting := re.fullmatch(r"(\w+)[ =]+(.*)", line.strip())):
            os.environ[setting[1]] = setting[2]
        elif name in ("cp", "mv", "rm", "mkdir"):
            self.system(f"{name} {line}")
        return super().run_line_magic(name, line)

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        if name in ("bash", "sh") and not _INSTALLER.search(body):
            subprocess.run([name, "-c", body])
        super().run_cell_magic(name, line, body)
