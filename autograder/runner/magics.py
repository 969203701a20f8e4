"""IPython's syntax. Its own transformer turns `%` and `!` lines into calls, which come to `Shell`."""

import ast
import re
import shlex
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

# Cell magics that run their body as ordinary code. The line is blanked, so that line numbers hold.
_WRAPPER = re.compile(r"\A(\s*)%%(time|capture|prun)\b.*")
_BARE_COMMAND = re.compile(r"\s*(pip3?|conda|cd|ls|mkdir)\s[^\n=(]*(==\S+\s*)?\s*")
_PYLAB = "import numpy, numpy as np, matplotlib, matplotlib.pyplot as plt"
_PYLAB_NAMES = ("numpy.linalg", "numpy.random", "pylab", "numpy")


def to_python(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    if _BARE_COMMAND.fullmatch(source):
        return ""
    while _WRAPPER.match(source):
        source = _WRAPPER.sub(r"\1", source)
    blank_lines = source[: len(source) - len(source.lstrip())].count("\n")  # the transformer drops these
    python: str = TransformerManager().transform_cell(source)  # type: ignore[no-untyped-call]
    return "\n" * blank_lines + python


class Shell:
    """What `get_ipython()` gives. Magics that can define something work; commands and the rest are idle."""

    def __init__(self, namespace: dict[str, Any], run_file: Callable[[Path], None], filename: str) -> None:
        self.user_ns = namespace
        self._run_file, self._filename = run_file, filename

    def system(self, command: str) -> None:
        pass

    def getoutput(self, command: str) -> list[str]:
        return []

    def run_line_magic(self, name: str, line: str) -> Any:
        if name == "run":
            scripts = [word for word in shlex.split(line) if not word.startswith("-")]
            self._run_file(Path(scripts[0]).with_suffix(".py").resolve())
        elif name == "time":
            caller = sys._getframe(1)
            return self._evaluate(line, caller.f_locals if caller.f_globals is self.user_ns else None)
        elif name == "pylab":
            starred = () if "--no-import-all" in line else _PYLAB_NAMES
            self._evaluate("\n".join([_PYLAB, *(f"from {module} import *" for module in starred)]))
        return None

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        if name in ("writefile", "file"):
            words = shlex.split(line)
            with Path(words[-1]).open(
                "a" if {"-a", "--append"} & set(words) else "w", encoding="utf-8"
            ) as file:
                file.write(body)
        elif name in ("time", "capture"):  # as `jupyter nbconvert --to script` writes them
            self._evaluate(body)

    def _evaluate(self, source: str, variables: Mapping[str, Any] | None = None) -> Any:
        source = to_python(source)
        body = ast.parse(source).body
        mode = "eval" if len(body) == 1 and isinstance(body[0], ast.Expr) else "exec"
        return eval(compile(source, self._filename, mode, dont_inherit=True), self.user_ns, variables)
