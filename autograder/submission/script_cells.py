"""Cuts a script into prose and code, as the notebook that it may have been exported from had them."""

import re
from itertools import groupby

from autograder.submission.notebook import Cell

# What Jupyter, Jupytext and editors write between cells.
_DIVIDER = re.compile(r"# ?(?:%%.*|In ?\[[ \d*]*\]:?)\s*")
_OPENING = re.compile(r"""r?(\"{3}|'{3})""")


def script_cells(text: str) -> list[Cell]:
    """Comments and strings at the top level are prose. Every cell has the number 0."""
    lines: list[tuple[str, str]] = []
    quotes = ""  # that will close the string that this line is in
    kind = ""
    for line in text.splitlines():
        if not quotes and (opening := _OPENING.match(line)):
            quotes, line, kind = opening[1], line[opening.end() :], "markdown"
            lines.append(("", ""))
        if quotes:
            if quotes in line and kind == "code":
                quotes = ""
            elif quotes in line:
                lines.append((kind, line.partition(quotes)[0]))
                line, quotes, kind = "", "", ""
        elif _DIVIDER.fullmatch(line):
            line, kind = "", ""
        elif line.startswith("#"):
            line, kind = line[1:].removeprefix(" "), "markdown"
        elif line.strip():
            if lines and not lines[-1][1].strip() and not line[0].isspace():
                lines.append(("", ""))
            kind = "code"
            quotes = next((each for each in ('"""', "'''") if line.count(each) % 2), "")
        elif kind == "markdown":
            kind = ""
        lines.append((kind, line))
    return [
        Cell(0, kind, "\n".join(line for _, line in group), {}, [], {})
        for kind, group in groupby(lines, key=lambda pair: pair[0])
        if kind
    ]
