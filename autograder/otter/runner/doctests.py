"""Takes apart the report that otter gives of a failed doctest."""

import ast
import re
from textwrap import dedent

from autograder.otter.messages import NUMPY, PRINTING, Miss

# Doctest indents whatever it quotes, so no output can pass for one of its headings.
_PART = re.compile(
    r"^(Trying|Failed example|Expected|Got|Exception raised)(?::| nothing)\n((?:(?: {4}.*)?\n)*)",
    re.MULTILINE,
)
_NUMPY_SCALAR = re.compile(r"np\.(?:(True|False)_|\w+\(([^()]*)\))")


def read_report(report: str) -> Miss:
    """The first example that failed, after those that led up to it."""
    tried: list[str] = []
    failures: list[dict[str, str]] = []
    for heading, block in _PART.findall(report):
        text = re.sub(r"(?m)^ {4}", "", block).rstrip("\n")
        if heading == "Failed example":
            failures.append({heading: text})
        elif heading != "Trying" and failures:
            failures[-1][heading] = text
        elif not failures:
            tried.append(text)
    if not failures:
        return Miss(report)
    first = failures[0]
    nears = {_near(failure) for failure in failures}
    return Miss(
        _last_words(first.get("Exception raised", "")),
        "\n".join(tried)[-2000:],
        first.get("Expected", ""),
        _last_words(first.get("Got", "")),
        nears.pop() if len(nears) == 1 else "",
    )


def _last_words(text: str) -> str:
    """A traceback's exception, without the frames of doctest and the paths of this run."""
    if not text.startswith("Traceback (most recent call last):"):
        return text
    return dedent(re.split(r"(?m)^  File .*\n(?:  .*\n)*", text)[-1])


def _near(failure: dict[str, str]) -> str:
    if "Got" not in failure:
        return ""
    expected, got = failure.get("Expected", ""), failure["Got"]
    if _plain(expected) == _plain(got):
        return NUMPY
    if not expected:
        # From an expression, what came out may be a value where None was wanted.
        is_statement = not isinstance(ast.parse(failure["Failed example"]).body[-1], ast.Expr)
        return PRINTING if is_statement else ""
    wanted, lines = expected.split("\n"), got.split("\n")
    remaining = iter(lines)
    return PRINTING if lines[-1] == wanted[-1] and all(line in remaining for line in wanted) else ""


def _plain(text: str) -> str:
    return _NUMPY_SCALAR.sub(lambda found: found[1] or found[2], text)
