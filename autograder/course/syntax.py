"""What a statement changes and reads, judged from its syntax alone."""

import ast
from importlib.util import decode_source
from pathlib import Path

from autograder.errors import AssignmentError
from autograder.submission.names import bound_names, parts_in_scope, root_name

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Import = ast.Import | ast.ImportFrom

_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_SHOWS = {"print", "display", "show", "grid", "tight_layout", "figure", "head", "tail", "info", "describe"}


def read_source(path: Path) -> str:
    try:
        return decode_source(path.read_bytes())
    except SyntaxError as error:
        raise AssignmentError(f"{path}:{error.lineno or 1}: {error.msg}") from None
    except (OSError, ValueError) as error:
        raise AssignmentError(f"{path}: {error}") from None


def parse_source(path: Path) -> ast.Module:
    try:
        return ast.parse(read_source(path), str(path))
    except SyntaxError as error:
        raise AssignmentError(f"{path}:{error.lineno or 1}: {error.msg}") from None
    except ValueError as error:
        raise AssignmentError(f"{path}: {error}") from None


def changed_names(statement: ast.AST) -> set[str]:
    """Those that it binds, and `x` in `x[i] = ...`, `x.a = ...` and a bare call such as `x.fit(...)`."""
    targets: list[ast.expr] = []
    for node in parts_in_scope(statement):
        match node:
            case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
                targets.append(node)
            case ast.Expr(value=ast.Call(func=ast.Attribute() as method)):
                targets.append(method)
    return bound_names(statement) | set(filter(None, map(root_name, targets)))


def read_names(node: ast.AST) -> set[str]:
    """The names that code takes from its module, and not from its own parameters and local variables."""
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) else set()
    names = {name for child in ast.iter_child_nodes(node) for name in read_names(child)}
    if isinstance(node, ast.AugAssign):
        return names | bound_names(node.target)
    if isinstance(node, ast.For):
        return (names - bound_names(node.target)) | read_names(node.iter)
    if isinstance(node, _Comprehension):
        local = {name for loop in node.generators for name in bound_names(loop.target)}
        return (names - local) | read_names(node.generators[0].iter)
    if isinstance(node, Function | ast.Lambda):
        local = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
        local.update(*map(bound_names, node.body if isinstance(node.body, list) else []))
        local.difference_update(*(each.names for each in ast.walk(node) if isinstance(each, ast.Global)))
        outside = [node.args, *getattr(node, "decorator_list", ()), getattr(node, "returns", None)]
        return (names - local).union(*map(read_names, filter(None, outside)))
    return names


def only_shows(node: ast.AST) -> bool:
    """Whether a statement is there for a reader: a docstring, `df`, `df.head()` or `print(x)`."""
    match node:
        case ast.Expr(value=ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name))):
            return name in _SHOWS
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant | ast.Name)


def called_name(call: ast.expr) -> str:
    """`c`, of `a.b.c(x)` or of the decorator `a.b.c`."""
    return ast.unparse(call).partition("(")[0].rpartition(".")[2]


def leading_string(body: list[ast.stmt]) -> ast.Expr | None:
    match body:
        case [ast.Expr(value=ast.Constant(value=str())) as first, *_]:
            return first
    return None


def line_range(statement: ast.stmt) -> range:
    """The numbers of a statement's lines, with its decorators."""
    first = [*getattr(statement, "decorator_list", ()), statement][0].lineno
    return range(first, (statement.end_lineno or first) + 1)


def checked_questions(statement: ast.stmt) -> list[str] | None:
    """The questions in a statement such as `check("q1")`, or None for any other statement."""
    match statement:
        case ast.Expr(value=ast.Call(func=function, args=args)) if ast.unparse(function) in (
            "check",
            "autograder.check",
        ):
            return [str(arg.value) if isinstance(arg, ast.Constant) else ast.unparse(arg) for arg in args]
    return None
