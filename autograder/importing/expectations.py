"""Turns what a test cell was expected to show into an assertion, given what the solution shows."""

import ast
import re
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np

from autograder.importing.edits import indented, quoted
from autograder.importing.idioms import compares
from autograder.testing.values import same

_NUMPY_SCALAR = re.compile(r"\bnp\.(?:(True|False)_|(?:u?int|float|str_)\d*\(([^()]*)\))")
_ARRAY = re.compile(r"\barray\((\[[^()]*\])(?:,\s*\w+=[^()]*)?\)")
_LONGEST_VALUE = 20_000  # characters


class NeedsPerson(Exception):
    """A test cannot be converted. The message says why."""


def expect_saved(code: str, value: Any, saved: str | None) -> str:
    """A statement that passes if `code` gives the saved output or, with none, what the solution gives."""
    if value is None and saved is None:
        return code
    if isinstance(value, bool | np.bool_) and not value and saved is None:
        raise NeedsPerson(f"`{code}` is False for the solution, and the cell has no saved output.")
    is_rounded = saved is not None and "array(" in saved
    text = _NUMPY_SCALAR.sub(lambda found: found[1] or found[2], saved or _as_text(value))
    literal = _ARRAY.sub(r"\1", text)
    if literal in ("True", "False") and _is_a_condition(code) and np.size(value) == 1:
        if bool(value) == (literal == "True"):
            return f"assert {code}" if value else f"assert not ({code})"
    elif (expected := _evaluated(literal)) is not None:
        # A printed array has eight decimals. Any other float was printed in full.
        exact = "" if is_rounded or not re.search(r"\d\.|\de[-+]", literal) else ", rel=1e-9, abs=0"
        if same(value, expected[0], **({"rel": 1e-9, "abs": 0} if exact else {})):
            spelt = quoted(expected[0]) if isinstance(expected[0], str) else repr(expected[0])
            return f"assert_same({code}, {spelt}{exact})"
    if isinstance(value, type) and value.__module__ == "builtins" and text in (value.__name__, repr(value)):
        return f"assert {_operand(code)} == {value.__name__}"
    if repr(value).split() == (saved or repr(value)).split() and " at 0x" not in repr(value):
        return f"assert repr({code}) == {_text_literal(repr(value))}"
    raise NeedsPerson(f"`{code[:80]}` gives {_short(repr(value))}, but {_short(text)} is expected.")


def expect_score(code: str, value: Any, points: Fraction) -> str:
    """nbgrader takes a cell's last value as its score, if it is a number from 0 to the points."""
    if compares(ast.parse(code, mode="eval").body):
        if not np.all(value):
            raise NeedsPerson(f"`{code[:80]}` is False for the solution. nbgrader let that pass.")
        return f"assert {code}" if np.size(value) == 1 else f"assert np.all({code})"
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= points + 1e-9:
        return code
    if float(value) < points - 1e-9:
        raise NeedsPerson(f"Its last line scores the solution {float(value):g} of {float(points):g}.")
    return f"partial_credit({_operand(code)} / {float(points):g})" if points else code


def expect_printed(body: str, printed: str, saved: str) -> str:
    """Otter compares all that a case prints. A fixed message, such as "Passed!", checks nothing."""
    messages = [
        " ".join(str(ast.literal_eval(each)) for each in node.value.args)
        for node in ast.parse(body).body
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
        if ast.unparse(node.value.func) == "print"
        and all(isinstance(a, ast.Constant) for a in node.value.args)
    ]
    if not saved.strip() or " ".join(messages).split() == saved.split():
        return body
    if printed.split() != saved.split():
        raise NeedsPerson(f"It prints {_short(printed)}, but {_short(saved)} is expected.")
    return (
        f"with contextlib.redirect_stdout(io.StringIO()) as printed:\n{indented(body)}\n"
        f"assert_same(printed.getvalue(), {_text_literal(printed)})"
    )


def _as_text(value: Any) -> str:
    text = repr(value.tolist() if isinstance(value, np.ndarray) else value)
    if len(text) > _LONGEST_VALUE:
        raise NeedsPerson("The expected value is too long to write out. Compare it with `reference`.")
    return text


def _evaluated(literal: str) -> tuple[Any] | None:
    try:
        return (ast.literal_eval(literal),)
    except (SyntaxError, ValueError, TypeError):
        return None


def _is_a_condition(code: str) -> bool:
    """Whether the test works out the truth itself. A student's own value must be True, not just truthy."""
    node = ast.parse(code, mode="eval").body
    is_students = (
        re.fullmatch(r"student\.\w+", ast.unparse(node.func)) if isinstance(node, ast.Call) else True
    )
    return isinstance(node, ast.Compare | ast.BoolOp | ast.UnaryOp | ast.BinOp) or not is_students


def _operand(code: str) -> str:
    is_tight = isinstance(
        ast.parse(code, mode="eval").body, ast.Name | ast.Call | ast.Attribute | ast.Subscript
    )
    return code if is_tight else f"({code})"


def _text_literal(text: str) -> str:
    lines = [quoted(line) for line in text.splitlines(keepends=True)]
    return quoted(text) if len(lines) < 2 else "(\n" + "".join(f"    {line}\n" for line in lines) + ")"


def _short(text: str) -> str:
    words = " ".join(text.split())
    return f"`{words[:60]}...`" if len(words) > 60 else f"`{words}`"
