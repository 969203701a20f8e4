"""Takes one answer out of a student's files, to show it or to keep it as a known mistake."""

import ast
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from autograder.course import Assignment
from autograder.course.outline import QuestionOutline
from autograder.errors import AssignmentError, InputError, Unreadable
from autograder.files import write_whole
from autograder.submission.code import is_code, read_sources
from autograder.submission.names import bound_names
from autograder.submission.syntax import parse_plain

_MAGIC = re.compile(r"^[ \t]*[!%].*", re.MULTILINE)
_CHECK = re.compile(r"""^check\(["'](.*)["']\)""", re.MULTILINE)
_LONGEST = 20_000
_WITHOUT_STATE = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_DEFINING = (*_WITHOUT_STATE, ast.Assign, ast.AnnAssign)


def cells_of(question: str, sources: Sequence[str]) -> slice:
    """The cells between the check before and the question's own check. Empty if it has none."""
    start = 0
    for position, source in enumerate(sources):
        if checked := _CHECK.findall(source):
            if question in checked:
                return slice(start, position + bool(_CHECK.sub("", source).strip()))
            start = position + 1
    return slice(0)


def answer_source(files: Mapping[str, bytes], graded: str, question: QuestionOutline) -> str:
    """A variable's or plot's own cells, or else the answer's last definition. What it uses comes first."""
    if question.is_judged_at_check and graded in files:
        with suppress(Unreadable):
            sources = [source for _, source in read_sources(graded, files[graded])]
            if own := sources[cells := cells_of(question.id, sources)]:
                text = _MAGIC.sub("", _CHECK.sub("", "\n\n".join(own))).strip()
                return f"{_brought_in(text, sources[: cells.start])}\n\n{text}".strip()[:_LONGEST]
    wanted = {name.rpartition(".")[2] for name in question.names}
    for path in sorted((p for p in files if is_code(p) or p == graded), key=lambda path: path != graded):
        statements = _statements(path, files[path])
        defined = (node for node in statements if not isinstance(node, ast.Import | ast.ImportFrom))
        if any(wanted & bound_names(node) for node in defined):
            with suppress(RecursionError, ValueError):
                return _written(_needed(statements, wanted))
    return ""


def save_mistake(assignment: Assignment, question: str, source: str, title: str, hint: str) -> Path:
    """Other questions' answers are taken from the reference, as a known mistake holds just one."""
    outline = assignment.outline()
    own = found.names if (found := outline.question(question)) else ()
    others = {name.rpartition(".")[2]: name for name in outline.names if name not in own}
    kept = [node for node in _parsed(source) if not bound_names(node) & others.keys()]
    if not (found and found.is_judged_at_check):
        kept = _needed(kept, {name.rpartition(".")[2] for name in own})
    used = sorted({name for node in kept for name in _read(node)} & others.keys())
    if assignment.solution.suffix == ".py":  # a notebook's mistakes have its earlier variables at hand
        lines = (f"from {others[name].rpartition('.')[0] or 'solution'} import {name}" for name in used)
        kept[:0] = ast.parse("\n".join(lines)).body
    docstring = ast.Module([ast.Expr(ast.Constant(f"{title}\n\n{hint}\n" if hint else title))], [])
    folder = assignment.solution.parent / "mistakes" / re.sub(r"[^\w.-]|^\.", "_", question)
    folder.mkdir(parents=True, exist_ok=True)
    stem = "_".join(re.findall(r"[a-z0-9]+", title.lower())[:6]) or "mistake"
    paths = (folder / f"{stem}{f'_{number}' * (number > 1)}.py" for number in count(1))
    path = next(path for path in paths if not path.exists())
    write_whole(path, f"{ast.unparse(docstring)}\n\n{_written(kept)}\n".encode())
    try:
        assignment.mistakes(outline.ids)
    except AssignmentError as error:
        path.unlink()
        raise InputError(f"This answer cannot stand alone as a known mistake. {error}") from None
    return path


def _brought_in(source: str, earlier: Sequence[str]) -> str:
    """The imports and functions of earlier cells that `source` uses, which the reference need not have."""
    statements = [node for cell in earlier for node in _parsed(cell)]
    candidates: list[ast.stmt] = [node for node in statements if isinstance(node, _WITHOUT_STATE)]
    with suppress(RecursionError, ValueError):
        return _written(_needed(candidates, {name for node in _parsed(source) for name in _read(node)}))
    return ""


def _statements(path: str, content: bytes) -> list[ast.stmt]:
    statements: list[ast.stmt] = []
    with suppress(Unreadable):
        for _, source in read_sources(path, content):
            statements += _parsed(source)
    return [node for node in statements if isinstance(node, _DEFINING)]


def _parsed(source: str) -> list[ast.stmt]:
    return parse_plain(_MAGIC.sub("", source)) or []


def _needed(statements: list[ast.stmt], names: set[str]) -> list[ast.stmt]:
    last = {name: node for node in statements for name in bound_names(node)}
    kept: set[ast.stmt] = set()
    waiting = list(names)
    while waiting:
        if (node := last.get(waiting.pop())) and node not in kept:
            kept.add(node)
            waiting += _read(node)
    return [node for node in statements if node in kept]


def _read(node: ast.stmt) -> set[str]:
    inner = list(ast.walk(node))
    names = [name for name in inner if isinstance(name, ast.Name)]
    local = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    local |= {argument.arg for argument in inner if isinstance(argument, ast.arg)}
    return {name.id for name in names} - local


def _written(statements: list[ast.stmt]) -> str:
    for node in statements:
        if isinstance(node, ast.FunctionDef) and ast.get_docstring(node) and len(node.body) > 1:
            del node.body[0]
    return ast.unparse(ast.Module(statements, []))
