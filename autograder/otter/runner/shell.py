"""What a notebook may expect of the Jupyter kernel that otter runs it in."""

import builtins
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from importlib import import_module
from io import StringIO
from types import SimpleNamespace
from typing import Any

import IPython.core.display_functions
import IPython.display
from IPython.utils.capture import CapturedIO
from IPython.utils.text import DollarFormatter, SList

from autograder.otter.runner.ipython import answer_for_ipython, real_shell
from autograder.runner.magics import Shell

# With no network these could only wait, and fail.
_INSTALLER = re.compile(r"\b(pip3?|conda|mamba|apt|apt-get)\b")
_CAPTURE = re.compile(r"\s*%%capture(?: +--\S+)* +(\w+)")
_CLOSE_FIGURES = re.compile(r"InlineBackend\.close_figures *= *(True|False)")
_OPTIONS = re.compile(r"^(?: *-(?:[nrp] *\d+|[oqtc]+)\b)*")
# Magics that can bear on an answer, and are rare enough to pay for IPython's own shell.
_IPYTHONS = ("env", "set_env", "cd", "pwd", "pushd", "popd", "precision", "prun", "timeit")
_INLINE = "module://autograder.otter.runner.figures"


def pose_as_kernel() -> None:
    """Doctests compare text, which libraries write in another way when they see no kernel."""

    def idle(*values: object, display_id: object = None, **options: object) -> Any:
        return SimpleNamespace(display=idle, update=lambda *values, **options: None) if display_id else None

    # A kernel sends these to the page. Without one they would print.
    for module in (IPython.display, IPython.core.display_functions):
        vars(module).update(display=idle, clear_output=idle)
    # On import, pandas asks this how many columns to print.
    shell = CommandShell({}, idle, "")
    vars(builtins).update(display=idle, get_ipython=lambda: shell)
    answer_for_ipython()
    _use_backend(_INLINE)


def end_cell() -> None:
    """A kernel closes the figures, so that the next cell draws on new axes, unless another backend is set."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        with suppress(Exception):
            if pyplot.get_backend().startswith(("module://", "inline")):
                pyplot.close("all")


def _use_backend(name: str) -> None:
    os.environ["MPLBACKEND"] = name
    if matplotlib := sys.modules.get("matplotlib"):
        matplotlib.use(name)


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

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(real_shell(), name)

    def system(self, command: str) -> None:
        print(*self.getoutput(command), sep="\n")

    def getoutput(self, command: str) -> list[str]:
        if _INSTALLER.search(command):
            return []
        command = self._expand(command)
        done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        return SList(done.stdout.decode(errors="replace").splitlines())

    def run_line_magic(self, name: str, line: str) -> Any:
        if name in _IPYTHONS or (name == "time" and sys._getframe(1).f_locals is not self.user_ns):
            # It finds the caller's variables by depth, and this frame is one more.
            return real_shell().run_line_magic(name, _once(name, line), _stack_depth=2)
        if name == "run":
            line = self._expand(line)
        elif name in ("matplotlib", "pylab"):
            _use_backend("agg" if line.strip().lower() == "agg" else _INLINE)
            if name == "pylab":
                import_module("IPython.core.pylabtools").import_pylab(self.user_ns, "--no-" not in line)
                return None
        elif name == "config" and (setting := _CLOSE_FIGURES.search(line)):
            _use_backend(_INLINE if setting[1] == "True" else "agg")
        elif name in ("cp", "mv", "rm", "mkdir"):
            self.system(f"{name} {line}")
        return super().run_line_magic(name, line)

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        if name in ("bash", "sh") and not _INSTALLER.search(body):
            subprocess.run([name, "-c", body])
        elif name == "timeit":
            real_shell().run_cell_magic(name, _once(name, line), body)
        super().run_cell_magic(name, line, body)

    def _expand(self, line: str) -> str:
        """As in IPython, a line in which some `{expression}` or `$name` fails is left whole."""
        try:
            return str(DollarFormatter().vformat(line, [], dict(self.user_ns)))
        except Exception:
            return line


def _once(magic: str, line: str) -> str:
    """`%timeit` may be what fits a model, but its repeats would use up the time limit."""
    if magic != "timeit":
        return line
    return _OPTIONS.sub(lambda options: "-n1 -r1 -o " if "o" in options[0] else "-n1 -r1 ", line)
