"""Parses a script or a cell so that a syntax error costs only the top-level statement that holds it."""

import ast
import re
import warnings
from collections.abc import Callable, Iterator
from typing import NamedTuple

from autograder.submission.lexer import tokens
from autograder.submission.magics import to_python, with_percent, without_wrappers
from autograder.submission.repairs import for_older_python, with_plain_spaces

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)

_MOST_ERRORS = 200  # past these it is not Python
_NEW_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#\u200b\ufeff]")
# No bracket can hold such a line, so it starts a statement whatever went wrong above it.
_SURE_START = re.compile(
    r"^(?:(?:async +)?def +\w+ *[(\[]|class +\w+ *[(:]|import +\w|from +[\w.]+ +import\b|@\w)", re.MULTILINE
)
_LIKELY_START = re.compile(r"^[^\W\d].*(?<![,\s])$", re.MULTILINE)
_FAILURES = (SyntaxError, ValueError, RecursionError, MemoryError)


class BadSyntax(NamedTuple):
    """A top-level statement that does not parse."""

    line: int  # of the error
    message: str
    source: str


def parse_code(source: str, *, is_cell: bool) -> list[ast.stmt | BadSyntax]:
    """The top-level statements of Python that may have IPython's syntax in it."""
    source = source.replace("\r\n", "\n").replace("\r", "\n")
    if is_cell:
        source = with_percent(without_wrappers(source))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of invalid escapes
        whole = _parse(source, 0, to_python) if is_cell else _parse(source, 0)
        nodes = list(_one_by_one(source)) if isinstance(whole, BadSyntax) else whole
        return [part for node in nodes for part in _unwrapped(node)]


def parse_plain(source: str) -> list[ast.stmt] | None:
    """With no repairs and no warnings. None if it does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source).body
    except _FAILURES:
        return None


def _parse(source: str, lines_above: int, *repairs: Callable[[str], str]) -> list[ast.stmt] | BadSyntax:
    """Applies one more repair each time that it fails."""
    text = source
    for repair in (str, *repairs):
        try:
            text = repair(text)
            module = ast.parse(text)
            return (ast.increment_lineno(module, lines_above) if lines_above else module).body
        except _FAILURES as error:
            line, kind = getattr(error, "lineno", None) or 1, type(error).__name__
            message = str(getattr(error, "msg", error)) or "the statement is nested too deeply"
    message = re.sub(r"(?<=line )\d+", lambda number: str(int(number[0]) + lines_above), message)
    return BadSyntax(lines_above + line, f"{kind}: {message}", source)


def _one_by_one(source: str) -> Iterator[ast.stmt | BadSyntax]:
    start = lines_above = errors = 0
    while start < len(source) and errors < _MOST_ERRORS:
        end = _statement_end(source, start)
        parsed = _parse(source[start:end], lines_above, with_plain_spaces, to_python, for_older_python)
        if isinstance(parsed, BadSyntax):
            errors += 1 + (end - start) // 5000  # most of a long one is about to be read again
            end = _end_of_damage(source, start, end, parsed.message)
            yield from _before_stray_indent(parsed, lines_above)
            yield parsed._replace(source=source[start:end])
        else:
            yield from parsed
        lines_above += source.count("\n", start, end)
        start = end
    if rest := source[start:]:
        yield BadSyntax(lines_above + 1, "SyntaxError: too many errors, so the rest was not read", rest)


def _statement_end(source: str, start: int) -> int:
    is_decorator = source.startswith("@", start)
    for token in tokens(source, start):
        if token.kind == "newline" and (_SURE_START if token.depth else _NEW_STATEMENT).match(
            source, token.end
        ):
            if not is_decorator:
                return token.end
            is_decorator = source.startswith("@", token.end)
    return len(source)


def _end_of_damage(source: str, start: int, end: int, message: str) -> int:
    """A quote or a bracket that is never closed swallows the statements below, so look for them inside."""
    header = re.compile(r"(?:@.*\n)*.*").match(source, start).end()  # type: ignore[union-attr]
    left_open = "never closed" in message or any(last.depth for last in [*tokens(source[start:end])][-1:])
    patterns = (_SURE_START, _LIKELY_START) if left_open else (_SURE_START,)
    starts = [found.start() for pattern in patterns if (found := pattern.search(source, header + 1, end))]
    return min(starts, default=end)


def _before_stray_indent(bad: BadSyntax, lines_above: int) -> list[ast.stmt]:
    """A line that is indented by mistake is no part of the finished statement above it."""
    if not bad.message.startswith("IndentationError: un"):
        return []
    above = _parse("\n".join(bad.source.split("\n")[: bad.line - lines_above - 1]), lines_above)
    if isinstance(above, BadSyntax) or not above:
        return []
    body = getattr(above[-1], "body", None)
    return above if body is None or isinstance(body[-1], ast.Return) else []


def _unwrapped(node: ast.stmt | BadSyntax) -> list[ast.stmt | BadSyntax]:
    """The statements that `%time`, or an exported `%%time` cell, holds as a string."""
    match node:
        case ast.Expr(
            ast.Call(
                ast.Attribute(attr="run_cell_magic" | "run_line_magic" as method),
                [ast.Constant("time" | "capture" | "prun" as magic), *_, ast.Constant(str(body))],
            )
        ) if magic == "time" or method == "run_cell_magic":
            parts = parse_code(body, is_cell=True)
            for part in parts:
                for inner in () if isinstance(part, BadSyntax) else ast.walk(part):
                    ast.copy_location(inner, node)
            return [
                part._replace(line=node.lineno) if isinstance(part, BadSyntax) else part for part in parts
            ]
    return [node]
