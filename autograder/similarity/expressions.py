"""Writes an expression as text that is the same for its trivially equivalent spellings.

A variable is written `$name;`, so that later steps can replace it or leave its name out.
"""

import ast
import builtins
import re
from collections.abc import Callable, Collection, Mapping

VARIABLE = re.compile(r"\$(\w+);")

_PUNCTUATION = re.compile(r"([][(),])")
_BUILTINS = frozenset(vars(builtins))
_EMPTY = {"list()": "[]", "tuple()": "()", "dict()": "{}", "str()": "''"}
_SYMMETRIC = frozenset({"Add", "Mult", "Eq", "NotEq", "Is", "IsNot", "BitAnd", "BitOr", "And", "Or"})
_MIRRORED = {"Gt": "Lt", "GtE": "LtE"}
_OPPOSITE = {"Eq": "NotEq", "Lt": "GtE", "LtE": "Gt", "In": "NotIn", "Is": "IsNot"}
_OPPOSITE |= {second: first for first, second in _OPPOSITE.items()}
_SAME = {"Is": "Eq", "IsNot": "NotEq"}
_IDLE_OPERAND = {"Add": "0", "Sub": "0", "Mult": "1"}


def without_names(text: str) -> str:
    return VARIABLE.sub("$", text)


def operation(name: str, *operands: str) -> str:
    if name in _SYMMETRIC:
        operands = tuple(sorted(operands, key=without_names))
    return f"{name}({','.join(operands)})"


def sorted_again(text: str, key: Callable[[str], str]) -> str:
    """Puts the operands of each symmetric operation in the order of `key`."""
    open_calls = [[""]]
    for token in _PUNCTUATION.split(text):
        if token in ("(", "["):
            open_calls.append([""])
        elif token == ",":
            open_calls[-1].append("")
        elif token in (")", "]"):
            operands = open_calls.pop()
            if open_calls[-1][-1] in _SYMMETRIC:
                operands.sort(key=key)
            open_calls[-1][-1] += f"{'(' if token == ')' else '['}{','.join(operands)}{token}"
        else:
            open_calls[-1][-1] += token
    return ",".join(open_calls[0])


class Expressions:
    """`imported` gives each imported name as its module spells it; `bound` are the assigned names."""

    def __init__(self, imported: Mapping[str, str], bound: Collection[str], most_nodes: int) -> None:
        self._imported, self._bound, self._nodes_left = imported, bound, most_nodes

    def text(self, node: ast.AST | None) -> str:
        self._nodes_left -= 1
        if self._nodes_left < 0:  # some nodes are written twice, so nesting them could take for ever
            raise RecursionError
        match node:
            case ast.Name(name):
                if name not in self._bound and (name in _BUILTINS or name in self._imported):
                    return self._imported.get(name, name)
                return f"${name};"
            case ast.Constant(value):
                if isinstance(value, str | bytes):
                    return "'" + re.sub(r"\W+", "_", str(value)[:60]) + "'"
                return f"{value:g}" if type(value) is float else str(value)
            case ast.Call():
                return self._call(node)
            case ast.Subscript(value, index):
                return f"At({self.text(value)},{self.text(index)})"
            case ast.BinOp(left, operator, right):
                return self.arithmetic(self.text(left), operator, self.text(right))
            case ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not()):
                return self.condition(node)
            case ast.Attribute(value, name):
                return name if self._is_module(value) else f".{name}({self.text(value)})"
            case ast.List(items):
                return f"[{','.join(map(self.text, items))}]"
            case ast.Tuple(items):
                return f"({','.join(map(self.text, items))})"
            case ast.Dict(keys=[]):
                return "{}"
            case ast.Slice(lower, upper, step):
                return f"Slice({self.text(lower) or 0},{self.text(upper)},{self.text(step) or 1})"
            case ast.IfExp(test, body, orelse):
                ways = [(self.condition(test), body), (self.condition(test, False), orelse)]
                return operation("Or", *(f"If({when},{self.text(value)})" for when, value in ways))
            case ast.Lambda(body=body):
                return f"Lambda({self.text(body)})"
            case ast.comprehension(target, source, tests):
                return operation("For", self.text(target), self.text(source), *map(self.condition, tests))
            case None:
                return ""
        name = "ListComp" if isinstance(node, ast.GeneratorExp) else type(node).__name__
        parts = (child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr_context))
        return operation(name, *map(self.text, parts))

    def arithmetic(self, left: str, operator: ast.operator, right: str) -> str:
        name = type(operator).__name__
        if right == _IDLE_OPERAND.get(name):
            return left
        if left == _IDLE_OPERAND.get(name) and name in _SYMMETRIC:
            return right
        if name == "Mult" and left == right:
            return operation("Pow", left, "2")
        return operation(name, left, right)

    def condition(self, node: ast.expr, holds: bool = True) -> str:
        parts = self.conjuncts(node, holds)
        return parts[0] if len(parts) == 1 else operation("And", *parts)

    def conjuncts(self, node: ast.expr, holds: bool = True) -> list[str]:
        """What is true when `node` holds, or when it does not. `not` is pushed as far in as it goes."""
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return self.conjuncts(operand, not holds)
            case ast.Call(ast.Name("bool" | "len"), [operand]):
                return self.conjuncts(operand, holds)
            case ast.BoolOp(operator, values):
                idle = isinstance(operator, ast.And)
                values = [
                    v for v in values if not (isinstance(v, ast.Constant) and v.value is idle)
                ] or values
                if idle == holds or len(values) == 1:
                    return sorted((c for v in values for c in self.conjuncts(v, holds)), key=without_names)
                return [operation("Or", *(self.condition(value, holds) for value in values))]
            case ast.Compare(left, [operator], [right]):
                return self._comparison(left, type(operator).__name__, right, holds)
            case ast.Compare(left, operators, rights):
                links = zip([left, *rights], operators, rights, strict=False)
                chain = ast.BoolOp(ast.And(), [ast.Compare(a, [op], [b]) for a, op, b in links])
                return self.conjuncts(chain, holds)
            case ast.Constant(value):
                return [str(bool(value) == holds)]
        return [self.text(node) if holds else f"Not({self.text(node)})"]

    def _comparison(self, left: ast.expr, name: str, right: ast.expr, holds: bool) -> list[str]:
        name = name if holds else _OPPOSITE[name]
        name = _SAME.get(name, name)
        if name in _MIRRORED:
            left, name, right = right, _MIRRORED[name], left
        sides = self.text(left), self.text(right)
        for node, text, other in ((left, *sides), (right, *sides[::-1])):
            if other == "0" and text.startswith("len(") and name in ("Eq", "NotEq", "Lt", "LtE"):
                return self.conjuncts(node, name in ("NotEq", "Lt"))
            if other in ("True", "False") and name in ("Eq", "NotEq"):
                return self.conjuncts(node, (other == "True") == (name == "Eq"))
        return [operation(name, *sides)]

    def _call(self, node: ast.Call) -> str:
        """`np.mean(x)`, `mean(x)` and `x.mean()` come out alike."""
        arguments = list(map(self.text, node.args))
        if isinstance(node.func, ast.Attribute):
            name = node.func.attr
            if not self._is_module(node.func.value):
                arguments.insert(0, self.text(node.func.value))
        else:
            name = self.text(node.func)
        if name == "range":
            arguments = arguments[:2] if arguments[2:] == ["1"] else arguments
            arguments = arguments[1:] if arguments[:-1] == ["0"] else arguments
        arguments += sorted(f"{keyword.arg}={self.text(keyword.value)}" for keyword in node.keywords)
        text = f"{name}({','.join(arguments)})"
        return _EMPTY.get(text, text)

    def _is_module(self, node: ast.expr) -> bool:
        while isinstance(node, ast.Attribute):
            node = node.value
        return isinstance(node, ast.Name) and node.id in self._imported and node.id not in self._bound
