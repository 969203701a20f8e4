"""The top-level statements of scripts and cells, which are run one by one, and what each does to names."""

import ast
import copy
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from autograder.runner.sources import Sources
from autograder.submission.names import bound_by, parts_in_scope, root_name
from autograder.submission.syntax import DEFINITIONS, BadSyntax, parse_code
from autograder.wire.loading import Depth, Problem
from autograder.wire.messages import WirePlace

ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign)
IMPORTS = (ast.Import, ast.ImportFrom)
_ALTERING_METHODS = """
    add append clear extend fill fit fit_predict fit_transform insert load_state_dict partial_fit pop remove
    resize reverse set_params sort update
""".split()  # noqa: SIM905


@dataclass(eq=False)
class Statement:
    key: str  # the same on every load
    node: ast.stmt
    filename: str
    place: WirePlace
    ends_cell: bool = False

    @property
    def defines(self) -> str:
        return self.node.name if isinstance(self.node, DEFINITIONS) else ""

    @property
    def only_shows_names(self) -> bool:
        """As `rmse, mae` does at the end of a cell, or a docstring."""
        plain = ast.Expr | ast.Tuple | ast.Name | ast.Load | ast.Constant
        return isinstance(self.node, ast.Expr) and all(isinstance(part, plain) for part in self.parts)

    @cached_property
    def parts(self) -> list[ast.AST]:
        """The nodes that act on the file's globals when it runs, so not those inside a function."""
        return parts_in_scope(self.node)

    @cached_property
    def binds(self) -> set[str]:
        """The names that it binds or deletes, with `*` for a starred import."""
        return bound_by(self.parts, or_deleted=True)

    @cached_property
    def stores_into(self) -> set[str]:
        """The names whose items or attributes it sets or deletes, as `df["a"] = 1` does."""
        targets = (part for part in self.parts if isinstance(part, ast.Attribute | ast.Subscript))
        return {root_name(target) for target in targets if not isinstance(target.ctx, ast.Load)}

    @cached_property
    def alters(self) -> set[str]:
        """The names whose objects it plainly changes: by storing, `+=` or a call such as `pipe.fit(X, y)`."""
        names = set(self.stores_into)
        for part in self.parts:
            match part:
                case ast.AugAssign(target=target):
                    names.add(root_name(target))
                case ast.Call(ast.Attribute(owner, method), _, keywords):
                    if method in _ALTERING_METHODS or any(word.arg == "inplace" for word in keywords):
                        names.add(root_name(owner))
        return names

    @cached_property
    def checks(self) -> list[str]:
        """The questions that it names in `check("q1")`, `check(rmse)` or `grader.check("q1")`."""
        return [
            argument.id if isinstance(argument, ast.Name) else str(argument.value)
            for part in self.parts
            if isinstance(part, ast.Call)
            and getattr(part.func, "id", getattr(part.func, "attr", "")) == "check"
            for argument in part.args
            if isinstance(argument, ast.Name | ast.Constant)
        ]

    @property
    def main_block(self) -> list[ast.stmt]:
        """What it runs only as a script, if it is `if __name__ == "__main__":` or the reverse."""
        match self.node:
            case ast.If(ast.Compare(left, [operator], [right]), body, orelse):
                names = {getattr(side, "id", "") for side in (left, right)}
                if "__name__" in names and any("__main__" in ast.dump(side) for side in (left, right)):
                    return orelse if isinstance(operator, ast.NotEq | ast.NotIn) else body
        return []

    def runs_at(self, depth: Depth, own_functions: Collection[str]) -> bool:
        if depth is Depth.ALL or isinstance(self.node, DEFINITIONS + IMPORTS):
            return True
        if isinstance(self.node, ast.Try) and all(isinstance(node, IMPORTS) for node in self.node.body):
            return True
        if not isinstance(self.node, ASSIGNMENTS):
            return False
        called = [node.func for node in ast.walk(self.node) if isinstance(node, ast.Call)]
        if depth is Depth.DEFINITIONS:
            return not called
        return not any(isinstance(function, ast.Name) and function.id in own_functions for function in called)

    def inner(self, sources: Sources, nodes: Iterable[ast.stmt]) -> list["Statement"]:
        """Some of the statements in its blocks, to be run on their own."""
        return _statements(sources, f"{self.key}.", self.filename, nodes)


class ParsedCell(NamedTuple):
    """A script is one cell, with no number."""

    number: int | None
    source: str
    statements: list[Statement]
    errors: list[Problem]  # one for each statement that does not parse


def parse(sources: Sources, file: str, cell: int | None, source: str) -> ParsedCell:
    source = source.replace("\r\n", "\n").replace("\r", "\n")
    filename = sources.add(file, cell, source)
    parts = parse_code(source, is_cell=cell is not None)
    nodes = [part for part in parts if not isinstance(part, BadSyntax)]
    statements = _statements(sources, f"{file}:{cell}:", filename, nodes)
    if statements and cell is not None:
        statements[-1].ends_cell = True
    bad = [part for part in parts if isinstance(part, BadSyntax)]
    return ParsedCell(
        cell, source, statements, [Problem(one.message, sources.place(filename, one.line)) for one in bad]
    )


def _statements(sources: Sources, prefix: str, filename: str, nodes: Iterable[ast.stmt]) -> list[Statement]:
    return [
        Statement(f"{prefix}{index}", node, filename, sources.place(filename, node.lineno))
        for index, node in enumerate(_one_name_at_a_time(nodes))
    ]


def _one_name_at_a_time(body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        if isinstance(node, IMPORTS) and len(node.names) > 1:
            for alias in node.names:
                single = copy.copy(node)
                single.names = [alias]
                yield single
        else:
            yield node
