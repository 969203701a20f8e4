"""Rewrites of a statement that this Python cannot parse, where there is no doubt about what it means."""

import re
from collections.abc import Iterator

from autograder.submission.lexer import Token, tokens

_SPACES = dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " ")
_INVISIBLE = dict.fromkeys([0x1A, 0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF], "")
_TYPE_PARAMETERS = re.compile(r"^([ \t]*(?:async def|def|class) +\w+)\[[^\n]*?\](?=[(:])", re.MULTILINE)
_TYPE_ALIAS = re.compile(r"^([ \t]*)type +(\w+)(?:\[[^\n=]*\])? *=.*", re.MULTILINE)


def with_plain_spaces(source: str) -> str:
    """Code copied from a web page has no-break spaces for indents. Those in strings are meant, and stay."""
    pieces, end = [], 0
    for token in tokens(source):
        if token.kind == "string":
            pieces += [
                source[end : token.start].translate(_SPACES | _INVISIBLE),
                source[token.start : token.end],
            ]
            end = token.end
    return "".join(pieces) + source[end:].translate(_SPACES | _INVISIBLE)


def for_older_python(source: str) -> str:
    """The same code without the syntax that Python 3.12 added: freer f-strings, and type parameters."""
    return _TYPE_ALIAS.sub(r"\1\2 = object", _TYPE_PARAMETERS.sub(r"\1", _without_f_strings(source)))


def _without_f_strings(source: str) -> str:
    """`"{}".format(d["a"])` for `f"{d["a"]}"`."""
    pieces, end = [], 0
    for strings in _adjacent_strings(source):
        if fields := [f"({_without_f_strings(field)})" for string in strings for field in string.fields]:
            for string in strings:
                pieces += [source[end : string.start], string.template]
                end = string.end
            pieces.append(f".format({', '.join(fields)})")
    return "".join(pieces) + source[end:]


def _adjacent_strings(source: str) -> Iterator[list[Token]]:
    """The runs of literals that Python joins into one string."""
    strings: list[Token] = []
    end = 0
    for token in tokens(source):
        joins = token.kind in ("string", "comment", "continuation") or (
            token.kind == "newline" and token.depth
        )
        if strings and (not joins or source[end : token.start].strip()):
            yield strings
            strings = []
        if token.kind == "string":
            strings.append(token)
        end = token.end
    yield strings
