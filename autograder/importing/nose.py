"""Turns the assertions of `nose.tools`, which does not run on Python 3.12, into plain ones."""

import ast
import re
from collections.abc import Collection
from unittest import TestCase

from autograder.importing.edits import replace_nodes, text_of

_TEMPLATES = {
    **dict.fromkeys(("assert_equal", "assert_equals", "eq_"), "{} == {}"),
    **dict.fromkeys(("assert_not_equal", "assert_not_equals"), "{} != {}"),
    **dict.fromkeys(("assert_true", "ok_"), "{}"),
    "assert_false": "not {}",
    "assert_is": "{} is {}",
    "assert_is_not": "{} is not {}",
    "assert_is_none": "{} is None",
    "assert_is_not_none": "{} is not None",
    "assert_in": "{} in {}",
    "assert_not_in": "{} not in {}",
    "assert_less": "{} < {}",
    "assert_less_equal": "{} <= {}",
    "assert_greater": "{} > {}",
    "assert_greater_equal": "{} >= {}",
    "assert_is_instance": "isinstance({}, {})",
}
# nose's names are unittest's, respelt.
NOSE_NAMES = {
    re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", name): name
    for name in dir(TestCase)
    if re.fullmatch("assert[A-Za-z]+", name)
} | {
    "assert_equals": "assertEqual",
    "assert_not_equals": "assertNotEqual",
    "assert_almost_equals": "assertAlmostEqual",
    "eq_": "assertEqual",
    "ok_": "assertTrue",
}
_BINDS_TIGHTLY = ast.Name | ast.Constant | ast.Call | ast.Attribute | ast.Subscript | ast.BinOp
_IS_ENCLOSED = ast.List | ast.Tuple | ast.Dict | ast.Set | ast.ListComp


def without_nose(source: str, names: Collection[str]) -> str:
    """`names` are those that come from nose. What has no plain form goes through `unittest`."""
    changes: list[tuple[ast.expr | ast.stmt, str]] = []
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Expr(value=ast.Call(func=ast.Name(id=name)) as call) if name in names:
                if plain := _plain_assertion(source, name, call):
                    changes.append((node, plain))
            case ast.Name(id=name) if name in names and name in NOSE_NAMES:
                changes.append((node, f"unittest.TestCase().{NOSE_NAMES[name]}"))
    return replace_nodes(source, changes)


def _plain_assertion(source: str, name: str, call: ast.Call) -> str | None:
    if any(isinstance(each, ast.Starred) for each in call.args) or {k.arg for k in call.keywords} - {"msg"}:
        return None
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    if name == "assert_raises" and len(call.args) > 1 and not call.keywords:
        error, function, *rest = (text_of(source, each) for each in arguments)
        function = f"({function})" if isinstance(arguments[1], ast.Lambda) else function
        margin = source.split("\n")[call.lineno - 1][: call.col_offset]
        if margin.strip():
            return None
        return f"with pytest.raises({error}):\n{margin}    {function}({', '.join(rest)})"
    template = _TEMPLATES.get(name, "")
    count = template.count("{}")
    if not template or not count <= len(arguments) <= count + 1:
        return None
    operands = [_operand(source, each, is_alone=template == "{}") for each in arguments[:count]]
    return ", ".join(
        [f"assert {template.format(*operands)}", *(text_of(source, m) for m in arguments[count:])]
    )


def _operand(source: str, node: ast.expr, *, is_alone: bool) -> str:
    text = text_of(source, node)
    is_signed = isinstance(node, ast.UnaryOp) and not isinstance(node.op, ast.Not)
    return text if is_alone or is_signed or isinstance(node, _BINDS_TIGHTLY | _IS_ENCLOSED) else f"({text})"
