"""Finds the strings, brackets and line ends in Python that may not parse.

`tokenize` will not do: it gives up at the first error, and knows only the f-strings of its own Python.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_QUOTE = r"""(?P<prefix>\b[rRbBuUfF]{1,2})?(?P<quote>\"\"\"|'''|"|')"""
_TOKEN = re.compile(
    rf"{_QUOTE}|(?P<comment>#.*)|(?P<open>[(\[{{])|(?P<close>[)\]}}])|(?P<continuation>\\\n)|(?P<newline>\n)"
    r"|(?P<magic>(?:^|=)[ \t]*[!%](?!=))",
    re.MULTILINE,
)
_MAGIC_REST = re.compile(r"(?:.*\\\n)*.*")
_IN_FIELD = re.compile(rf"{_QUOTE}|#.*|!=|[(\[{{)\]}}!:]")
_FIELD_END = re.compile(r"(![rsa])?\s*([:}])")
_ESCAPE = re.compile(r"\\[^{}]|\{\{|\}\}")
_BODY = {
    quote: re.compile(rf"(?:[^\\{line_end}]|\\.)*?{quote}", re.DOTALL)
    for quote, line_end in (('"', "\n"), ("'", "\n"), ('"""', ""), ("'''", ""))
}
_LONGEST_FIELD = 2000
_MOST_NESTING = 6


class Token(NamedTuple):
    kind: str  # string, comment, magic, open, close, continuation or newline
    start: int
    end: int
    depth: int  # of the brackets that are open after it
    template: str = ""  # a string as a literal for `str.format`
    fields: tuple[str, ...] = ()  # the expressions of an f-string


def tokens(source: str, position: int = 0) -> Iterator[Token]:
    depth = 0
    while found := _TOKEN.search(source, position):
        kind, position = found.lastgroup or "", found.end()
        if kind == "quote":
            position, template, fields = _string(source, found)
            yield Token("string", found.start(), position, depth, template, tuple(fields))
            continue
        if kind == "magic":
            if depth or source.endswith("\\\n", 0, found.start()):
                continue  # the operator %
            position = _MAGIC_REST.match(source, position).end()  # type: ignore[union-attr]
        depth = max(0, depth + (kind == "open") - (kind == "close"))
        yield Token(kind, found.start(), position, depth)


def _string(source: str, opening: re.Match[str], nesting: int = 0) -> tuple[int, str, list[str]]:
    """Its end, template and fields. One that is never closed ends with its line."""
    prefix, quote = (opening["prefix"] or "").lower(), opening["quote"]
    if "f" in prefix:
        fields: list[str] = []
        try:
            end, text = _formatted(source, opening.end(), quote, "r" in prefix, fields, nesting)
            return end, f"{prefix.replace('f', '')}{quote}{text}{quote}", fields
        except ValueError:
            if nesting:
                raise
    body = _BODY[quote].match(source, opening.end())
    end = body.end() if body else source.find("\n", opening.end()) % (len(source) + 1)
    return end, source[opening.start() : end].replace("{", "{{").replace("}", "}}"), []


def _formatted(
    source: str, at: int, closing: str, is_raw: bool, fields: list[str], nesting: int
) -> tuple[int, str]:
    """Read an f-string's text, or a field's format, up to `closing`. Raises `ValueError`."""
    text = []
    while not source.startswith(closing, at):
        size = 1
        if at >= len(source) or (source[at] == "\n" and len(closing) == 1):
            raise ValueError
        if source.startswith("\\N{", at) and not is_raw:
            size = source.index("}", at) + 1 - at
        elif _ESCAPE.match(source, at) and (closing != "}" or source[at] == "\\"):
            size = 2
        elif source[at] == "{":
            at, field = _field(source, at + 1, is_raw, fields, nesting + 1)
            text.append(field)
            continue
        text.append(source[at : at + size])
        at += size
    return at + len(closing), "".join(text)


def _field(source: str, start: int, is_raw: bool, fields: list[str], nesting: int) -> tuple[int, str]:
    at, depth = start, 0
    while True:
        if nesting > _MOST_NESTING or not (found := _IN_FIELD.search(source, at, start + _LONGEST_FIELD)):
            raise ValueError
        if found[0] in ("!", ":", "}") and not depth:
            break
        at = _string(source, found, nesting)[0] if found["quote"] else found.end()
        depth += (found[0] in ("(", "[", "{")) - (found[0] in (")", "]", "}"))
    if not (ending := _FIELD_END.match(source, found.start())):
        raise ValueError
    expression, conversion, has_format = source[start : found.start()], ending[1] or "", ending[2] == ":"
    label = ""
    if expression.rstrip().endswith("="):
        fields.append(repr(expression))
        label, expression = "{}", expression.rstrip()[:-1]
        conversion = conversion or ("" if has_format else "!r")
    fields.append(expression)
    end, form = (
        _formatted(source, ending.end(), "}", is_raw, fields, nesting) if has_format else (ending.end(), "")
    )
    return end, f"{label}{{{conversion}:{form}}}"
