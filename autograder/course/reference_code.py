"""The files of a reference as source code: `solution.py` or `solution.ipynb`, and the modules beside it."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from autograder.course.solution_marks import MarkKind, SolutionMark, find_marks, is_nearly_solution
from autograder.course.syntax import (
    Definition,
    Import,
    changed_names,
    checked_questions,
    line_range,
    read_names,
    read_source,
)
from autograder.errors import AssignmentError, Unreadable
from autograder.submission.magics import to_python
from autograder.submission.names import bound_names
from autograder.submission.notebook import Cell, Notebook, read_notebook
from autograder.submission.notebook import field as metadata_field

MAIN = ""  # the module name of `solution.py` or `solution.ipynb`
SCRIPT, NOTEBOOK = "solution.py", "solution.ipynb"

_GIVEN = re.compile(r"#\s*given\s*$", re.IGNORECASE)


@dataclass(eq=False)
class Part:
    """A whole script, or one cell of the notebook."""

    path: Path
    module: str
    source: str
    cell: Cell | None = None
    marks: list[SolutionMark] = field(init=False)
    tree: ast.Module = field(init=False)

    def __post_init__(self) -> None:
        # Nothing of an unmarked script is released but what is `# given`, so its comments are free.
        is_unmarked = self.cell is None and "SOLUTION" not in self.source
        self.marks = find_marks(self.source, self.place, prose=not self.is_code, plain_comments=is_unmarked)
        if self.cell and not self.marks and _is_tagged_as_solution(self.cell):
            self.marks = [SolutionMark(MarkKind.BLOCK, range(1, len(self.lines) + 1))]
        try:
            self.tree = self.parse(self.graded_source if self.is_code else "")
        except (SyntaxError, ValueError) as error:
            where = self.place(getattr(error, "lineno", None) or 1)
            raise AssignmentError(
                f"{where}: {type(error).__name__}: {getattr(error, 'msg', error)}"
            ) from None

    @property
    def is_code(self) -> bool:
        return self.cell is None or self.cell.kind == "code"

    @property
    def has_solution(self) -> bool:
        return any(mark.is_solution for mark in self.marks)

    @cached_property
    def lines(self) -> list[str]:
        return self.source.split("\n")

    @property
    def graded_source(self) -> str:
        """With blank lines in place of those marked `# IGNORE`."""
        ignored = {line for mark in self.marks if mark.kind is MarkKind.IGNORED for line in mark.lines}
        return "\n".join("" if number in ignored else line for number, line in enumerate(self.lines, 1))

    def parse(self, source: str) -> ast.Module:
        try:
            return ast.parse(source)
        except SyntaxError:
            if self.cell is None:
                raise
            return ast.parse(to_python(source))

    def place(self, line: int) -> str:
        return f"{self.path}, cell {self.cell.number}, line {line}" if self.cell else f"{self.path}:{line}"

    def is_marked(self, lines: range) -> bool:
        """Whether any of these lines is marked as solution."""
        return any(
            mark.is_solution and mark.lines.start < lines.stop and lines.start < mark.lines.stop
            for mark in self.marks
        )

    def is_withheld(self, node: ast.stmt) -> bool:
        """Whether a mark of any kind on its first lines keeps the whole statement from students."""
        body = getattr(node, "body", None)
        head = range(line_range(node).start, max(node.lineno + 1, body[0].lineno if body else 0))
        lines = (n for n in (head if body else line_range(node)) if self.lines[n - 1].lstrip()[:1] != "#")
        return any(number in mark.lines for number in lines for mark in self.marks)

    def is_given(self, node: ast.stmt) -> bool:
        """Whether the statement's first line, or its `def` line, ends in `# given`."""
        # A signature may take several lines.
        body = line_range(node.body[0]).start - 1 if isinstance(node, Definition) else 0
        lines = self.lines[line_range(node).start - 1 : max(node.lineno, body)]
        return any(_GIVEN.search(line) for line in lines if not line.lstrip().startswith("#"))

    def text(self, node: ast.stmt) -> str:
        """The whole lines of a statement, as they are written."""
        return "\n".join(self.lines[number - 1] for number in line_range(node))


@dataclass(eq=False)
class TopStatement:
    part: Part
    node: ast.stmt
    position: int  # among all the reference's statements, in the order in which they run

    @property
    def place(self) -> str:
        return self.part.place(self.node.lineno)

    @cached_property
    def binds(self) -> set[str]:
        return set() if isinstance(self.node, Import) else bound_names(self.node)

    @cached_property
    def changes(self) -> set[str]:
        return set() if isinstance(self.node, Import) else changed_names(self.node)

    @cached_property
    def reads(self) -> set[str]:
        return read_names(self.node)

    @cached_property
    def is_marked(self) -> bool:
        return self.part.is_marked(line_range(self.node))

    @property
    def is_given(self) -> bool:
        """Whether it is marked `# given`, and has no solution inside."""
        return not self.is_marked and self.part.is_given(self.node)


class ReferenceCode:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.notebook: Notebook | None = None
        self.files = {module_of(path.relative_to(folder)): path for path in code_paths(folder)}
        parts = {module: self._read(module, path) for module, path in self.files.items()}
        self.parts = [part for module in _in_import_order(parts) for part in parts[module]]
        nodes = ((part, node) for part in self.parts for node in part.tree.body)
        self.statements = [TopStatement(part, node, position) for position, (part, node) in enumerate(nodes)]
        self.checks: dict[str, list[TopStatement]] = {}
        for statement in self.statements:
            for question in (statement.part.cell and checked_questions(statement.node)) or ():
                self.checks.setdefault(question, []).append(statement)

    def parts_of(self, module: str) -> list[Part]:
        return [part for part in self.parts if part.module == module]

    def statements_of(self, module: str) -> list[TopStatement]:
        return [statement for statement in self.statements if statement.part.module == module]

    def has_marks(self, module: str) -> bool:
        """If so, students get all of the file that is not marked. A notebook always counts as marked."""
        return any(part.cell or part.has_solution for part in self.parts_of(module))

    def split(self, dotted: str) -> tuple[str, str]:
        """`layers.affine.shape` gives `layers` and `affine`; `pipe.steps` gives `MAIN` and `pipe`."""
        modules = [module for module in self.files if f"{dotted}.".startswith(f"{module}.")]
        module = max(modules, key=len, default=MAIN)
        return module, dotted.removeprefix(module).lstrip(".").partition(".")[0]

    def definition(self, dotted: str, before: int | None = None) -> TopStatement | None:
        """The last statement that binds a name, found through imports of the reference's own modules."""
        module, name = self.split(dotted)
        for statement in reversed(self.statements_of(module)):
            if before is not None and statement.position > before:
                continue
            if name in statement.binds:
                return statement
            if isinstance(node := statement.node, ast.ImportFrom):
                source = _imported_module(node, statement.part)
                own = [each.name for each in node.names if (each.asname or each.name) in (name, "*")]
                if own and source in self.files and source != MAIN:
                    wanted = join_name(source, name if own[0] == "*" else own[0])
                    if found := self.definition(wanted, statement.position - 1):
                        return found
        return None

    def needed_by(
        self, statements: Iterable[TopStatement], not_through: Collection[TopStatement] = ()
    ) -> list[TopStatement]:
        """These statements and all that they use, directly or not, in order."""
        needed: set[TopStatement] = set()
        waiting = list(statements)
        while waiting:
            statement: TopStatement = waiting.pop()
            if statement not in needed and statement not in not_through:
                needed.add(statement)
                waiting += self._used_by(statement)
        return sorted(needed, key=lambda statement: statement.position)

    def stretch(self, question: str) -> list[TopStatement]:
        """The notebook's statements from the end of the question before to this one's last `check`."""
        checks, main = self.checks[question], self.statements_of(MAIN)
        ends = {check for others in self.checks.values() for check in others}
        earlier = [statement for statement in main if statement.position < checks[0].position]
        while earlier and earlier[-1] in ends and self._is_beside(earlier[-1], checks[0]):
            earlier.pop()  # checks in a row end the same stretch
        start = max((statement.position for statement in earlier if statement in ends), default=-1)
        return [statement for statement in main if start < statement.position <= checks[-1].position]

    def _is_beside(self, first: TopStatement, second: TopStatement) -> bool:
        between = self.parts[self.parts.index(first.part) + 1 : self.parts.index(second.part)]
        return not any(part.has_solution for part in between)

    def _used_by(self, user: TopStatement) -> Iterator[TopStatement]:
        module = user.part.module
        for other in self.statements_of(module):
            is_in_time = other.position < user.position or isinstance(user.node, Definition)
            if is_in_time and (other.changes - self.imported_names(module)) & user.reads:
                yield other
        through_modules = (ast.unparse(n) for n in ast.walk(user.node) if isinstance(n, ast.Attribute))
        for name in user.reads & self.imported_names(module, starred=user.reads):
            yield from filter(None, [self.definition(join_name(module, name))])
        for dotted in through_modules if len(self.files) > 1 else ():
            root, _, rest = dotted.partition(".")
            full = f"{self._aliases(module).get(root, root)}.{rest}"
            if self.split(full)[0] != MAIN:
                yield from filter(None, [self.definition(full)])

    def imported_names(self, module: str, starred: Iterable[str] = ()) -> set[str]:
        """The names that a module's imports bind. `import *` is taken to bind `starred`."""
        names = set(self._aliases(module))
        return names | set(starred) if "*" in names else names

    def _aliases(self, module: str) -> dict[str, str]:
        return self._all_aliases.get(module, {})

    @cached_property
    def _all_aliases(self) -> dict[str, dict[str, str]]:
        """By module: each name that an import binds, and the full name of what it stands for."""
        aliases: dict[str, dict[str, str]] = {}
        for statement in self.statements:
            if isinstance(node := statement.node, Import):
                prefix = _imported_module(node, statement.part) if isinstance(node, ast.ImportFrom) else ""
                for each in node.names:
                    name = each.name if each.asname else each.name.partition(".")[0]
                    aliases.setdefault(statement.part.module, {})[each.asname or name] = join_name(
                        prefix, name
                    )
        return aliases

    def _read(self, module: str, path: Path) -> list[Part]:
        if path.suffix == ".py":
            return [Part(path, module, read_source(path))]
        try:
            self.notebook = read_notebook(str(path), path.read_bytes())
        except Unreadable as error:
            raise AssignmentError(str(error)) from None
        return [Part(path, module, re.sub("\r\n?", "\n", cell.source), cell) for cell in self.notebook.cells]


def code_paths(folder: Path) -> list[Path]:
    """The reference's own code files. Known mistakes and alternatives are not among them."""
    paths = [
        path
        for path in sorted(folder.rglob("*.py"))
        if all(map(str.isidentifier, parts := path.relative_to(folder).with_suffix("").parts))
        and parts[0] not in ("mistakes", "alternatives")
    ]
    if (notebook := folder / NOTEBOOK).is_file():
        if folder / SCRIPT in paths:
            raise AssignmentError(f"{folder} has both {SCRIPT} and {NOTEBOOK}. Keep one.")
        paths.append(notebook)
    return paths


def module_of(path: Path) -> str:
    name = ".".join(path.with_suffix("").parts).removesuffix(".__init__")
    return MAIN if name == "solution" else name


def join_name(module: str, name: str) -> str:
    return f"{module}.{name}" if module else name


def imported_modules(part: Part, within: ast.AST | None = None) -> list[str]:
    """The full names of all that a part imports, with the packages above them."""
    names = []
    for node in ast.walk(within or part.tree):
        if isinstance(node, Import):
            prefix = _imported_module(node, part) if isinstance(node, ast.ImportFrom) else ""
            for words in (join_name(prefix, each.name).split(".") for each in node.names):
                names += [".".join(words[:length]) for length in range(1, len(words) + 1)]
    return names


def _is_tagged_as_solution(cell: Cell) -> bool:
    """As nbgrader and other tools mark a whole cell."""
    is_tagged = any(
        is_nearly_solution(word) for tag in cell.tags for word in re.findall("[A-Za-z]+", str(tag))
    )
    return is_tagged or bool(metadata_field(cell.metadata, bool, "nbgrader", "solution"))


def _imported_module(node: ast.ImportFrom, part: Part) -> str:
    if not node.level:
        return node.module or ""
    words = part.module.split(".") + ["__init__"] * (part.path.stem == "__init__")
    return ".".join([*words[: -node.level], *filter(None, [node.module])])


def _in_import_order(parts: dict[str, list[Part]]) -> list[str]:
    """Each module after those that it imports, and the main file last."""
    ordered, seen = [], set()

    def visit(module: str) -> None:
        if module in parts and module not in seen:
            seen.add(module)
            for imported in (name for part in parts[module] for name in imported_modules(part)):
                visit(imported)
            ordered.append(module)

    for module in sorted(parts):
        visit(module)
    return sorted(ordered, key=lambda module: module == MAIN)
