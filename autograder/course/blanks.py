"""Replaces a reference's solutions with blanks for students to fill in."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from copy import copy
from textwrap import indent
from typing import NamedTuple

from autograder.course.reference_code import Part
from autograder.course.solution_marks import MarkKind, SolutionMark
from autograder.course.syntax import Definition, Function, Import, called_name, leading_string, line_range
from autograder.errors import AssignmentError
from autograder.submission.names import bound_names, imported_name

# These shape an interface. Any other decorator, such as `cache`, is part of the solution.
_DECORATORS = {"staticmethod", "classmethod", "property", "setter", "dataclass"}
_YOUR_CODE = "# Your code here"


class Blanks(NamedTuple):
    body: str = "raise NotImplementedError"  # what stands in a function
    value: str = "..."  # and in a variable

    def remove_solutions(
        self, part: Part, names: Collection[str], more: Iterable[tuple[range, str]] = ()
    ) -> str:
        """The part less all that is marked. Each of `names` that a marked block defined gets a blank.

        `more` are further lines to remove, each with the text that takes their place.
        """
        replacements: dict[int, str] = {}
        removed: set[int] = set()
        for lines, text in sorted(
            [*self._edits(part, names), *more], key=lambda edit: (edit[0].start, -edit[0].stop)
        ):
            if text and lines.start not in removed:
                replacements[lines.start] = text
            removed.update(lines)
        kept = [
            replacements.get(number, line)
            for number, line in enumerate(part.lines, 1)
            if number in replacements or number not in removed
        ]
        source = "\n".join(kept).strip("\n")
        # A cell's prompt may be a sketch, such as `for ___ in ___`.
        is_sketch = part.cell and any(mark.kind is MarkKind.STAFF_ONLY for mark in part.marks)
        try:
            part.parse(source if part.is_code and not is_sketch else "")
        except SyntaxError as error:
            raise AssignmentError(
                f"{part.place(part.marks[0].lines.start)}: without its solution, this code is not Python "
                f"({error.msg}). Mark whole statements."
            ) from None
        return source

    def stub(self, part: Part, definition: Definition, *, docstrings: bool = True, margin: str = "") -> str:
        """A function's signature and docstring; for a class, its public methods' too, and what is given."""
        header = copy(definition)
        header.body = []
        header.decorator_list = [
            each for each in definition.decorator_list if called_name(each) in _DECORATORS
        ]
        inner = margin + "    "
        docstring = leading_string(definition.body) if docstrings else None
        written = docstring and (ast.get_source_segment(part.source, docstring) or ast.unparse(docstring))
        parts = [inner + written] if written else []
        if isinstance(definition, Function):
            # `__init__` may return nothing but None.
            body = "pass" if definition.name == "__init__" and self.body.startswith("return") else self.body
            return "\n".join([indent(ast.unparse(header), margin), *parts, inner + body])
        parts += self._members(part, definition.body, docstrings, inner)
        return indent(ast.unparse(header), margin) + "\n" + "\n\n".join(parts or [inner + "pass"])

    def _members(self, part: Part, body: list[ast.stmt], docstrings: bool, margin: str) -> Iterator[str]:
        for member in body:
            if part.is_given(member) and not part.is_marked(line_range(member)):
                text = part.text(member)
                yield text if _margin(text) == margin else indent(ast.unparse(member), margin)
            elif isinstance(member, Function) and is_public(member.name):
                yield self.stub(part, member, docstrings=docstrings, margin=margin)
            elif isinstance(member, ast.AnnAssign) and is_public(ast.unparse(member.target)):
                is_secret = member.value and part.is_marked(line_range(member))
                yield margin + (self._blank(member) if is_secret else ast.unparse(member))

    def _edits(self, part: Part, names: Collection[str]) -> Iterator[tuple[range, str]]:
        for mark in part.marks:
            if mark.kind is MarkKind.LINE:
                yield self._line(part, mark)
            elif mark.kind is MarkKind.BLOCK and mark.leaves_blank and part.is_code:
                yield mark.lines, self._block(part, mark, names)
            else:
                yield mark.lines, ""

    def _line(self, part: Part, mark: SolutionMark) -> tuple[range, str]:
        """The mark stands for the whole statement, on whichever of its lines it is."""
        number = mark.lines.start
        around = [node for node in _statements(part.tree) if number in line_range(node)]
        node = next((node for node in around if node.lineno == number), around[-1] if around else None)
        lines = line_range(node) if node else mark.lines
        margin = _margin(part.lines[lines.start - 1])
        if not mark.leaves_blank:
            return lines, ""
        if isinstance(node, Definition):
            return lines, self.stub(part, node, margin=margin)
        return lines, margin + self._blank(node)

    def _blank(self, node: ast.stmt | None) -> str:
        match node:
            case ast.Return():
                return f"return {self.value}"
            case ast.Assign(targets=[ast.Tuple(elts=targets) | ast.List(elts=targets)]) if all(
                map(_is_plain, targets)
            ):
                return f"{', '.join(map(ast.unparse, targets))} = {', '.join([self.value] * len(targets))}"
            case ast.Assign(targets=targets) if all(map(_is_plain, targets)):
                return " = ".join([*map(ast.unparse, targets), self.value])
            case ast.AnnAssign(target=target) | ast.AugAssign(target=target) if _is_plain(target):
                blank = copy(node)
                blank.value = ast.Name(self.value)
                return ast.unparse(blank)
        return "..."

    def _block(self, part: Part, mark: SolutionMark, names: Collection[str]) -> str:
        lines = (part.lines[number - 1] for number in mark.lines)
        margin = _margin(
            next((line for line in lines if re.match(r"\s*[^\s#]", line)), part.lines[mark.lines.start - 1])
        )
        around = [node for node in _statements(part.tree) if mark.lines.start in line_range(node)[1:]]
        scope = next((node for node in reversed(around) if isinstance(node, Definition)), None)
        inside = list(_within(part.tree, mark.lines))
        if (
            not inside
            and around
            and mark.lines[-1] in line_range(around[-1])
            and not hasattr(around[-1], "body")
        ):
            return f"{margin}...  {_YOUR_CODE}"  # a part of an expression
        if isinstance(scope, Function):
            blanks = [margin + self.body]
        elif scope:
            blanks = list(self._members(part, inside, False, margin))
        else:
            last = {name: node for node in inside for name in sorted(bound_names(node)) if name in names}
            blanks = [self._binding(part, name, node, margin) for name, node in last.items()]
        return "\n".join([margin + _YOUR_CODE, *(blanks or [f"{margin}..."])])

    def _binding(self, part: Part, name: str, node: ast.stmt, margin: str) -> str:
        """What takes the place of a statement whose name other code needs."""
        if isinstance(node, Definition):
            return self.stub(part, node, docstrings=False, margin=margin)
        if isinstance(node, Import):
            only = copy(node)
            only.names = [each for each in node.names if imported_name(each) == name]
            return margin + ast.unparse(only)
        return f"{margin}{name} = {self.value}"


STARTER = Blanks()


def is_public(name: str) -> bool:
    return not name.startswith("_") or name.endswith("__")


def _statements(tree: ast.AST) -> Iterator[ast.stmt]:
    """The outer ones first."""
    return (node for node in ast.walk(tree) if isinstance(node, ast.stmt))


def _within(tree: ast.AST, lines: range) -> Iterator[ast.stmt]:
    for child in ast.iter_child_nodes(tree):
        if isinstance(child, ast.stmt) and child.lineno in lines and child.end_lineno in lines:
            yield child
        else:
            yield from _within(child, lines)


def _is_plain(target: ast.expr) -> bool:
    """`x`, `self.w` and `df["age"]` give nothing away, but `df.loc[df.age < 0, "age"]` does."""
    match target:
        case ast.Attribute(value=inner) | ast.Subscript(value=inner, slice=ast.Name() | ast.Constant()):
            return _is_plain(inner)
    return isinstance(target, ast.Name)


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
