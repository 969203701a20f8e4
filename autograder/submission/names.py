"""Which names a statement binds, judged from its syntax alone."""

import ast
from collections.abc import Iterable

from autograder.submission.syntax import DEFINITIONS

_SCOPES = (*DEFINITIONS, ast.Lambda)


def parts_in_scope(node: ast.AST) -> list[ast.AST]:
    """The nodes that act on its own scope: none in a function or class, nor a comprehension's variable."""
    parts = [node]
    for part in parts:
        if type(part) is ast.comprehension:
            parts += [part.iter, *part.ifs]
        elif not isinstance(part, _SCOPES):
            parts.extend(ast.iter_child_nodes(part))
    return parts


def bound_by(parts: Iterable[ast.AST], *, or_deleted: bool = False) -> set[str]:
    """With `*` for a starred import."""
    names = set()
    for part in parts:
        if type(part) is ast.Name:
            if type(part.ctx) is ast.Store or (or_deleted and type(part.ctx) is ast.Del):
                names.add(part.id)
        elif type(part) is ast.alias:
            names.add(imported_name(part))
        elif isinstance(part, DEFINITIONS):
            names.add(part.name)
    return names


def bound_names(statement: ast.AST) -> set[str]:
    """The names that a statement binds in its own scope."""
    return bound_by(parts_in_scope(statement))


def imported_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def root_name(node: ast.expr) -> str:
    """`x`, of `x.a[0].b`. Empty if it begins with no variable."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
