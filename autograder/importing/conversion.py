"""Converts a test cell into the body of a pytest test, which reaches the answers through `student`."""

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from autograder.course.syntax import Definition, Import, called_name, changed_names, leading_string
from autograder.importing.edits import Positioned, remove_statements, replace_nodes, text_of
from autograder.importing.history import Step, free_names, steps_of_code
from autograder.importing.idioms import (
    across_processes,
    bare_comparisons,
    reading_written_files,
    with_globals_shared,
    with_lazy_generators,
)
from autograder.importing.nbgrader_source import AUTOTEST
from autograder.importing.nose import without_nose
from autograder.importing.original import CheckingCode
from autograder.importing.set_up import SetUp
from autograder.importing.support_files import SupportFiles
from autograder.submission.magics import to_python

SHOWN = "_shown"  # stands around a cell's last expression, until the solution has shown what it gives

# What converted code may use without the cell having imported it.
OUR_IMPORTS = {
    **{name: f"import {name}" for name in ("contextlib", "io", "pytest", "random", "unittest")},
    **{
        name: f"from autograder import {name}"
        for name in ("assert_same", "lazily", "partial_credit", "replaced", "written_file")
    },
    "np": "import numpy as np",
}
_LOOPS = ast.For | ast.While | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@dataclass(eq=False)
class ConvertedCode:
    original: CheckingCode
    question: str
    body: str
    shared: dict[str, str] = field(default_factory=dict)  # by name: the imports and functions that it uses
    staying: set[str] = field(default_factory=set)  # what it needs of earlier tests to stay in the notebook
    title: str = ""
    problem: str = ""  # why it needs a person
    notes: list[str] = field(default_factory=list)

    @property
    def uses_student(self) -> bool:
        return bool(re.search(r"\bstudent[.,]", self.body))

    def add_our_imports(self) -> None:
        used = free_names(ast.parse(self.body).body)
        self.shared = {name: line for name, line in OUR_IMPORTS.items() if name in used} | self.shared


def convert(code: CheckingCode, question: str, steps: Sequence[Step], files: SupportFiles) -> ConvertedCode:
    """`steps` are the statements that had run before it."""
    converted = ConvertedCode(code, question, code.source)
    try:
        source = _as_python(converted)
    except (SyntaxError, ValueError) as error:
        converted.problem = f"It is not Python 3: {getattr(error, 'msg', error)}."
        return converted
    imports = [step for step in steps_of_code(source) if isinstance(step.node, Import)]
    source = remove_statements(source, [step.node for step in imports])
    set_up = SetUp([*steps, *imports], free_names(ast.parse(source).body) - {SHOWN, AUTOTEST}, files.modules)
    converted.staying = set_up.staying
    repeated = [re.sub(rf"\b{AUTOTEST}\(", "(", step.text) for step in set_up.repeated]
    source = "\n\n".join(filter(None, ["\n".join(repeated), source.strip("\n")]))
    from_nose = {name for name, line in set_up.shared.items() if line.startswith("from nose.tools import")}
    answers = {name for name, line in set_up.shared.items() if files.is_answer_import(line)}
    if not set_up.student_names and not answers:  # then the import itself is what was asked for
        answers = set_up.imported_in_answers
    for name, text in set_up.shared.items():
        if name not in from_nose | answers:
            converted.shared[name] = files.with_paths_for_tests(without_nose(text, from_nose))
            converted.shared |= _our_imports_in(converted.shared[name], set_up.shared)
    source, attribute = _free_the_name_student(without_nose(source, from_nose))
    source = reading_written_files(across_processes(files.with_paths_for_tests(source)), files.written)
    source = with_globals_shared(source, steps) if code.saved is None else source
    students = {attribute.get(name, name): name for name in set_up.student_names | answers}
    lines_before = len("\n".join(repeated).split("\n")) if set_up.rebound else 0
    source = _take_back(source, lines_before, set_up.rebound)
    source = with_lazy_generators(_through_student(source, students), steps)
    converted.body = source.strip("\n") or "pass"
    converted.add_our_imports()
    return converted


def _as_python(converted: ConvertedCode) -> str:
    """Without its magics and its title, and with each comparison counting."""
    source = converted.original.source
    try:
        ast.parse(source)
    except SyntaxError:
        source = to_python(source)
    body = ast.parse(source).body
    magics = [node for node in body if ast.unparse(node).startswith("get_ipython()")]
    if any("matplotlib" not in ast.unparse(node) for node in magics):
        converted.notes.append("Its magics and shell commands are left out.")
    if docstring := leading_string(body):
        converted.title = " ".join(ast.literal_eval(docstring.value).split())
    source = remove_statements(source, [*magics, *filter(None, [docstring])])
    tree = ast.parse(source)
    last = tree.body[-1] if tree.body else None
    counts_last = converted.original.saved is not None or converted.original.scored_out_of is not None
    is_shown = isinstance(last, ast.Expr) and counts_last and not _gives_nothing(last.value)
    bare = bare_comparisons(tree, but=last if is_shown else None)
    changes: list[tuple[Positioned, str]] = [(node, f"assert {text_of(source, node.value)}") for node in bare]
    if bare:
        converted.notes.append("A comparison had no `assert`, and could not fail. It has one now.")
    if is_shown and isinstance(last, ast.Expr):
        changes.append((last, f"{SHOWN}({text_of(source, last.value)})"))
    return replace_nodes(source, changes)


def _gives_nothing(value: ast.expr) -> bool:
    is_call = isinstance(value, ast.Call) and isinstance(value.func, ast.Name | ast.Attribute)
    return is_call and bool(re.fullmatch(rf"assert\w*|eq_|ok_|print|{AUTOTEST}", called_name(value)))


def _our_imports_in(text: str, others: Mapping[str, str]) -> dict[str, str]:
    used = free_names(ast.parse(text).body) - others.keys()
    return {name: line for name, line in OUR_IMPORTS.items() if name in used}


def _free_the_name_student(source: str) -> tuple[str, dict[str, str]]:
    """Gives the new source, and the new spelling of the notebook's own `student`."""
    nodes = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name | ast.arg)]
    own = [node for node in nodes if (node.id if isinstance(node, ast.Name) else node.arg) == "student"]
    return replace_nodes(source, [(node, "a_student") for node in own]), {"student": "a_student"}


def _take_back(source: str, after: int, names: Iterable[str]) -> str:
    lines = source.split("\n")
    return "\n".join([*lines[:after], *(f"{name} = student.{name}" for name in names), *lines[after:]])


def _through_student(source: str, students: Mapping[str, str]) -> str:
    """`students` gives, for each name here, the one in the notebook."""
    tree = ast.parse(source)
    free = free_names(tree.body) & students.keys()
    kept = free & _read_once(tree)
    reads = [node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id in free - kept]
    source = replace_nodes(source, [(node, f"student.{students[node.id]}") for node in reads])
    return "\n".join([*(f"{name} = student.{students[name]}" for name in sorted(kept)), source.lstrip("\n")])


def _read_once(tree: ast.Module) -> set[str]:
    """Each `student.x` is a new copy, so a name that the test binds, changes or loops over is read once."""
    names = set().union(*map(changed_names, tree.body))
    called = {ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=name, ctx=ast.Store() | ast.Del()) | ast.arg(arg=name):
                names.add(name)
            case ast.JoinedStr():  # before Python 3.12, the positions inside one are not reliable
                names |= _names_in(node)
            case ast.Expr(value=ast.Call(func=ast.Name(id=name), args=args)) if not re.match(
                "assert|print|_", name
            ):
                names |= {each.id for each in args if isinstance(each, ast.Name)} - called
            case _ if isinstance(node, _LOOPS):
                names |= _names_in(node) - called
            case _ if isinstance(node, Definition):
                names.add(node.name)
    return names


def _names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
