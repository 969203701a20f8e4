"""Builds the master notebook: the original's cells, with `check` cells where its tests were."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence

from autograder.course.syntax import Function, Import
from autograder.importing.edits import parse_cell, quoted, remove_statements, replace_nodes
from autograder.importing.history import Step, Writer, last_binding, steps_of_cell, steps_of_code
from autograder.importing.original import CheckingCode, MasterCell, Original, OriginalQuestion

_OTHER_GRADER = re.compile(
    r"(import|from) (otter|nbgrader|client\.api)\b|(grader|ok) = (otter\.)?Notebook\("
    r"|(_ = )?(grader|ok)\.\w+\("
)
_NUMPY_ALIAS = re.compile(r"(?<![\w.])(?:np|numpy)\.(float|int|complex|object|str)\b")
_FOR_THE_AUTHOR = """\
# IGNORE
# This cell is for you alone: it moves to a scratch copy of what students have beside their notebook.
import os
import shutil
import sys
import tempfile

if os.path.isdir(_assignment := "../../assignments/{name}"):
    _scratch = tempfile.mkdtemp()
    for _source, _target in [("/given", ""), ("/data", "/data")]:
        if os.path.isdir(_assignment + _source):
            shutil.copytree(_assignment + _source, _scratch + _target, dirs_exist_ok=True)
    sys.path += [os.getcwd(), _scratch]
    os.chdir(_scratch)"""


def remove_other_grader(original: Original) -> None:
    """Takes out the statements that called the other tool, and frees the name `check`."""
    cells = [cell for cell in original.cells if cell.kind == "code"]
    steps = [step for cell in cells for step in steps_of_cell(cell)]
    uses_tool = any(re.search(r"\b(otter|Notebook)\b", ast.unparse(step.node)) for step in steps)
    for cell in cells if uses_tool else ():
        own = [step.node for step in steps_of_cell(cell) if _OTHER_GRADER.match(ast.unparse(step.node))]
        if own:
            cell.source = remove_statements(cell.source, own).strip("\n")
            original.note(cell.number, "Its calls of the other grader are left out.")
    steps += [step for code in original.checking_code() for step in steps_of_code(code.source)]
    if any("check" in step.binds for step in steps):
        original.note(0, "The notebook's own `check` is now `check_`, as `check` ends a question.")
        original.rewrite(_renaming_check, prose=False)


def respell_numpy_aliases(original: Original) -> None:
    """NumPy 1.24 dropped `np.float` and the like, which were Python's own types."""
    texts: list[MasterCell | CheckingCode] = [*original.cells, *original.checking_code()]
    for each in texts:
        if _NUMPY_ALIAS.search(each.source):
            original.note(each.number, "`np.float` and the like are now `float`, as NumPy has dropped them.")
    original.rewrite(lambda source: _NUMPY_ALIAS.sub(r"\1", source), prose=True)


def remove_unused_nose(original: Original) -> None:
    """Once the tests are converted, nothing may need it."""
    steps = {cell: list(steps_of_cell(cell)) for cell in original.cells}
    read = {name for each in steps.values() for step in each for name in step.reads}
    for cell, own in steps.items():
        imports = [step for step in own if re.match(r"(import|from) nose\b", ast.unparse(step.node))]
        if unused := [step.node for step in imports if not step.binds & read]:
            cell.source = remove_statements(cell.source, unused).strip("\n")


def keep_what_cells_need(original: Original, staying: set[str], modules: Mapping[str, str]) -> None:
    """nbgrader's test cells stood in the notebook, where other cells could use their names.

    `staying` has the text of more statements to keep, for later tests.
    """
    steps: list[Step] = []
    home: dict[Step, OriginalQuestion] = {}
    for item in original.items:
        if isinstance(item, MasterCell):
            steps += steps_of_cell(item)
            continue
        shown = [code.source for test in item.tests if not test.hidden for code in test.code]
        for step in (step for source in shown for step in steps_of_code(source)):
            home[step] = item
            steps.append(step)
    needed = {step for step in home if step.text in staying}
    waiting = [step for step in steps if step.writer is not Writer.TEST or step in needed]
    while waiting:
        user = waiting.pop()
        position = steps.index(user)
        for name in user.reads:
            index = last_binding(steps[:position], name, modules)
            if index is None and isinstance(user.node, Function):
                index = next((n for n, step in enumerate(steps) if name in step.binds), None)
            if index is None or steps[index] not in home:
                continue
            changers = [each for each in steps[index:position] if name in each.changes and each in home]
            new = {steps[index], *changers} - needed
            needed |= new
            waiting += new
    for question in original.questions:
        if kept := [step for step in steps if step in needed and home[step] is question]:
            earlier = steps[: steps.index(kept[0])]
            # Before the check, an answer that reads these names finds them. But it must not be replaced.
            replaces = any(a.changes & b.binds for a in kept for b in earlier if b.writer is Writer.STUDENT)
            cell = MasterCell(question.number, "code", "\n".join(step.text for step in kept))
            original.items.insert(original.items.index(question) + replaces, cell)
            original.note(question.number, "Other cells use names that this test set, so those lines stay.")


def with_seeding(cell: MasterCell, lines: Sequence[str], earlier: Sequence[MasterCell]) -> str:
    """Otter seeded each cell in grading. With a line that does so, students see what is graded."""
    known = {ast.unparse(step.node) for each in earlier for step in steps_of_cell(each)}
    added = []
    for line in (line for line in lines if not re.search(rf"(?m)^{line.partition('(')[0]}\(", cell.source)):
        needs = "import numpy as np" if line.startswith("np.") else "import random"
        added += [*([] if needs in known else [needs]), f"{line}  # Keep this line: the tests count on it."]
    magic, _, rest = cell.source.partition("\n") if cell.source.startswith("%%") else ("", "", cell.source)
    return "\n".join([*filter(None, [magic]), *added, rest])


def master_cells(
    original: Original, name: str, checks: Mapping[OriginalQuestion, Sequence[str]], *, has_files: bool
) -> Iterator[MasterCell]:
    """`checks` has the ids that each question's `check` names."""
    opening = [MasterCell(0, "code", _FOR_THE_AUTHOR.format(name=name))] if has_files else []
    opening.append(MasterCell(0, "code", "from autograder import check"))
    for item in original.items:
        if isinstance(item, OriginalQuestion) or item.kind == "code":
            yield from opening
            opening = []
        if isinstance(item, MasterCell):
            yield from [item] if item.source.strip() else []
        elif ids := checks[item]:
            yield MasterCell(item.number, "code", f"check({', '.join(map(quoted, ids))})")


def _renaming_check(source: str) -> str:
    tree = parse_cell(source) or ast.Module([], [])
    source = replace_nodes(
        source, [(n, "check_") for n in ast.walk(tree) if isinstance(n, ast.Name) and n.id == "check"]
    )
    if any(isinstance(node, Import) for node in tree.body):
        source = re.sub(r"(?m)^(from \S+ import .*\bcheck)\b(?! as)", r"\1 as check_", source)
    return re.sub(r"(?m)^def check\(", "def check_(", source)
