"""The starter: the reference's signatures and docstrings, and what they need in order to load."""

import ast
from copy import copy
from textwrap import indent

from autograder.authoring.solution import (
    Solution,
    bound_names,
    called_name,
    imported_name,
    is_public,
    leading_string,
    used_names,
)
from autograder.course import Config
from autograder.errors import AssignmentError

STUB = "raise NotImplementedError"

# These shape an interface. Any other decorator, such as `cache`, is part of the solution.
_DECORATORS = {"staticmethod", "classmethod", "property", "setter", "dataclass"}


class Starter:
    """`body` stands in every function, and `value` in every variable."""

    def __init__(self, solution: Solution, config: Config, body: str = STUB, value: str = "...") -> None:
        self._solution, self._config, self._body, self._value = solution, config, body, value
        self.stubs = {question: self._stub(question) for question in solution.answers}
        self.preamble = self._preamble()

    @property
    def source(self) -> str:
        title = self._config.title.replace("\\", "\\\\").replace('"', '\\"')
        head = "\n\n".join(filter(None, [f'"""{title}"""', self.preamble]))
        return "\n\n\n".join([head, *self.stubs.values()]) + "\n"

    def _stub(self, question: str) -> str:
        answer = self._solution.answers[question]
        if isinstance(answer, ast.FunctionDef | ast.ClassDef):
            return self._outline(answer, self._body)
        prompt = self._solution.prompt(question)
        return f"{question} = {self._value}" + (f"\n{self._solution.text(prompt)}" if prompt else "")

    def _outline(self, definition: ast.FunctionDef | ast.ClassDef, body: str, margin: str = "") -> str:
        header = copy(definition)
        header.body = []
        header.decorator_list = [
            each for each in definition.decorator_list if called_name(each) in _DECORATORS
        ]
        inner = margin + "    "
        docstring = leading_string(definition.body)
        parts = [inner + self._solution.text(docstring)] if docstring else []
        if isinstance(definition, ast.FunctionDef):
            return "\n".join([indent(ast.unparse(header), margin), *parts, inner + body])
        for member in definition.body:
            if isinstance(member, ast.FunctionDef) and is_public(member.name):
                # `__init__` may return nothing but None.
                returns = member.name == "__init__" and body.startswith("return")
                parts.append(self._outline(member, "pass" if returns else body, inner))
            elif isinstance(member, ast.AnnAssign) and is_public(ast.unparse(member.target)):
                parts.append(inner + ast.unparse(member))
        return ast.unparse(header) + "\n" + "\n\n".join(parts or [inner + "pass"])

    def _preamble(self) -> str:
        solution = self._solution
        given = [statement for statement in solution.module.body if solution.is_given(statement)]
        users = [*map(ast.parse, self.stubs.values()), *given]
        wanted = {name for user in users for name in _free_names(user)} - solution.answers.keys()
        kept = list(given)
        # Backwards, since what a type alias or a default value needs stands above it.
        for statement in reversed(solution.module.body):
            if statement in kept or _is_import(statement) or not bound_names(statement) & wanted:
                continue
            if isinstance(statement, ast.FunctionDef | ast.ClassDef):
                raise AssignmentError(
                    f"{solution.path}:{statement.lineno}: the starter needs `{statement.name}`, as a "
                    "signature or given code uses it. To release it, end this line with `# given`."
                )
            kept.append(statement)
            wanted |= used_names(statement) - solution.answers.keys()
        imports = [line for statement in solution.module.body if (line := self._import(statement, wanted))]
        code = [solution.text(each) for each in solution.module.body if each in kept and not _is_import(each)]
        return "\n\n\n".join(filter(None, ["\n".join(imports), *code]))

    def _import(self, statement: ast.stmt, wanted: set[str]) -> str:
        """`import numpy as np` gives nothing away; `from itertools import combinations` does."""
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            return ""
        if self._solution.is_given(statement) or getattr(statement, "module", None) == "__future__":
            return ast.unparse(statement)
        plain = self._config.packages.allowed if isinstance(statement, ast.Import) else ()
        trimmed = copy(statement)
        trimmed.names = [
            each for each in statement.names if imported_name(each) in wanted or each.name in plain
        ]
        return ast.unparse(trimmed) if trimmed.names else ""


def _is_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Import | ast.ImportFrom)


def _free_names(node: ast.AST) -> set[str]:
    """The names that code takes from the module, and not from its own parameters and assignments."""
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) else set()
    if not isinstance(node, ast.FunctionDef):
        return {name for child in ast.iter_child_nodes(node) for name in _free_names(child)}
    local = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
    local.update(*map(bound_names, node.body))
    inside = {name for statement in node.body for name in _free_names(statement)} - local
    outside = [node.args, *node.decorator_list, *filter(None, [node.returns])]
    return inside.union(*map(used_names, outside))
