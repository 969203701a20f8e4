"""Known mistakes and right alternatives: files that hold only the answer that differs from the reference."""

import ast
from collections.abc import Collection
from importlib.util import decode_source
from pathlib import Path

from msgspec import Struct

from autograder.errors import AssignmentError


class Variant(Struct, frozen=True):
    """The docstring's first paragraph is the title, and the rest the hint."""

    id: str  # the path below `mistakes/` or `alternatives/`, without `.py`
    path: Path
    question: str
    title: str
    hint: str
    source: bytes


def parse_source(path: Path) -> ast.Module:
    try:
        return ast.parse(decode_source(path.read_bytes()), str(path))
    except SyntaxError as error:
        raise AssignmentError(f"{path}:{error.lineno or 1}: {error.msg}") from None
    except (OSError, ValueError) as error:
        raise AssignmentError(f"{path}: {error}") from None


def defined_names(module: ast.Module) -> list[str]:
    """The functions, classes and variables that a module defines at its top level, in order."""
    names = []
    for statement in module.body:
        match statement:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                names.append(name)
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                names.append(name)
    return names


def split_docstring(docstring: str | None) -> tuple[str, str]:
    """A title and a hint, each on one line."""
    title, _, hint = (docstring or "").strip().partition("\n\n")
    return " ".join(title.split()), " ".join(hint.split())


def read_variants(folder: Path, questions: Collection[str]) -> list[Variant]:
    variants = []
    for path in sorted(folder.rglob("*.py")):
        if any(part.startswith(".") for part in path.relative_to(folder).parts):
            continue
        module = parse_source(path)
        answers = sorted(set(defined_names(module)) & set(questions))
        if len(answers) != 1:
            raise AssignmentError(
                f"{path}:1: this file must define just one of {', '.join(questions)}, "
                f"but it defines {' and '.join(answers) or 'none of them'}."
            )
        title, hint = split_docstring(ast.get_docstring(module))
        name = path.relative_to(folder).with_suffix("").as_posix()
        variants.append(Variant(name, path, answers[0], title or name, hint, path.read_bytes()))
    return variants
