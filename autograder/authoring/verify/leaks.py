"""Searches what students get for solution code, quiz keys, hidden tests and known mistakes.

The release is built from a list of what may go in. This catches what the author put there by accident: an
answer pasted into the handout, a public test that works the result out as the reference does, a stray copy.
"""

import ast
import html
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from autograder.authoring.solution import Solution, leading_string
from autograder.course import Assignment
from autograder.course.assignment import HIDDEN_TESTS
from autograder.course.syntax import parse_source
from autograder.submission.notebook import read_notebook

# Less than this much code, spaces aside, is an idiom or a formula that a handout may well state.
_LEAST_CODE = 20


class _Secret(NamedTuple):
    name: str
    pieces: list[set[str]]  # each statement, as it is written and as Python would print it
    share: float  # of its code, that makes a leak


def find_leaks(assignment: Assignment, solution: Solution, files: Mapping[str, bytes]) -> list[str]:
    secrets, keys = list(_secrets(assignment, solution)), list(_keys(solution))
    leaks = []
    for name, content in files.items():
        text = _readable(name, content)
        squeezed = _squeeze(text)
        found = [secret.name for secret in secrets if _holds(squeezed, secret)]
        lines = "\n".join(map(_squeeze_around_signs, text.split("\n"))) if keys else ""
        found += [f"the key to `{question}`" for question, pattern in keys if pattern.search(lines)]
        leaks += [f"{name} would give away {what}" for what in found]
    return leaks


def _secrets(assignment: Assignment, solution: Solution) -> Iterator[_Secret]:
    # A call that hands its arguments on reads just like the signature that every starter shows.
    signatures = [
        f"{node.name}({','.join(argument.arg for argument in node.args.args)})"
        for node in ast.walk(solution.module)
        if isinstance(node, ast.FunctionDef)
    ]
    for secret in _all_functions(assignment, solution):
        telling = [forms for forms in secret.pieces if not any(f in s for f in forms for s in signatures)]
        yield secret._replace(pieces=telling)


def _all_functions(assignment: Assignment, solution: Solution) -> Iterator[_Secret]:
    given = {each.lineno for each in solution.module.body if solution.is_given(each)}
    for path in sorted(solution.path.parent.rglob("*.py")):
        if not any(part.startswith(".") for part in path.relative_to(solution.path.parent).parts):
            yield from _functions(path, share=0.5, skip=given if path == solution.path else set())
    # A hidden test often repeats a public one with other inputs, so only the whole of one is a leak.
    if (hidden := assignment.folder / HIDDEN_TESTS).is_file():
        yield from _functions(hidden, share=1, skip=set(), tests=True)


def _functions(path: Path, *, share: float, skip: set[int], tests: bool = False) -> Iterator[_Secret]:
    module = parse_source(path)
    lines = path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
    for top in module.body:
        for function in [top, *top.body] if isinstance(top, ast.ClassDef) else [top]:
            if top.lineno in skip or not isinstance(function, ast.FunctionDef):
                continue
            if tests and not function.name.startswith("test"):
                continue
            body = function.body[1:] if leading_string(function.body) else function.body
            parts = [part for statement in body for part in _parts(statement)]
            pieces = [{_squeeze(ast.unparse(part)), _squeeze(_written(part, lines))} for part in parts]
            if tests:
                pieces.append({f"def{function.name}("})
            yield _Secret(f"`{function.name}` of {path}:{function.lineno}", pieces, share)


def _parts(node: ast.AST) -> Iterator[ast.expr]:
    """A statement's outermost expressions that do some work, so that renaming a result hides nothing."""
    if isinstance(node, ast.Raise):
        return
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _parts(child)
        elif isinstance(child, ast.Name | ast.Constant) or isinstance(getattr(child, "ctx", None), ast.Store):
            continue
        elif len(ast.unparse(child)) > 5:
            yield child


def _written(node: ast.expr, lines: list[bytes]) -> str:
    span = lines[node.lineno - 1 : node.end_lineno]
    span[-1] = span[-1][: node.end_col_offset]
    return b"".join(span)[node.col_offset :].decode(errors="replace")


def _holds(text: str, secret: _Secret) -> bool:
    sizes = [(min(map(len, forms)), any(form in text for form in forms)) for forms in secret.pieces]
    found = sum(size for size, present in sizes if present)
    return found >= max(_LEAST_CODE, secret.share * sum(size for size, _ in sizes))


def _keys(solution: Solution) -> Iterator[tuple[str, re.Pattern[str]]]:
    """The options stand in a question's text, so a key is a leak only as the value of its variable."""
    for question, answer in solution.answers.items():
        if isinstance(answer, ast.Assign | ast.AnnAssign) and answer.value:
            written = ast.get_source_segment(solution.source, answer.value) or ""
            forms = {re.escape(_squeeze_around_signs(each)) for each in (written, ast.unparse(answer.value))}
            yield question, re.compile(rf"\b{question}'?\)?(==?|[,:])({'|'.join(forms)})(?!\w|\.\d)")


def _readable(name: str, content: bytes) -> str:
    text = content.decode(errors="replace")
    if name.endswith(".ipynb"):
        return "\n".join(cell.source for cell in read_notebook(name, content).cells)
    return html.unescape(text) if name.endswith(".html") else text


def _squeeze(text: str) -> str:
    return "".join(text.split()).replace('"', "'")


def _squeeze_around_signs(line: str) -> str:
    return re.sub(r" ?([^\w ]) ?", r"\1", " ".join(line.split())).replace('"', "'")
