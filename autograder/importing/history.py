"""The statements that had run before a test did, and which of them gave each name its meaning."""

import ast
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, cached_property
from importlib import import_module

from autograder.course.syntax import Definition, Import, changed_names, line_range, read_names
from autograder.errors import AssignmentError
from autograder.importing.edits import parse_cell, text_of
from autograder.importing.marks import as_part
from autograder.importing.nose import NOSE_NAMES
from autograder.importing.original import MasterCell
from autograder.submission.names import bound_names, imported_name


class Writer(Enum):
    STUDENT = auto()  # in an answer cell
    STAFF = auto()  # given code, which students may change
    LOCKED = auto()  # given code that was put back before grading
    TEST = auto()


@dataclass(eq=False)
class Step:
    """A top-level statement."""

    source: str  # of its whole cell
    node: ast.stmt
    writer: Writer
    can_stay: bool = False  # a test's statement that students had in their notebook

    @property
    def text(self) -> str:
        return text_of(self.source, self.node)

    @cached_property
    def binds(self) -> set[str]:
        return bound_names(self.node)

    @cached_property
    def changes(self) -> set[str]:
        return changed_names(self.node)

    @cached_property
    def reads(self) -> set[str]:
        return free_names([self.node])

    def import_line(self, name: str, modules: Mapping[str, str]) -> str | None:
        """The import by which this statement binds a name. `modules` has the source of the course's own."""
        nodes = [] if isinstance(self.node, Definition) else list(ast.walk(self.node))
        lines = []
        for node in (node for node in nodes if isinstance(node, Import)):
            module = getattr(node, "module", None)
            for alias in node.names:
                if module and alias.name == "*" and name in _exported(module, modules.get(module)):
                    return f"from {module} import {name}"
                if imported_name(alias) == name:
                    lines.append(f"from {module} " * bool(module) + f"import {ast.unparse(alias)}")
        return lines[0] if lines else None


def steps_of_cell(cell: MasterCell) -> Iterator[Step]:
    if cell.kind != "code":
        return
    with suppress(AssignmentError):
        part = as_part(cell)
        writer = Writer.LOCKED if cell.is_locked else Writer.STUDENT if cell.is_answer else Writer.STAFF
        for node in part.tree.body:
            if "run_line_magic('pylab'" in ast.unparse(node):
                yield from steps_of_code("from pylab import *", writer)
            # Where a magic was rewritten, positions no longer match the cell's text.
            source = cell.source if "get_ipython()" not in ast.unparse(node) else ""
            yield Step(source, node, Writer.STUDENT if part.is_marked(line_range(node)) else writer)


def steps_of_code(source: str, writer: Writer = Writer.TEST) -> list[Step]:
    tree = parse_cell(source)
    return [Step(source, node, writer) for node in tree.body] if tree else []


def last_binding(steps: Sequence[Step], name: str, modules: Mapping[str, str]) -> int | None:
    for index in reversed(range(len(steps))):
        step = steps[index]
        if name in step.binds or ("*" in step.binds and step.import_line(name, modules)):
            return index
    return None


def free_names(body: Sequence[ast.stmt]) -> set[str]:
    """The names that statements read before they have bound them."""
    free: set[str] = set()
    bound: set[str] = set()
    at_some_time = set().union(*map(bound_names, body))

    def visit(nodes: Iterable[ast.AST]) -> None:
        for node in nodes:
            if isinstance(node, Definition):  # its body runs later
                free.update(read_names(node) - at_some_time - _bound_within(node))
                bound.add(node.name)
            elif isinstance(node, ast.For):
                visit([node.iter, node.target, *node.body, *node.orelse])
            elif isinstance(node, ast.stmt | ast.ExceptHandler) and hasattr(node, "body"):
                bound.update(filter(None, [getattr(node, "name", None)]))
                visit(ast.iter_child_nodes(node))
            else:
                walrus = {each.target.id for each in ast.walk(node) if isinstance(each, ast.NamedExpr)}
                free.update(read_names(node) - bound - walrus)
                bound.update(bound_names(node))

    visit(body)
    return free


def _bound_within(definition: Definition) -> set[str]:
    """What `read_names` takes for global: the names of caught exceptions, and of a class's members."""
    caught = {node.name for node in ast.walk(definition) if isinstance(node, ast.ExceptHandler) and node.name}
    members = map(bound_names, definition.body) if isinstance(definition, ast.ClassDef) else ()
    return caught.union(*members)


@cache
def _exported(module: str, source: str | None) -> frozenset[str]:
    """What `from module import *` binds."""
    if source is not None:
        steps = steps_of_code(source)
        stars = (
            step.node.module for step in steps if "*" in step.binds and isinstance(step.node, ast.ImportFrom)
        )
        return frozenset().union(*(step.binds for step in steps), *(_exported(each, None) for each in stars))
    if module == "nose.tools":  # which is converted, and so need not be installed
        return frozenset(NOSE_NAMES)
    try:
        imported = import_module(module)
    except Exception:
        return frozenset()
    return frozenset(getattr(imported, "__all__", [name for name in vars(imported) if name[0] != "_"]))
