"""What `get_ipython()` gives: the magics that can bear on an answer. The rest do nothing."""

import ast
import importlib
import os
import re
import shlex
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from types import FrameType
from typing import Any

from autograder.runner.commands import downloads, run_command
from autograder.submission.magics import to_python

_CAPTURE = re.compile(r"\s*%%capture(?: +--\S+)* +(\w+)")
_CLOSE_FIGURES = re.compile(r"InlineBackend\.close_figures *= *(True|False)")
_OPTIONS = re.compile(r"^(?: *-(?:[nrpl] *\d+|[sTD] +\S+|[oqtcr]+)\b)* *")
_COMMANDS = ("cp", "mv", "rm", "rmdir", "mkdir", "ls", "cat")
_ONLY_SHOWN = ("html", "HTML", "markdown", "latex", "svg", "SVG", "javascript", "js")


class Shell:
    kernel = None

    def __init__(
        self,
        namespace: dict[str, Any],
        folder: Path,
        run_file: Callable[[Path], None],
        close_figures: Callable[[bool], None],
        localise: Callable[[ast.AST, dict[str, Any]], None] = lambda code, namespace: None,
    ) -> None:
        """`close_figures` is told whether figures are to be closed after each cell from now on.

        `localise` may change the code of a magic, such as `%time`, before it runs.
        """
        self.user_ns = namespace
        self.ignored: dict[str, None] = {}  # what was not done and may matter, in words
        self.written: list[Path] = []  # by %%writefile
        self._folder, self._run_file, self._close_figures = folder, run_file, close_figures
        self._localise = localise
        self._home = self._previous = Path.cwd()
        self._pushed: list[Path] = []

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        from autograder.runner.ipython import real_shell

        return getattr(real_shell(), name)

    def system(self, command: str) -> None:
        for line in self._command(self._expand(command, sys._getframe(1))):
            print(line)

    def getoutput(self, command: str) -> list[str]:
        from IPython.utils.text import SList

        return SList(self._command(self._expand(command, sys._getframe(1))))

    def magic(self, line: str) -> Any:
        """As old exports of notebooks call it."""
        name, _, rest = line.lstrip("%").partition(" ")
        return self._line_magic(name, rest, sys._getframe(1))

    def run_line_magic(self, name: str, line: str) -> Any:
        return self._line_magic(name, line, sys._getframe(1))

    def run_cell_magic(self, name: str, line: str, body: str) -> Any:
        if name in ("writefile", "file"):
            words = _words(self._expand(line, sys._getframe(1)))
            mode = "a" if {"-a", "--append"} & set(words) else "w"
            with Path(words[-1]).open(mode, encoding="utf-8") as file:
                file.write(body)
            self.written.append(Path(words[-1]).absolute())
            importlib.invalidate_caches()
        elif name in ("bash", "sh"):
            print(*self._command(body, name), sep="\n")
        elif name == "timeit":
            return self._time_once(f"{line}\n{body}", sys._getframe(1))
        elif name not in _ONLY_SHOWN:
            self.ignored[f"A %%{name} cell was not run."] = None
        return None

    def _line_magic(self, name: str, line: str, caller: FrameType) -> Any:
        match name:
            case "time" | "prun":
                return self._evaluate(_OPTIONS.sub("", line), caller.f_globals, caller.f_locals)
            case "timeit":
                return self._time_once(line, caller)
            case "run":
                self._run(_words(self._expand(line, caller)))
            case "aimport":
                for module in re.findall(r"(?:^|,) *(\w[\w.]*)", line):  # `-name` only exempts one
                    self._evaluate(f"import {module}", self.user_ns, None)
            case "env" | "set_env":
                return _environment(self._expand(line, caller))
            case "cd" | "pushd" | "popd":
                self._change_folder(
                    name, " ".join(w for w in _words(self._expand(line, caller)) if w != "-q")
                )
            case "pwd":
                return str(Path.cwd())
            case "precision":
                return self.find_line_magic(name)(line)
            case "matplotlib" | "pylab":
                self._close_figures(line.strip().lower() != "agg")
                if name == "pylab":
                    pylab_tools = importlib.import_module("IPython.core.pylabtools")
                    pylab_tools.import_pylab(self.user_ns, "--no-" not in line)
            case "config" if setting := _CLOSE_FIGURES.search(line):
                self._close_figures(setting[1] == "True")
            case "store" if "-r" in line:
                self.ignored["%store -r cannot bring variables from the student's machine."] = None
            case _ if name in _COMMANDS:
                print(*self._command(f"{name} {self._expand(line, caller)}"), sep="\n")
        return None

    def _command(self, command: str, shell: str | None = None) -> list[str]:
        if downloads(command):
            self.ignored["The code downloads a file, which grading does not allow."] = None
        return run_command(command, self._folder, shell)

    def _run(self, words: list[str]) -> None:
        name, *arguments = words[next(n for n, word in enumerate(words) if not word.startswith("-")) :]
        if "-m" in words:
            name = name.replace(".", "/")
        paths = [Path(name.replace("\\", "/") + ending) for ending in ("", ".py", ".ipynb")]
        before, sys.argv = sys.argv, [name, *arguments]
        try:
            self._run_file(next(filter(Path.is_file, paths), paths[0]).absolute())
        finally:
            sys.argv = before

    def _change_folder(self, magic: str, name: str) -> None:
        here = Path.cwd()
        if magic == "popd":
            target = self._pushed.pop() if self._pushed else here
        else:
            target = self._previous if name == "-" else self._find_folder(name.replace("\\", "/"))
            self._pushed += [here] if magic == "pushd" else []
        self._previous = here
        os.chdir(target)

    def _find_folder(self, name: str) -> Path:
        """A folder that the submission lacks is one on the student's machine, where these same files were."""
        parts = [part for part in name.split("/") if part.strip(".")]
        endings = (self._home.joinpath(*parts[start:]) for start in range(len(parts)))
        for folder in (Path(os.path.normpath(Path.cwd() / name)), *endings):
            if folder.is_relative_to(self._folder) and folder.is_dir():
                return folder
        return self._home if re.match(r"[/~]|\w:", name) else Path.cwd()

    def _time_once(self, line: str, caller: FrameType) -> Any:
        """`%timeit` may be what fits a model, but its repeats would use up the time limit."""
        code, began = _OPTIONS.sub("", line), time.perf_counter()
        self._evaluate(code, {**caller.f_globals, **caller.f_locals}, None)
        if "o" not in line.removesuffix(code):
            return None
        seconds = time.perf_counter() - began
        magics = importlib.import_module("IPython.core.magics.execution")
        return magics.TimeitResult(1, 1, seconds, seconds, [seconds], 0, 3)

    def _evaluate(self, source: str, namespace: dict[str, Any], variables: Mapping[str, Any] | None) -> Any:
        tree: ast.Module | ast.Expression = ast.parse(to_python(source))
        self._localise(tree, namespace)
        match tree.body:
            case [ast.Expr(value)]:
                tree = ast.Expression(value)
        mode = "eval" if isinstance(tree, ast.Expression) else "exec"
        return eval(compile(tree, self._folder / "%time", mode, dont_inherit=True), namespace, variables)

    def _expand(self, line: str, caller: FrameType) -> str:
        """As in IPython, a line in which some `{expression}` or `$name` fails is left whole."""
        if "$" not in line and "{" not in line:
            return line
        from IPython.utils.text import DollarFormatter

        try:
            return str(DollarFormatter().vformat(line, [], {**self.user_ns, **caller.f_locals}))
        except Exception:
            return line


@contextmanager
def captured(source: str, namespace: dict[str, Any]) -> Iterator[None]:
    """Runs a cell. If it starts with `%%capture NAME`, that name gets what it printed."""
    if not (magic := _CAPTURE.match(source)):
        yield
        return
    from IPython.utils.capture import CapturedIO

    with redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as errors:
        yield
    namespace[magic[1]] = CapturedIO(out, errors)


def _words(line: str) -> list[str]:
    return shlex.split(line.replace("\\ ", "\0").replace("\\", "\\\\").replace("\0", "\\ "), comments=True)


def _environment(line: str) -> Any:
    name, *value = re.split(r"\s*=\s*|\s+", line.strip(), maxsplit=1)
    if not value:
        return os.environ[name] if name else dict(os.environ)
    os.environ[name] = value[0]
    return None
