"""A script's starter: the reference in its own order, with blanks for the answers."""

import ast
from collections.abc import Iterable
from copy import copy
from functools import cached_property
from pathlib import Path

from autograder.authoring.solution import Solution
from autograder.course.blanks import STARTER, Blanks
from autograder.course.reference_code import MAIN, Part, TopStatement, imported_modules, module_of
from autograder.course.solution_marks import find_marks
from autograder.course.syntax import Definition, Import, line_range, read_names
from autograder.errors import AssignmentError
from autograder.submission.answer_cells import answer_comment
from autograder.submission.names import imported_name


class Starter:
    def __init__(self, solution: Solution, blanks: Blanks = STARTER) -> None:
        self._solution, self._code, self._blanks = solution, solution.code, blanks
        self._config = solution.assignment.config
        self._names = {name.rpartition(".")[2] for each in solution.questions for name in each.names}

    def modules(self) -> dict[str, str]:
        """The source of each module that students fill in, by path, with the packages that hold them."""
        wanted, given = self._solution.outline.modules, self._solution.assignment.given_paths()
        parts = {part.path.relative_to(self._code.folder).as_posix(): part for part in self._code.parts}
        return {
            path: self._source(part) + "\n"
            for path, part in parts.items()
            if part.module in wanted or (path not in given and _is_package_of(part.module, wanted))
        }

    def main_code(self) -> str:
        """The starter of `solution.py`. Where the reference is only modules, it imports them."""
        if parts := self._code.parts_of(MAIN):
            return self._source(parts[0])
        return "\n".join(f"import {module}" for module in self._solution.outline.modules)

    def script(self) -> str:
        """`NAME.py`: that code between a title and the places for answers that are marked by hand."""
        code = self.main_code()
        title = self._config.title.replace("\\", "\\\\").replace('"', '\\"')
        head = code if ast.get_docstring(ast.parse(code)) else f'"""{title}"""\n\n{code}'.strip()
        manual = [
            "".join(f"# {line}".rstrip() + "\n" for line in details.prompt.strip().splitlines())
            + answer_comment(question)
            for question, details in self._config.manual_questions.items()
        ]
        return "\n\n\n".join([head, *manual]) + "\n"

    def _source(self, part: Part) -> str:
        statements = [statement for statement in self._code.statements if statement.part is part]
        answers = [statement for statement in statements if statement in self._solution.all_answers]
        for statement in answers:
            if statement.is_given:
                name = min(statement.binds & self._names)
                raise AssignmentError(
                    f"{statement.place}: `{name}` is a question, so it cannot be `# given`."
                )
        if not part.has_solution:
            return self._from_signatures(part, statements, answers)
        secret = filter(self._solution.is_secret, statements)
        edits = [(line_range(each.node), self._stub(each) if each in answers else "") for each in secret]
        used = {name for each in statements if not each.is_marked for name in each.reads}
        return self._blanks.remove_solutions(part, self._names | used, edits)

    def _stub(self, statement: TopStatement) -> str:
        if isinstance(statement.node, Definition):
            return self._blanks.stub(statement.part, statement.node)
        return "\n".join(f"{name} = {self._blanks.value}" for name in sorted(statement.binds & self._names))

    def _from_signatures(
        self, part: Part, statements: list[TopStatement], answers: list[TopStatement]
    ) -> str:
        """Without solution marks, nothing is released but the answers' outlines and what is `# given`."""
        kept = {each: part.text(each.node) for each in statements if each.is_given}
        for statement in answers:
            prompt = None if isinstance(statement.node, Definition) else self._solution.prompt(statement)
            kept[statement] = self._stub(statement) + (f"\n{part.text(prompt)}" if prompt else "")
        for statement, text in kept.items():
            if not isinstance(statement.node, Definition) or statement not in answers:
                self._refuse_near_marks(statement, text)
        wanted = {name for text in kept.values() for name in read_names(ast.parse(text))} - self._names
        # Backwards, since what a type alias or a default value needs stands above it.
        for statement in reversed(statements):
            if statement in kept or not statement.binds & wanted:
                continue
            if isinstance(statement.node, Definition):
                raise AssignmentError(
                    f"{statement.place}: the starter needs `{statement.node.name}`, as a "
                    "signature or given code uses it. To release it, end this line with `# given`."
                )
            kept[statement] = ast.get_source_segment(part.source, statement.node) or ""
            wanted |= statement.reads - self._names
        source, was_import = "", False
        for statement in statements:
            is_import = isinstance(statement.node, Import)
            if text := self._import(statement, wanted) if is_import else kept.get(statement, ""):
                source += ("\n" if is_import and was_import else "\n\n\n") + text
                was_import = is_import
        return source.strip()

    def _refuse_near_marks(self, statement: TopStatement, text: str) -> None:
        first = line_range(statement.node).start
        find_marks(text, lambda line: statement.part.place(first + line - 1))

    def _import(self, statement: TopStatement, wanted: set[str]) -> str:
        """`import numpy as np` gives nothing away; `from itertools import combinations` does."""
        node = statement.node
        assert isinstance(node, Import)
        own = imported_modules(statement.part, node)
        is_whole = statement.is_given or "__future__" in own
        is_students = not self._released.isdisjoint(own)
        plain = self._config.packages.allowed if isinstance(node, ast.Import) else ()
        trimmed = copy(node)
        trimmed.names = [
            each
            for each in node.names
            if is_whole
            or imported_name(each) in wanted
            or each.name.partition(".")[0] in plain
            or (is_students and not self._is_private(statement, each))
        ]
        return ast.unparse(trimmed) if trimmed.names else ""

    def _is_private(self, statement: TopStatement, alias: ast.alias) -> bool:
        """Whether an imported name is left out of its own module's starter, or that module has none."""
        only = copy(statement.node)
        assert isinstance(only, Import)
        only.names = [alias]
        own = self._code.files.keys() & imported_modules(statement.part, only)
        if any(module not in self._released and not _is_package_of(module, self._released) for module in own):
            return True
        found = self._code.definition(f"{statement.part.module}.{imported_name(alias)}".lstrip("."))
        return bool(found and self._solution.is_secret(found) and found not in self._solution.all_answers)

    @cached_property
    def _released(self) -> set[str]:
        """The modules that students fill in or are given."""
        given = (path for path in self._solution.assignment.given_paths() if path.endswith(".py"))
        return {*self._solution.outline.modules, *(module_of(Path(path)) for path in given)}


def _is_package_of(package: str, modules: Iterable[str]) -> bool:
    return any(module.startswith(f"{package}.") for module in modules)
