"""Cuts scripts and cells into the top-level statements that are run one by one."""

import __future__

import ast
import copy
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from autograder.runner.magics import to_python
from autograder.runner.sources import Sources
from autograder.wire.loading import Depth
from autograder.wire.messages import WirePlace

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign)
FUTURE_FLAGS = sum({getattr(__future__, name).compiler_flag for name in __future__.all_feature_names[1:]})
_IMPORTS = (ast.Import, ast.ImportFrom)
_MAGIC_LINE = re.compile(r"^\s*[!%]\w", re.MULTILINE)


class Statement(NamedTuple):
    key: str  # the same on every load
    node: ast.stmt
    filename: str
    place: WirePlace

    @property
    def defines(self) -> str:
        return self.node.name if isinstance(self.node, DEFINITIONS) else ""

    def binds(self) -> set[str]:
        if isinstance(self.node, _IMPORTS):
            return {alias.asname or alias.name.partition(".")[0] for alias in self.node.names}
        if not isinstance(self.node, ASSIGNMENTS):
            return {self.defines} - {""}
        names = (node for node in ast.walk(self.node) if isinstance(node, ast.Name))
        return {name.id for name in names if isinstance(name.ctx, ast.Store)}

    def runs_at(self, depth: Depth, own_functions: Collection[str]) -> bool:
        if depth is Depth.ALL or isinstance(self.node, DEFINITIONS + _IMPORTS):
            return True
        if isinstance(self.node, ast.Try) and all(isinstance(node, _IMPORTS) for node in self.node.body):
            return True
        if not isinstance(self.node, ASSIGNMENTS):
            return False
        called = [node.func for node in ast.walk(self.node) if isinstance(node, ast.Call)]
        if depth is Depth.DEFINITIONS:
            return not called
        return not any(isinstance(function, ast.Name) and function.id in own_functions for function in called)


class Unparsable(Exception):
    def __init__(self, message: str, place: WirePlace) -> None:
        self.message, self.place = message, place


def parse(sources: Sources, file: str, cell: int | None, source: str) -> list[Statement]:
    source = source.replace("\r\n", "\n").replace("\r", "\n")
    filename = sources.add(file, cell, source)
    try:
        try:
            module = ast.parse(source, filename)
        except SyntaxError:
            # A script exported from Colab keeps its `!pip` lines.
            if cell is None and not _MAGIC_LINE.search(source):
                raise
            source = to_python(source)
            module = ast.parse(source, sources.add(file, cell, source))
    except Exception as error:
        message = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
        raise Unparsable(message, sources.place(filename, getattr(error, "lineno", None) or 1)) from None
    return [
        Statement(f"{file}:{cell}:{index}", node, filename, sources.place(filename, node.lineno))
        for index, node in enumerate(_one_name_at_a_time(module.body))
    ]


def _one_name_at_a_time(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        if isinstance(node, _IMPORTS) and len(node.names) > 1:
            for alias in node.names:
                single = copy.copy(node)
                single.names = [alias]
                yield single
        else:
            yield node
