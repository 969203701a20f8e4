"""Rewrites a block's statements into one of their trivially equivalent forms."""

import ast
from collections.abc import Iterator

_NEAR = 8  # statements that may lie between two that belong together


def plain_block(body: list[ast.stmt]) -> list[ast.stmt]:
    """Nested blocks are left for their own turn."""
    block: list[ast.stmt] = []
    for node in body:
        match node, block:
            case ast.Return(ast.Name(name)), [*_, last] if _ends_by_assigning([last], name):
                block[-1:] = _returning(last, node)
            case ast.Return(ast.Name(name)), _ if value := _nearby_value(block, name):
                block += _spelt_out(ast.Return(value))
            case ast.If(test, first, second), _:
                block += _spelt_out(ast.If(_with_value(test, block), first, second))
            case ast.While(), _ if loop := _counting_loop(node, block):
                block.append(loop)
            case _:
                block += _spelt_out(node)
    return block


def _ends_by_assigning(body: list[ast.stmt], name: str) -> bool:
    match body:
        case [*_, ast.Assign([ast.Name(target)])]:
            return target == name
        case [*_, ast.If(_, first, second)]:
            return _ends_by_assigning(first, name) and _ends_by_assigning(second, name)
    return False


def _returning(last: ast.stmt, ending: ast.stmt) -> Iterator[ast.stmt]:
    if isinstance(last, ast.If):
        yield ast.If(last.test, [*last.body, ending], [*last.orelse, ending])
    elif isinstance(last, ast.Assign):
        yield from _spelt_out(ast.Return(last.value))


def _nearby_value(before: list[ast.stmt], name: str) -> ast.expr | None:
    """What the variable was given a few statements ago, if nothing has used it since."""
    for back, node in enumerate(reversed(before[-_NEAR:])):
        match node:
            case ast.Assign([ast.Name(target)], value) if target == name:
                since = (inner for later in before[len(before) - back :] for inner in ast.walk(later))
                return None if any(isinstance(n, ast.Name) and n.id == name for n in since) else value
    return None


def _with_value(test: ast.expr, before: list[ast.stmt]) -> ast.expr:
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            return ast.UnaryOp(ast.Not(), _with_value(operand, before))
        case ast.Name(name):
            return _nearby_value(before, name) or test
    return test


def _spelt_out(node: ast.stmt) -> Iterator[ast.stmt]:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
            pass
        case ast.AnnAssign(target=target, value=ast.expr() as value):
            yield from _spelt_out(_assign(target, value))
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            yield from map(_assign, targets, values)
        case ast.Assign([target], ast.IfExp(test, body, orelse)):
            yield ast.If(test, [_assign(target, body)], [_assign(target, orelse)])
        case ast.AugAssign(target, ast.Add(), ast.List([item])) | ast.Expr(
            ast.Call(ast.Attribute(target, "extend"), [ast.List([item])])
        ):
            yield _append(target, item)
        case ast.Assign([ast.Name(a)], ast.BinOp(ast.Name(b), ast.Add(), ast.List([item]))) if a == b:
            yield _append(ast.Name(a), item)
        case ast.Return(ast.IfExp(test, body, orelse)):
            yield ast.If(test, [ast.Return(body)], [ast.Return(orelse)])
        case ast.Return(ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not()) as test):
            yield ast.If(test, [ast.Return(ast.Constant(True))], [ast.Return(ast.Constant(False))])
        case ast.If(ast.Constant(value), body, orelse):
            yield from plain_block(body if value else orelse)
        case ast.While(ast.Constant(True | 1), body):
            yield _loop_with_test(body) or node
        case ast.Assign([ast.Name() as target], ast.ListComp() as value):
            yield from _appending_loop(target, value)
        case ast.Return(ast.ListComp() as value):
            yield from _appending_loop(ast.Name("returned_"), value)
            yield ast.Return(ast.Name("returned_"))
        case _:
            yield node


def _assign(target: ast.expr, value: ast.expr) -> ast.stmt:
    return ast.Assign([target], value, lineno=0)


def _append(target: ast.expr, item: ast.expr) -> ast.stmt:
    return ast.Expr(ast.Call(ast.Attribute(target, "append"), [item], []))


def _appending_loop(target: ast.expr, built: ast.ListComp) -> list[ast.stmt]:
    inner = _append(target, built.elt)
    for loop in reversed(built.generators):
        for test in loop.ifs:
            inner = ast.If(test, [inner], [])
        inner = ast.For(loop.target, loop.iter, [inner], [], lineno=0)
    return [_assign(target, ast.List([])), inner]


def _loop_with_test(body: list[ast.stmt]) -> ast.stmt | None:
    """`while True` with an `if ...: break`, as a loop with that condition."""
    for node in body:
        match node:
            case ast.If(test, [*_, ast.Break()], [] | [ast.Pass()]):
                rest = [each for each in body if each is not node]
                return ast.While(ast.UnaryOp(ast.Not(), test), rest, node.body[:-1])
    return None


def _counting_loop(node: ast.stmt, before: list[ast.stmt]) -> ast.stmt | None:
    """`i = a` and `while i < b: ...; i += 1` as a `for`. The first of those is taken out of `before`."""
    match node:
        case ast.While(
            ast.Compare(ast.Name(name), [ast.Lt()], [stop]) | ast.Compare(stop, [ast.Gt()], [ast.Name(name)]),
            body,
        ):
            steps = [each for each in body if _adds_one(each, name)]
            for earlier in reversed(before[-_NEAR:] if len(steps) == 1 else ()):
                match earlier:
                    case ast.Assign([ast.Name(target) as counter], start) if target == name:
                        before.remove(earlier)
                        numbers = ast.Call(ast.Name("range"), [start, stop], [])
                        return ast.For(counter, numbers, [s for s in body if s not in steps], [], lineno=0)
    return None


def _adds_one(node: ast.stmt, name: str) -> bool:
    match node:
        case ast.AugAssign(ast.Name(target), ast.Add(), ast.Constant(1)):
            return target == name
        case ast.Assign(
            [ast.Name(target)],
            ast.BinOp(ast.Name(same), ast.Add(), ast.Constant(1))
            | ast.BinOp(ast.Constant(1), ast.Add(), ast.Name(same)),
        ):
            return target == same == name
    return False
