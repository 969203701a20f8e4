"""Follows the results of forbidden top-level calls from name to name, to see if an answer depends on one.

It reads the statements, and so errs in the student's favour where only running them could tell.
"""

import ast
from collections.abc import Iterator, Sequence
from types import FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from autograder.runner.sources import Sources
from autograder.runner.uses import names_in
from autograder.submission.syntax import DEFINITIONS
from autograder.wire.messages import WirePlace

Namespace = dict[str, Any]

_CHANGING_METHODS = {"append", "extend", "insert", "add", "update", "sort", "fill", "fit", "partial_fit"}


class Violation(NamedTuple):
    name: str  # the entry of `forbidden`
    place: WirePlace


Calls = dict[tuple[int, int], Violation]  # by the line and column in a top-level statement
_Marks = dict[str, Violation]


class MadeWith:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        # By the namespace's id and the name. A mark holds only while the name has the value that it had.
        self._marks: dict[int, dict[str, tuple[Violation, Any]]] = {}

    def follow(self, node: ast.stmt, namespace: Namespace, calls: Calls, values_before: Namespace) -> None:
        """Call after a top-level statement has run."""
        if not calls and not self._marks:
            return
        old = self._marks.get(id(namespace), {})
        marks = {name: mark for name, (mark, value) in old.items() if values_before.get(name) is value}
        _Flow(self, namespace, calls).run([node], marks)
        self._marks[id(namespace)] = {
            name: (mark, namespace[name])
            for name, mark in marks.items()
            if name in namespace and not isinstance(namespace[name], ModuleType)
        }

    def of_name(self, namespace: Namespace, name: str, seen: set[int] | None = None) -> Violation | None:
        """The forbidden call that a global's value came from, or that a global which its code uses did."""
        if not self._marks or name not in namespace:
            return None
        mark, value = self._marks.get(id(namespace), {}).get(name, (None, None))
        return mark if mark and value is namespace[name] else self.of_code(namespace[name], seen)

    def of_code(self, value: Any, seen: set[int] | None = None) -> Violation | None:
        seen = set() if seen is None else seen
        for function in _functions(value):
            if id(function) not in seen and self._sources.owns_code(function.__code__.co_filename):
                seen.add(id(function))
                for name in names_in(function.__code__)[0]:
                    if mark := self.of_name(function.__globals__, name, seen):
                        return mark
        return None


class _Flow:
    def __init__(self, made_with: MadeWith, namespace: Namespace, calls: Calls) -> None:
        self._made_with, self._namespace, self._calls = made_with, namespace, calls

    def run(self, body: Sequence[ast.stmt], marks: _Marks) -> None:
        for node in body:
            match node:
                case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                    found = [self._mark([value], marks) for value in values]
                    for target, mark in zip(targets, found, strict=True):
                        _bind(target, mark, marks)
                case ast.Assign(targets, value):
                    mark = self._mark([value], marks)
                    for target in targets:
                        _bind(target, mark, marks)
                case ast.AnnAssign(target=target, value=ast.expr() as value):
                    _bind(target, self._mark([value], marks), marks)
                case ast.AugAssign(target=target):
                    _bind(target, self._mark([node], marks), marks)
                case ast.Expr(ast.Call(ast.Attribute(_, method) as target, _, keywords)):
                    if method in _CHANGING_METHODS or any(word.arg == "inplace" for word in keywords):
                        _bind(target, self._mark([node], marks), marks)
                case ast.For() | ast.While():
                    for _ in range(2):  # a value may reach an earlier line in the next round
                        if isinstance(node, ast.For):
                            _bind(node.target, self._mark([node.iter], marks), marks)
                        self.run(node.body, marks)
                case ast.With():
                    self.run(node.body, marks)
                case ast.If():
                    self._either([node.body, node.orelse], marks)
                case ast.Try():
                    self._either([node.body + node.orelse, *(one.body for one in node.handlers)], marks)
                    self.run(node.finalbody, marks)
                case _ if isinstance(node, DEFINITIONS):
                    bases = node.bases if isinstance(node, ast.ClassDef) else []
                    _bind(ast.Name(node.name), self._called_in(node) or self._mark(bases, marks), marks)

    def _either(self, branches: list[list[ast.stmt]], marks: _Marks) -> None:
        """A branch in which a forbidden call was seen did run. Of the others, nothing is known."""
        ran = [body for body in branches if any(map(self._called_in, body))]
        outcomes = []
        for body in ran or filter(None, branches):
            outcomes.append(dict(marks))
            self.run(body, outcomes[-1])
        marks.clear()
        marks.update({name: mark for name, mark in outcomes[0].items() if all(name in o for o in outcomes)})

    def _called_in(self, node: ast.stmt | ast.expr) -> Violation | None:
        first = min([node, *getattr(node, "decorator_list", ())], key=lambda part: part.lineno)
        start, end = (first.lineno, first.col_offset), (node.end_lineno or 0, node.end_col_offset or 0)
        return next((mark for position, mark in self._calls.items() if start <= position <= end), None)

    def _mark(self, nodes: Sequence[ast.stmt | ast.expr], marks: _Marks) -> Violation | None:
        return next(filter(None, (mark for node in nodes for mark in self._marks_in(node, marks))), None)

    def _marks_in(self, node: ast.stmt | ast.expr, marks: _Marks) -> Iterator[Violation | None]:
        yield self._called_in(node)
        parts = list(ast.walk(node))
        local = {part.arg for part in parts if isinstance(part, ast.arg)}
        for loop in (part for part in parts if isinstance(part, ast.comprehension)):
            local |= {name.id for name in ast.walk(loop.target) if isinstance(name, ast.Name)}
        for part in parts:
            match part:
                case ast.Name(name) if name not in local:
                    yield marks.get(name) or self._made_with.of_code(self._namespace.get(name))
                case ast.Attribute(ast.Name(name), member):
                    if isinstance(module := self._namespace.get(name), ModuleType):
                        yield self._made_with.of_name(vars(module), member)


def _bind(target: ast.expr, mark: Violation | None, marks: _Marks) -> None:
    match target:
        case ast.Name(name) if mark:
            marks[name] = mark
        case ast.Name(name):
            marks.pop(name, None)
        case ast.Tuple(parts) | ast.List(parts):
            for part in parts:
                _bind(part, mark, marks)
        case ast.Starred(inner):
            _bind(inner, mark, marks)
        case ast.Attribute(inner) | ast.Subscript(inner) if mark:
            _bind(inner, mark, marks)


def _functions(value: Any) -> list[FunctionType]:
    """A function itself, or the methods of a class or of an instance."""
    if isinstance(value, FunctionType):
        return [value]
    if isinstance(value, MethodType):
        return _functions(value.__self__)
    kinds = (value if isinstance(value, type) else type(value)).__mro__[:-1]
    return [member for kind in kinds for member in vars(kind).values() if isinstance(member, FunctionType)]
