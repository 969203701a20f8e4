"""Finds the file to grade among a student's files, and reads its code without running any."""

import ast
import re
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from autograder.errors import Unreadable
from autograder.submission.code import Source, is_code, read_sources
from autograder.submission.imports import imported_packages
from autograder.text import source_text

_RELEASED = {"test_public.py", "conftest.py"}
_MOST_CODE = 2 * 2**20
_MAGIC_LINE = re.compile(r"^[ \t]*[!%].*", re.MULTILINE)
_RUN = re.compile(r"^%run .*?(\w+)(?:\.py)?$", re.MULTILINE)

# Imported once, before runners are forked, if a submission names the package.
_HEAVY = {
    "IPython": ("IPython.core.inputtransformer2", "IPython.display"),
    "matplotlib": ("matplotlib.pyplot",),
    "pandas": ("pandas",),
    "scipy": ("scipy.special", "scipy.stats"),
    "seaborn": ("seaborn",),
    "sklearn": ("sklearn.datasets", "sklearn.linear_model", "sklearn.metrics", "sklearn.model_selection"),
}


class Code(NamedTuple):
    entry: str
    cells: list[Source]
    notes: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()


def read_code(files: Mapping[str, bytes], entry: str | None, name: str, questions: Collection[str]) -> Code:
    """`name` is the assignment's, and so the likeliest name of the right file."""
    paths = [entry] if entry else sorted(path for path in files if _is_code(path))
    if not paths:
        handed_in = f" It holds {', '.join(sorted(files)[:5])}." if files else ""
        raise Unreadable(f"The submission has no .py or .ipynb file.{handed_in}")
    if len(paths) == 1:
        return Code(paths[0], read_cells(paths[0], files[paths[0]]))
    readable, broken = {}, {}
    for path in paths:
        try:
            readable[path] = read_cells(path, files[path])
        except Unreadable as error:
            broken[path] = str(error)
    answers = {path: _answers(cells, questions) for path, cells in readable.items()}
    # A file that cannot be read may be the one with the work in it.
    broken = {path: reason for path, reason in broken.items() if files[path].strip()}
    if not readable or (broken and not any(answers.values())):
        raise Unreadable(" ".join(broken.values()) or "Every file of the submission is empty.")
    chosen, rivals = _choose(readable, answers, name)
    flags = [f"{chosen} was graded. {reason}" for reason in broken.values()]
    if rivals:
        flags.append(
            f"{chosen} was graded, but {', '.join(rivals)} holds other answers. Check which is meant."
        )
    note = f"Your submission has several files. {chosen} was graded"
    note += f", and the answers in {', '.join(rivals)} were not." if rivals else "."
    return Code(chosen, readable[chosen], (note,), tuple(flags))


def read_cells(path: str, content: bytes) -> list[Source]:
    if not content.strip():
        raise Unreadable(f"{path} is empty.")
    cells = read_sources(path, content)
    if cells and cells[0][0] is None and "\0" in cells[0][1]:
        raise Unreadable(f"{path} is not Python source text. Save it as plain text, in UTF-8.")
    if not any(source.strip() for _, source in cells):
        raise Unreadable(f"{path} holds no code.")
    if sum(len(source) for _, source in cells) > _MOST_CODE:
        raise Unreadable(f"{path} holds more than {_MOST_CODE >> 20} MB of code.")
    return cells


def modules_to_warm(files: Mapping[str, bytes], code: Code, allowed: Collection[str]) -> list[str]:
    helpers = (
        source_text(data) for path, data in files.items() if path.endswith(".py") and path != code.entry
    )
    text = "\n".join([*(source for _, source in code.cells), *helpers])
    packages = imported_packages(text) | ({"IPython"} if _MAGIC_LINE.search(text) else set())
    wanted = sorted(packages & {*_HEAVY, *allowed})
    return [module for package in wanted for module in _HEAVY.get(package, (package,))]


def _is_code(path: str) -> bool:
    return is_code(path) and PurePosixPath(path).name not in _RELEASED


def _choose(
    files: dict[str, list[Source]], answers: dict[str, dict[str, str]], name: str
) -> tuple[str, list[str]]:
    """The file that answers most, itself or through its imports; and the others that answer differently."""
    modules = {PurePosixPath(path).stem: path for path in files if path.endswith(".py")}
    reach: dict[str, dict[str, str]] = {}
    for path, cells in files.items():
        text = _RUN.sub(r"from \1 import *", "\n".join(source for _, source in cells))
        reach[path] = {}
        for module in sorted(imported_packages(text) & modules.keys()):
            taken = " ".join(re.findall(rf"from\s+{module}\s+import\s+(\([^)]*\)|.*)", text))
            names = set(re.findall(r"\w+", taken))
            reach[path] |= {k: v for k, v in answers[modules[module]].items() if "*" in taken or k in names}
        reach[path] |= answers[path]

    def merit(path: str) -> tuple[int, bool, int, int]:
        named = PurePosixPath(path).stem.lower() == name.lower()
        return len(reach[path]), named, len(answers[path]), -path.count("/")

    chosen = max(files, key=merit)
    return chosen, [path for path in files if not answers[path].items() <= reach[chosen].items()]


def _answers(cells: list[Source], questions: Collection[str]) -> dict[str, str]:
    """The code of each question's definition, where that is no longer the starter's."""
    answers: dict[str, str] = {}
    for _, source in cells:
        try:
            body = ast.parse(_MAGIC_LINE.sub("", source)).body
            answers |= {name: ast.dump(node) for node in body if (name := _edited_name(node)) in questions}
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            defined = re.findall(r"^(?:def|class) +(\w+)", source, re.MULTILINE)
            answers |= {name: source for name in defined if name in questions}
    return answers


def _edited_name(node: ast.stmt) -> str:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) if not _is_blank(node):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return "" if _is_nothing(node.value) else name
    return ""


def _is_blank(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(body=body) | ast.ClassDef(body=body):
            return all(map(_is_blank, body))
        case ast.Return(value=value):
            return _is_nothing(value)
    return isinstance(node, ast.Pass | ast.Raise) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    )


def _is_nothing(value: ast.expr | None) -> bool:
    return value is None or (isinstance(value, ast.Constant) and (value.value is None or value.value is ...))
