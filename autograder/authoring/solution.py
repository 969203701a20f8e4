"""The reference solution as source code: what it defines, and what each definition uses."""

import ast
import re
from collections.abc import Iterable
from importlib.util import decode_source
from pathlib import Path

from autograder.course.syntax import parse_source
from autograder.errors import AssignmentError

Definition = ast.FunctionDef | ast.ClassDef | ast.Assign | ast.AnnAssign

_GIVEN = re.compile(r"#\s*given\s*$", re.IGNORECASE)


class Solution:
    def __init__(self, path: Path, questions: Iterable[str]) -> None:
        self.path = path
        self.module = parse_source(path)
        self.source = decode_source(path.read_bytes())
        self._lines = self.source.split("\n")
        found = {
            name: statement
            for statement in self.module.body
            if isinstance(statement, Definition)
            for name in bound_names(statement)
        }
        self.answers: dict[str, Definition] = {}
        for question in questions:
            if question not in found:
                raise AssignmentError(
                    f"{path}:1: the tests ask for `{question}`, which must be defined here at the top level."
                )
            if self.is_given(found[question]):
                raise AssignmentError(
                    f"{path}:{found[question].lineno}: `{question}` is a question, so it cannot be `# given`."
                )
            self.answers[question] = found[question]

    def is_variable(self, question: str) -> bool:
        return isinstance(self.answers[question], ast.Assign | ast.AnnAssign)

    def is_given(self, statement: ast.stmt) -> bool:
        """Whether the author marked it to be copied into the starter."""
        heads = [*getattr(statement, "decorator_list", ()), statement]
        return any(_GIVEN.search(self._lines[head.lineno - 1]) for head in heads)

    def text(self, statement: ast.stmt) -> str:
        """The statement as it is written, with its decorators."""
        if decorators := getattr(statement, "decorator_list", None):
            return "\n".join(self._lines[decorators[0].lineno - 1 : statement.end_lineno])
        return ast.get_source_segment(self.source, statement) or ""

    def prompt(self, question: str) -> ast.Expr | None:
        """The string that states a question: a docstring, or the one that follows a variable."""
        answer = self.answers[question]
        if isinstance(answer, ast.FunctionDef | ast.ClassDef):
            return leading_string(answer.body)
        return leading_string(self.module.body[self.module.body.index(answer) + 1 :])

    def needed_by(self, nodes: Iterable[ast.AST]) -> list[ast.stmt]:
        """The top-level statements that these nodes use, directly or not, in the file's order."""
        wanted = {name for node in nodes for name in used_names(node)}
        while True:
            needed = [statement for statement in self.module.body if bound_names(statement) & wanted]
            more = {name for statement in needed for name in used_names(statement)}
            if more <= wanted:
                return needed
            wanted |= more


def leading_string(body: list[ast.stmt]) -> ast.Expr | None:
    match body:
        case [ast.Expr(value=ast.Constant(value=str())) as first, *_]:
            return first
    return None


def used_names(node: ast.AST) -> set[str]:
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}


def bound_names(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {statement.name}
    names = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(imported_name(node))
    return names


def imported_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def called_name(call: ast.expr) -> str:
    """`c`, of `a.b.c(x)` or of the decorator `a.b.c`."""
    return ast.unparse(call).partition("(")[0].rpartition(".")[2]


def is_public(name: str) -> bool:
    return not name.startswith("_") or name.endswith("__")
