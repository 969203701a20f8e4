"""Known mistakes and right alternatives: files that hold only the answer that differs from the reference."""

import ast
from pathlib import Path

from msgspec import Struct

from autograder.course.outline import Outline, QuestionOutline
from autograder.course.syntax import Import, changed_names, parse_source
from autograder.errors import AssignmentError


class Variant(Struct, frozen=True):
    """The docstring's first paragraph is the title, and the rest the hint."""

    id: str  # the path below `mistakes/` or `alternatives/`, without `.py`
    path: Path
    question: str
    title: str
    hint: str
    source: bytes
    names: tuple[str, ...] = ()  # those of the question's names that it sets


def split_docstring(docstring: str | None) -> tuple[str, str]:
    """A title and a hint, each on one line."""
    title, _, hint = (docstring or "").strip().partition("\n\n")
    return " ".join(title.split()), " ".join(hint.split())


def read_variants(folder: Path, outline: Outline) -> list[Variant]:
    """A file belongs to the question that its folder is named after, or else to the one that it answers."""
    variants = []
    for path in sorted(folder.rglob("*.py")):
        relative = path.relative_to(folder)
        if any(part.startswith(".") for part in relative.parts):
            continue
        module = parse_source(path)
        changed = {
            name for node in module.body if not isinstance(node, Import) for name in changed_names(node)
        }
        question = _question_of(path, ".".join(relative.parent.parts), changed, outline)
        title, hint = split_docstring(ast.get_docstring(module))
        name = relative.with_suffix("").as_posix()
        source, names = path.read_bytes(), _names_set(question, changed)
        variants.append(Variant(name, path, question.id, title or name, hint, source, names))
    return variants


def _question_of(path: Path, folder: str, changed: set[str], outline: Outline) -> QuestionOutline:
    answered = [question for question in outline.questions if _names_set(question, changed)]
    if (named := outline.question(folder)) and (named in answered or not named.names):
        return named
    in_module = [each for each in answered if any(name.startswith(f"{folder}.") for name in each.names)]
    if len(in_module or answered) == 1:
        return (in_module or answered)[0]
    if answered:
        raise AssignmentError(
            f"{path}:1: this file must answer just one question, but it could be for "
            f"{' and '.join(each.id for each in answered)}. Put it in a folder named after its question."
        )
    raise AssignmentError(
        f"{path}:1: this file must define one of {', '.join(outline.names)}, but it defines none of them. "
        "For a plot, put it in a folder named after the question."
    )


def _names_set(question: QuestionOutline, changed: set[str]) -> tuple[str, ...]:
    return tuple(name for name in question.names if name.rpartition(".")[2] in changed)
