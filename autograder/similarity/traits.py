"""The traits of one student's work, which are compared with those of the class."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

from msgspec import Struct

from autograder.errors import Unreadable
from autograder.results import Kind, Result
from autograder.similarity.expressions import VARIABLE, Expressions, without_names
from autograder.similarity.steps import Action, steps_of
from autograder.submission.code import is_code, read_sources
from autograder.submission.syntax import parse_plain

MOST_CHARACTERS = 200_000  # of one student's code; the rest is not compared

CODE, COMMENT, PROSE, NAMES, BEHAVIOUR = "code", "comment", "prose", "names", "behaviour"

_MAGIC = re.compile(r"^([ \t]*)[!%].*", re.MULTILINE)
_COMMENT = re.compile(r'#(.*)|"""((?s:.*?))"""|\'\'\'((?s:.*?))\'\'\'')
_TOP_LEVEL = re.compile(r"^(?=def |class )", re.MULTILINE)
_TOKEN = re.compile(r"[\w$.']+")
_RUN_OF_TOKENS, _RUN_OF_WORDS = 5, 4
_MOST_SEEN = 1_000
_ODD = (Kind.WRONG, Kind.RAISED)


class Passage(Struct, frozen=True, array_like=True):
    """A function, a stretch of top-level code, a comment, or some other thing that two students can share."""

    kind: str
    title: str
    traits: frozenset[int]
    file: str = ""
    cell: int | None = None
    lines: tuple[int, int] = (0, 0)  # the first and the last
    idle: int = 0  # statements without effect


class _CodeTraits(Struct, frozen=True):
    title: str
    code: frozenset[int]
    names: frozenset[int]
    idle: int


_seen_functions: dict[tuple[object, ...], _CodeTraits] = {}


def parts_of(files: Mapping[str, bytes], result: Result | None = None) -> list[Passage]:
    parts: list[Passage] = []
    room = MOST_CHARACTERS
    imported = {"np": "numpy", "pd": "pandas", "plt": "pyplot", "math": "math"}
    for path in sorted(filter(is_code, files), key=lambda path: not result or path != result.file):
        with suppress(Unreadable):
            for cell, source in read_sources(path, files[path]):
                room -= len(source)
                if room >= 0:
                    parts += _source_parts(path, cell, source.replace("\r\n", "\n"), imported)
    for answer in result.manual if result else ():
        parts.append(Passage(PROSE, answer.question, _word_runs(answer.text[:MOST_CHARACTERS])))
    for question in result.questions if result else ():
        if not question.mistakes and any(v.failure and v.failure.kind in _ODD for v in question.verdicts):
            parts.append(Passage(BEHAVIOUR, question.id, _hashed([f"{question.id} {question.behaviour}"])))
    return [part for part in parts if part.traits]


def _source_parts(path: str, cell: int | None, source: str, imported: dict[str, str]) -> Iterator[Passage]:
    line, position = 1, 0
    for comment in _COMMENT.finditer(source):
        line, position = line + source.count("\n", position, comment.start()), comment.start()
        text = comment[1] or comment[2] or comment[3] or ""
        lines = line, line + text.count("\n")
        yield Passage(COMMENT, " ".join(text.split())[:80], _word_runs(text), path, cell, lines)

    body, rows, source_lines = _statements(source), source.splitlines(), re.split(r"[\r\n]", source)
    loose: list[ast.stmt] = []
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            imported |= {
                (one.asname or one.name).split(".")[0]: one.name.split(".")[-1] for one in node.names
            }
        elif not isinstance(node, ast.FunctionDef | ast.ClassDef):
            loose.append(node)
    members = [m for node in body for m in (node.body if isinstance(node, ast.ClassDef) else [node])]
    groups: list[tuple[str, list[ast.stmt], list[ast.stmt]]] = [
        (node.name, node.body, [node]) for node in members if isinstance(node, ast.FunctionDef)
    ]
    for title, block, nodes in [*groups, *([("", loose, loose)] if loose else [])]:
        lines = nodes[0].lineno, nodes[-1].end_lineno or 0
        size = sum(map(len, rows[lines[0] - 1 : lines[1]]))
        # Given functions are in every submission, and short answers in many.
        key = title, "\n".join(source_lines[lines[0] - 1 : lines[1]]), size, tuple(imported.items())
        with suppress(RecursionError, ValueError):  # code too deep or a number too long to write out
            if not title or (found := _seen_functions.get(key)) is None:
                found = _code_traits(title, block, Expressions(imported, _bound(nodes), 3 * size))
                if title and len(_seen_functions) < _MOST_SEEN:
                    _seen_functions[key] = found
            yield Passage(CODE, found.title, found.code, path, cell, lines, found.idle)
            yield Passage(NAMES, found.title, found.names, path, cell, lines)


def _code_traits(title: str, block: list[ast.stmt], expressions: Expressions) -> _CodeTraits:
    steps, idle = steps_of(block, expressions, is_top_level=not title)
    names = set(VARIABLE.findall("".join(text for s in steps for text in (*s.context, s.target))))
    title = title or next((step.target[1:-1] for step in reversed(steps) if step.target), "")
    return _CodeTraits(title, _hashed(_structure(steps)), _hashed(f"${name}" for name in names), idle)


def _bound(nodes: Iterable[ast.stmt]) -> set[str]:
    """The variables that could be mistaken for a builtin or an import. Expressions are not searched."""
    names: set[str] = set()
    waiting: list[ast.AST] = list(nodes)
    while waiting:
        match node := waiting.pop():
            case ast.Name(name) | ast.arg(name):
                names.add(name)
            case ast.Assign(inner) | ast.Tuple(inner):
                waiting += inner
            case ast.For(target):
                waiting.append(target)
            case ast.FunctionDef(args=arguments):
                waiting += arguments.args
        if isinstance(node, ast.stmt):
            waiting += getattr(node, "body", []) + getattr(node, "orelse", [])
    return names


def _statements(source: str) -> list[ast.stmt]:
    """If the whole does not parse, the functions and classes that do."""
    if (body := parse_plain(source)) or (body := parse_plain(source := _MAGIC.sub(r"\1pass", source))):
        return body
    body, line = [], 0
    for piece in _TOP_LEVEL.split(source):
        body += [ast.increment_lineno(node, line) for node in parse_plain(piece) or ()]
        line += piece.count("\n")
    return body


def _structure(steps: list[Action]) -> Iterator[str]:
    """Views of the steps from small to large, so that an edit spoils only some of them."""
    uses: dict[str, set[str]] = defaultdict(set)
    whole = []
    for context, target, value in steps:
        text = f"{target}={value}"
        whole.append(_numbered(" ".join([*context, text])))
        yield whole[-1]
        yield _numbered(" ".join([*context[-1:], text]))
        yield from (_numbered(f"{outer} {inner}") for outer, inner in pairwise(context))
        for piece in (*context, text):
            yield from _views(piece)
            for name in VARIABLE.findall(piece):
                uses[name].add(piece)
    for name, pieces in uses.items():
        roles = sorted(without_names(piece.replace(f"${name};", "@")) for piece in pieces)
        yield " ".join(roles)
        yield from map(" ".join, pairwise(roles))
    if whole:
        yield "\n".join(sorted(whole))


@lru_cache(maxsize=20_000)
def _views(piece: str) -> tuple[str, ...]:
    tokens = _TOKEN.findall(without_names(piece))
    runs = range(0, len(tokens) - _RUN_OF_TOKENS if len(tokens) > 2 * _RUN_OF_TOKENS else 0, 2)
    return _numbered(piece), *(" ".join(tokens[start : start + _RUN_OF_TOKENS]) for start in runs)


@lru_cache(maxsize=20_000)
def _numbered(text: str) -> str:
    """Variables are numbered in the order in which they appear."""
    pieces = VARIABLE.split(text)
    numbers: dict[str, str] = {}
    pieces[1::2] = [numbers.setdefault(name, f"${len(numbers)}") for name in pieces[1::2]]
    return "".join(pieces)


@lru_cache(maxsize=2_000)  # the starter's docstrings are in every submission
def _word_runs(text: str) -> frozenset[int]:
    words = re.findall(r"\w+", text.lower())
    starts = range(max(len(words) - _RUN_OF_WORDS + 1, len(words) > 1))
    return _hashed("#" + " ".join(words[start : start + _RUN_OF_WORDS]) for start in starts)


def _hashed(texts: Iterable[str]) -> frozenset[int]:
    return frozenset(crc32(text.encode(errors="replace")) for text in set(texts))
