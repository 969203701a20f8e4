"""Lets a read in the student's own code be given another path as it runs, when the path is whole.

Only calls that the student wrote are touched, so a library that looks for an optional file finds what it
always would.
"""

import ast
import glob
import linecache
import re
import sys
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from traceback import walk_stack
from types import MethodType
from typing import Any

from autograder.runner.sources import Sources
from autograder.submission.syntax import BadSyntax, parse_code
from autograder.submission.walking import statements_in

# The globals that rewritten calls go through.
READ, PROBE, GLOB = "__autograder_read__", "__autograder_probe__", "__autograder_glob__"

_TAKES_PATH = re.compile(
    rf"(?P<{READ}>open|read_(?!sql)\w+|load(?:txt|mat|arff|_npz|_svmlight_file|_workbook|_model|_img)?"
    r"|genfromtxt|fromfile|imread|ZipFile|ExcelFile|listdir|iterdir)"
    rf"|(?P<{PROBE}>exists|is_?file|is_?dir)|(?P<{GLOB}>[ir]?glob)"
)
_FIXED_FOLDER = re.compile(r"(?:[^*?[]*[\\/])?")
# Another `open`, such as that of `os` or `shelve`, may write with no mode to say so.
_OPENERS = {"io", "_io", "pathlib", "codecs", "gzip", "bz2", "lzma", "tarfile", "wave", "PIL"}
_PATH_KEYWORDS = ("file", "filename", "filepath", "filepath_or_buffer", "fname", "fp", "f", "io", "path")
_WRITING_MODE = re.compile(r"[rbt]*[wax+][bt+]*(?:[:|]\w*)?")


def reroute(call: ast.Call, name: str) -> str:
    """Turn `f(x)` into `READ(f, x)()` or the like, if `name`, which is f's, is known. Gives the global."""
    if not (match := _TAKES_PATH.fullmatch(name)):
        return ""
    hook = ast.Name(str(match.lastgroup), ast.Load())
    ast.copy_location(hook, call)
    call.func = ast.copy_location(ast.Call(hook, [call.func, *call.args], call.keywords), call)
    call.args, call.keywords = [], []
    return hook.id


def prepare(
    find: Callable[[str, Any], Path | None], function: Any, /, *args: Any, **kwargs: Any
) -> Callable[[], Any]:
    """The call, with the path that `find` gives. The student's own frame then makes it."""
    if not callable(function):
        return function  # type: ignore[no-any-return]
    owner = function.__self__ if type(function) is MethodType else None
    modes = [*args[0 if isinstance(owner, Path) else 1 :][:1], kwargs.get("mode"), kwargs.get("mmap_mode")]
    if _may_write(function, modes):
        return partial(function, *args, **kwargs)

    def found(path: Any) -> Any:
        other = find(str(path), function) if isinstance(path, str | Path) else None
        return path if other is None else other if isinstance(path, Path) else str(other)

    if isinstance(owner, Path):
        function = MethodType(function.__func__, found(owner))
    elif owner is None or isinstance(owner, type):  # an archive's `open` takes no path on this disk
        if args:
            args = (found(args[0]), *args[1:])
        else:
            kwargs |= {key: found(kwargs[key]) for key in _PATH_KEYWORDS if key in kwargs}
    return partial(function, *args, **kwargs)


def prepare_glob(
    find: Callable[[str, str], Path | None], function: Any, /, *args: Any, **kwargs: Any
) -> Callable[[], Any]:
    """As `prepare`. `find` gets the folder that a pattern starts from, and the rest of the pattern."""
    if not callable(function):
        return function  # type: ignore[no-any-return]
    owner = function.__self__ if type(function) is MethodType else None
    is_known = isinstance(owner, Path) or (function in (glob.glob, glob.iglob) and "root_dir" not in kwargs)
    if is_known and args and isinstance(pattern := args[0], str):
        pattern = f"**/{pattern}" if function.__name__ == "rglob" else pattern
        rest = _FIXED_FOLDER.sub("", pattern, count=1)
        start, rest = pattern.removesuffix(rest), rest.replace("\\", "/")
        if folder := find(f"{owner}/{start}" if owner else start, rest):
            if owner:
                return partial(folder.glob, rest, **kwargs)
            args = (f"{glob.escape(str(folder))}/{rest}", *args[1:])
    return partial(function, *args, **kwargs)


def is_error_awaited(sources: Sources) -> bool:
    """Whether the student's code that is now running stands ready to catch an error."""
    running = walk_stack(sys._getframe())
    own = ((frame.f_code.co_filename, line) for frame, line in running if sources.owns(frame))
    return any(
        line in lines for file, line in own for lines in _guarded_lines("".join(linecache.getlines(file)))
    )


@lru_cache(maxsize=32)
def _guarded_lines(source: str) -> list[range]:
    statements = [one for one in parse_code(source, is_cell=True) if not isinstance(one, BadSyntax)]
    bodies = [
        node.body
        for node in statements_in(statements)
        if (isinstance(node, ast.Try) and node.handlers)
        or (isinstance(node, ast.With) and "suppress(" in ast.unparse(node.items[0]))
    ]
    return [range(body[0].lineno, (body[-1].end_lineno or 0) + 1) for body in bodies]


def _may_write(function: Any, modes: list[Any]) -> bool:
    if getattr(function, "__name__", "") == "open" and str(function.__module__).split(".")[0] not in _OPENERS:
        return True
    return any(isinstance(mode, str) and _WRITING_MODE.fullmatch(mode) for mode in modes)
