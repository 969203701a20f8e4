"""Changes to source text that keep the author's comments and layout."""

import ast
import json
from collections.abc import Iterable
from itertools import accumulate

from autograder.course.syntax import line_range
from autograder.submission.magics import to_python

Positioned = ast.expr | ast.stmt | ast.arg


def replace_nodes(source: str, changes: Iterable[tuple[Positioned, str]]) -> str:
    """Of two nodes that overlap, only the outer one is replaced."""
    data = source.encode()  # a node's columns count bytes
    starts = [0, *accumulate(len(line) + 1 for line in data.split(b"\n"))]
    spans = [
        (starts[node.lineno - 1] + node.col_offset, starts[(node.end_lineno or 1) - 1] + end, text)
        for node, text in changes
        if (end := node.end_col_offset) is not None
    ]
    pieces, position = [], 0
    for start, end, text in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= position:
            pieces += [data[position:start], text.encode()]
            position = end
    return b"".join([*pieces, data[position:]]).decode()


def remove_statements(source: str, statements: Iterable[ast.stmt]) -> str:
    """A statement that shares its line, or is all of its block, leaves `pass`."""
    source = replace_nodes(source, [(node, "pass #gone") for node in statements if _ends_line(source, node)])
    shorter = "\n".join(line for line in source.split("\n") if not line.lstrip().startswith("pass #gone"))
    shorter = shorter.replace("pass #gone", "pass")
    return shorter if parse_cell(shorter) else source.replace("pass #gone", "pass")


def _ends_line(source: str, node: ast.stmt) -> bool:
    rest = source.split("\n")[line_range(node)[-1] - 1].encode()[node.end_col_offset :]
    return rest.strip(b" \t;")[:1] in (b"", b"#")


def parse_cell(source: str) -> ast.Module | None:
    """With IPython's syntax allowed, and None if it is not Python."""
    for attempt in (str, to_python):
        try:
            return ast.parse(attempt(source))
        except (SyntaxError, ValueError):
            continue
    return None


def indented(source: str) -> str:
    """One level deeper, with the text of strings as it was."""
    inside = _inside_strings(source)
    lines = enumerate(source.split("\n"), 1)
    return "\n".join(line if n in inside else f"    {line}".rstrip() for n, line in lines)


def body_text(source: str, block: ast.FunctionDef | ast.Try) -> str:
    """The body of a top-level statement, without its indent."""
    inside, lines = _inside_strings(source), source.split("\n")
    first, last = line_range(block.body[0]).start, line_range(block.body[-1])[-1]
    if first == block.lineno:
        return "\n".join(map(ast.unparse, block.body))
    margin = lines[first - 1][: block.body[0].col_offset]
    while lines[first - 2].lstrip().startswith("#"):
        first -= 1
    numbers = range(first, last + 1)
    return "\n".join(lines[n - 1] if n in inside else lines[n - 1].removeprefix(margin) for n in numbers)


def text_of(source: str, node: Positioned) -> str:
    """As it is written, and in brackets if it needs them to span lines."""
    if getattr(node, "decorator_list", None) and isinstance(node, ast.stmt):
        return "\n".join(source.split("\n")[number - 1] for number in line_range(node))
    text = ast.get_source_segment(source, node) or ast.unparse(node)
    is_bare_tuple = isinstance(node, ast.Tuple | ast.NamedExpr) and not _is_one_expression(
        f"0 .real, {text}", 2
    )
    if isinstance(node, ast.expr) and (is_bare_tuple or not _is_one_expression(text)):
        return f"({text})"
    return text


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _is_one_expression(text: str, items: int = 0) -> bool:
    try:
        parsed = ast.parse(text, mode="eval").body
    except SyntaxError:
        return False
    return not items or (isinstance(parsed, ast.Tuple) and len(parsed.elts) == items)


def _inside_strings(source: str) -> set[int]:
    """The numbers of the lines that begin inside a string."""
    strings = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant | ast.JoinedStr))
    return {
        number
        for node in strings
        if node.end_lineno and node.end_lineno > node.lineno
        if any(mark in (ast.get_source_segment(source, node) or "") for mark in ('"""', "'''", "\\\n"))
        for number in range(node.lineno + 1, node.end_lineno + 1)
    }
