"""Keeps a package that is missing here from taking the rest of a block or a function with it."""

import ast
import copy
from collections.abc import Collection

from autograder.runner.statements import IMPORTS
from autograder.submission.syntax import DEFINITIONS
from autograder.submission.walking import statements_in


def cut_off(block: ast.AST, missed: Collection[str]) -> list[ast.stmt] | None:
    """The statements inside `block` that were not reached, as the import of a `missed` package failed."""
    for field in ("body", "orelse"):
        body = getattr(block, field, [])
        for index, node in enumerate(body):
            if isinstance(node, IMPORTS) and _packages(node) & set(missed):
                return [*_without(node, missed), *body[index + 1 :]]
            if not isinstance(node, DEFINITIONS) and (inner := cut_off(node, missed)) is not None:
                return [*inner, *body[index + 1 :]]
    return None


def excuse_unused_imports(definition: ast.stmt) -> None:
    """In a function, let an import fail if nothing there uses it. One under `try` may be meant to fail."""
    for function in list(statements_in([definition])):
        if not isinstance(function, ast.FunctionDef) or not any(
            isinstance(n, IMPORTS) for n in function.body
        ):
            continue
        used = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
        used |= {name for node in ast.walk(function) if isinstance(node, ast.Global) for name in node.names}
        function.body = [part for node in function.body for part in _excused(node, used)]


def _excused(node: ast.stmt, used: Collection[str]) -> list[ast.stmt]:
    if not isinstance(node, IMPORTS):
        return [node]
    parts: list[ast.stmt] = []
    for alias in node.names:
        single = copy.copy(node)
        single.names = [alias]
        handler = ast.ExceptHandler(ast.Name("ImportError", ast.Load()), None, [ast.Pass()])
        excused = ast.fix_missing_locations(ast.copy_location(ast.Try([single], [handler], [], []), node))
        parts.append(single if (alias.asname or alias.name.partition(".")[0]) in used else excused)
    return parts


def _packages(node: ast.Import | ast.ImportFrom) -> set[str]:
    names = [node.module or ""] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
    return {name.partition(".")[0] for name in names}


def _without(node: ast.Import | ast.ImportFrom, missed: Collection[str]) -> list[ast.stmt]:
    """What is left of `import torch, numpy`."""
    rest = copy.copy(node)
    rest.names = [alias for alias in node.names if alias.name.partition(".")[0] not in missed]
    return [rest] if isinstance(node, ast.Import) and rest.names else []
