"""Tells which lines of a student's files are the starter's own, unchanged."""

import ast
import linecache
from collections.abc import Collection, Iterator

from autograder.submission.syntax import DEFINITIONS, BadSyntax, parse_code


class GivenLines:
    def __init__(self, given_code: Collection[tuple[str, str]] = ()) -> None:
        """Each given statement comes with the name of the top-level definition around it, or ""."""
        self._given_code = given_code
        self._lines: dict[str, set[int]] = {}

    def has(self, filename: str, line: int) -> bool:
        if self._given_code and filename not in self._lines:
            self._lines[filename] = set(self._find(filename))
        return line in self._lines.get(filename, ())

    def _find(self, filename: str) -> Iterator[int]:
        given = {(owner, _shape(node)) for owner, text in self._given_code for node in _parse(text)}
        lines: dict[int, bool] = {}
        waiting = [("", node) for node in _parse("".join(linecache.getlines(filename)))]
        for owner, node in waiting:
            is_given = (owner, _shape(node)) in given
            if not is_given and (
                inner := [one for one in ast.iter_child_nodes(node) if isinstance(one, ast.stmt)]
            ):
                name = owner or (node.name if isinstance(node, DEFINITIONS) else "")
                waiting += [(name, one) for one in inner]
                continue
            for line in range(node.lineno, (node.end_lineno or 0) + 1):
                lines[line] = is_given and lines.get(line, True)  # a semicolon may add the student's own
        return (line for line, is_given in lines.items() if is_given)


def _parse(text: str) -> list[ast.stmt]:
    return [node for node in parse_code(text, is_cell=True) if not isinstance(node, BadSyntax)]


def _is_text(node: ast.AST) -> bool:
    inner = node.value if isinstance(node, ast.Expr) else node
    return isinstance(inner, ast.Constant) and isinstance(inner.value, str)


def _shape(node: ast.stmt) -> str:
    """Without its strings, since students reword docstrings and point paths at their own folders."""
    parts = (part for part in ast.walk(node) if not _is_text(part))
    return repr(
        [
            (type(part), [v for _, v in ast.iter_fields(part) if isinstance(v, str | int | float)])
            for part in parts
        ]
    )
