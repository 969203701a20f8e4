"""Finds which answers a file defines, and which of them are still blanks, without running it."""

import ast
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator

from autograder.submission.code import Source
from autograder.submission.syntax import BadSyntax, parse_code
from autograder.submission.walking import statements_in

BLANK = ""
WRITEFILE = re.compile(r"\A\s*%%(?:write)?file .*\.py\b.*")
_BROKEN_DEFINITION = re.compile(r"^(?:def|class) +(\w+)|^(\w+) *=[^=]", re.MULTILINE)


def definitions(
    cells: Iterable[Source], names: Collection[str], *, to_compare: bool = True
) -> dict[str, str]:
    """The code of the last definition of each of `names`, or `BLANK` where there is only the starter's.

    Writing code out is slow. Unless it is `to_compare`, any text stands for it.
    """
    as_text = ast.dump if to_compare else repr
    found: dict[str, str] = {}
    for number, source in cells:
        if not any(word in names for word in re.findall(r"\w+", source)):
            continue
        for node in parse_code(WRITEFILE.sub("", source), is_cell=number is not None):
            try:
                for name, code in _defined(node, as_text):
                    if name in names and (code or name not in found):
                        found[name] = code
            except RecursionError:
                continue
    return found


def _defined(node: ast.AST | BadSyntax, as_text: Callable[[ast.AST], str]) -> Iterator[tuple[str, str]]:
    match node:
        case BadSyntax(source=source):
            yield from ((one or other, source) for one, other in _BROKEN_DEFINITION.findall(source))
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            yield name, BLANK if is_blank(node) else as_text(node)
        case ast.Assign(value=value) | ast.AnnAssign(value=value):
            code = BLANK if _is_nothing(value) or _has_gap(node) else as_text(node)
            names = (part for part in ast.walk(node) if isinstance(part, ast.Name))
            yield from ((name.id, code) for name in names if isinstance(name.ctx, ast.Store))
        case ast.Expr():
            pass
        case ast.stmt() | ast.ExceptHandler():
            for child in ast.iter_child_nodes(node):
                yield from _defined(child, as_text)


def is_blank(node: ast.stmt) -> bool:
    """Whether a definition is still as a starter would have it."""
    match node:
        case ast.ClassDef(body=body):
            methods = [part for part in body if isinstance(part, ast.FunctionDef) and part.name != "__init__"]
            inherits = node.bases and not any(isinstance(part, ast.FunctionDef) for part in body)
            return not inherits and all(map(is_blank, methods or body))
        case ast.FunctionDef(body=body):
            return all(map(is_blank, body)) or _is_scaffold(body)
        case ast.Return(value=value):
            return _is_nothing(value)
    return isinstance(node, ast.Pass | ast.Raise) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    )


def _is_scaffold(body: list[ast.stmt]) -> bool:
    """Whether given lines surround an open gap, such as a `slope = ...` that is never set again."""
    statements = list(statements_in(body))
    if gaps := [one.targets for one in statements if isinstance(one, ast.Assign) and _has_gap(one)]:
        names = [part for node in body for part in ast.walk(node) if isinstance(part, ast.Name)]
        stores = Counter(name.id for name in names if isinstance(name.ctx, ast.Store))
        read = {name.id for name in names if isinstance(name.ctx, ast.Load)}
        for targets in gaps:
            match targets:
                case [ast.Name(id=name)] if stores[name] == 1 and name in read:
                    return True
    returns = [one for one in statements if isinstance(one, ast.Return)]
    for node in body:
        if isinstance(node, ast.Raise) and "NotImplementedError" in ast.dump(node):
            return all(one.lineno > node.lineno for one in returns)
        if isinstance(node, ast.Return):
            return len(returns) == 1 and (_has_gap(node) or _gives_only_none(node, body))
    return False


def _gives_only_none(result: ast.Return, body: list[ast.stmt]) -> bool:
    """As `out = None`, `pass`, `return out` does."""
    first = (
        result.value.elts[0] if isinstance(result.value, ast.Tuple) and result.value.elts else result.value
    )
    if not isinstance(first, ast.Name) or not any(isinstance(node, ast.Pass) for node in body):
        return False
    users = [node for node in body if first.id in {getattr(part, "id", "") for part in ast.walk(node)}]
    match users:
        case [ast.Assign(value=ast.Tuple(values)), ast.Return()]:
            return all(map(_is_nothing, values))
        case [ast.Assign(value=value), ast.Return()]:
            return _is_nothing(value)
    return False


def _has_gap(node: ast.Assign | ast.AnnAssign | ast.Return) -> bool:
    parts = getattr(node.value, "elts", None) or getattr(node.value, "args", None) or [node.value]
    return isinstance(parts, list) and all(
        isinstance(part, ast.Constant) and part.value is ... for part in parts
    )


def _is_nothing(value: ast.expr | None) -> bool:
    return value is None or (isinstance(value, ast.Constant) and (value.value is None or value.value is ...))
