"""Turns IPython's syntax into Python: `%` and `!` lines become calls on `get_ipython()`."""

import re

# Cell magics that run their body as ordinary code. The line is blanked, so that line numbers hold.
_WRAPPER = re.compile(r"\A(\s*)%%(time|capture|prun)\b.*")
# Alone in its cell, a magic needs no %. Those in the second group are likely names of variables too.
_AUTOMAGIC = re.compile(
    r"\A(\s*)((?:(?:pip3?|conda|cd|pwd|ls|mkdir|cp|mv|rm|cat|matplotlib|pylab|load_ext)"
    r"[ \t]+(?![-+*/]?=|[(\[,])"
    r"|(?:run|env|time|timeit)[ \t]+(?!(?:if|in|is|and|or|not)\b)(?=\w|-[a-z]|[$.'\"]))\S.*|pwd|ls)(?=\s*\Z)"
)
_IPYTHON_SYNTAX = re.compile(
    r"^[ \t]*(?:[!%?]|>>> |In \[\d+\]:)|=[ \t]*[!%]|^[\w.]+\?\??[ \t]*$", re.MULTILINE
)


def has_magics(source: str) -> bool:
    return bool(_IPYTHON_SYNTAX.search(source) or _AUTOMAGIC.match(source))


def with_percent(source: str) -> str:
    """`%cd src` for a cell that is just `cd src`."""
    found = _AUTOMAGIC.match(source)
    return f"{found[1]}%{source[found.end(1) :]}" if found else source


def without_wrappers(source: str) -> str:
    """A cell less `%%time` and the like."""
    for _ in range(min(source.count("%%"), 3)):  # they may be stacked
        source = _WRAPPER.sub(r"\1", source)
    return source


def to_python(source: str) -> str:
    """A cell as Python, with its line numbers kept. As in Jupyter, it may be indented throughout."""
    source = with_percent(without_wrappers(source))
    blank_lines = source[: len(source) - len(source.lstrip())].count("\n")  # the transformer drops these
    if not has_magics(source):
        indent = source[: len(source) - len(source.lstrip())].rpartition("\n")[2]
        return "\n".join(line.removeprefix(indent) for line in source.split("\n"))
    from IPython.core.inputtransformer2 import TransformerManager

    python: str = TransformerManager().transform_cell(source)  # type: ignore[no-untyped-call]
    return "\n" * blank_lines + python
