"""Goes through syntax trees faster than `ast.walk`, for what is done to every statement of every student."""

import ast
from collections.abc import Iterable, Iterator

_BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")


def statements_in(body: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """At any depth, with the clauses that hold them. No expression is entered."""
    for node in body:
        yield node
        for block in _BLOCKS:
            if inner := getattr(node, block, None):
                yield from statements_in(inner)


def strings_and_calls(root: ast.AST) -> tuple[list[tuple[ast.Constant, ast.AST]], list[ast.Call]]:
    """Each string constant, with the node that holds it, and each call."""
    strings, parents = [], [root]
    for parent in parents:
        for value in vars(parent).values():
            for node in value if type(value) is list else (value,):
                kind = type(node)
                if kind is ast.Constant and type(node.value) is str:
                    strings.append((node, parent))
                elif kind not in (int, str, ast.Name) and isinstance(node, ast.AST):
                    parents.append(node)
    return strings, [node for node in parents if type(node) is ast.Call]
