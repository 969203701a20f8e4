"""Disguises a program as a student who copied it might."""

import ast
import random

_MIRRORED = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE, ast.Eq: ast.Eq}
_WORDS = "item value acc res tmp cur total out best elem idx pos data current answer holder thing".split()  # noqa: SIM905
_IDLE = ("pass", "unused_{} = 0", "flag_{} = []", "assert True", "if False:\n print({})", "note_{} = 'step'")
# These are not known to be idle, so they are noise that the comparison has to bear.
_NOISE = ("log_{0} = []\nlog_{0}.append(1)", "for _ in range(0):\n print({})", "sorted([{}])")


def disguise(source: str, rng: random.Random, strength: float) -> str:
    """Renames, reformats and reorders. Each rewrite and idle statement has the chance `strength`."""
    module = ast.parse(source)
    functions = [node for node in module.body if isinstance(node, ast.FunctionDef)]
    for function in functions:
        _rename(function, rng)
        _Rewriter(rng, strength).visit(function)
    rng.shuffle(functions)
    module.body = [node for node in module.body if node not in functions] + functions
    return ast.unparse(ast.fix_missing_locations(module)) + "\n"


def _rename(function: ast.FunctionDef, rng: random.Random) -> None:
    nodes = list(ast.walk(function))
    own = {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    new = {name: f"{rng.choice(_WORDS)}_{number}" for number, name in enumerate(sorted(own))}
    for node in nodes:
        if isinstance(node, ast.Name):
            node.id = new.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = new[node.arg]


class _Rewriter(ast.NodeTransformer):
    def __init__(self, rng: random.Random, strength: float) -> None:
        self._rng, self._strength = rng, strength

    def visit(self, node: ast.AST) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        if isinstance(node, ast.FunctionDef | ast.For | ast.While) and self._rng.random() < self._strength:
            idle = self._rng.choice(_IDLE + _NOISE).format(self._rng.randrange(99))
            node.body[:0] = ast.parse(idle).body
        return self._rewritten(node) if self._rng.random() < self._strength else node

    def _rewritten(self, node: ast.AST) -> ast.AST | list[ast.stmt]:
        name = f"step_{self._rng.randrange(999)}"
        match node:
            case ast.AugAssign(target, operator, value):
                return ast.Assign([target], ast.BinOp(target, operator, value))
            case ast.Compare(left, [operator], [right]) if type(operator) in _MIRRORED:
                return ast.Compare(right, [_MIRRORED[type(operator)]()], [left])
            case ast.If(test, body, [_, *_] as orelse):
                return ast.If(ast.UnaryOp(ast.Not(), test), orelse, body)
            case ast.If(test, body, []):
                return [ast.Assign([ast.Name(name)], test), ast.If(ast.Name(name), body, [])]
            case ast.Return(ast.expr() as value):
                return [ast.Assign([ast.Name(name)], value), ast.Return(ast.Name(name))]
            case ast.For(target, source, body, orelse):
                return ast.For(target, ast.Call(ast.Name("list"), [source], []), body, orelse)
            case ast.List([]):
                return ast.Call(ast.Name("list"), [], [])
        return node
