"""Small changes to the reference, each of which a strong test suite notices."""

import ast
from collections import Counter
from collections.abc import Iterator
from copy import copy
from typing import Any, NamedTuple

from autograder.authoring.solution import Solution, is_literal
from autograder.authoring.verify.harmless import is_harmless
from autograder.course.reference_code import Part, TopStatement
from autograder.course.syntax import line_range

_OPERATORS: dict[type[ast.AST], tuple[type[Any], ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Div,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.BitXor: (ast.BitOr,),
    ast.LShift: (ast.RShift,),
    ast.RShift: (ast.LShift,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}

_PAIRS = [("min", "max"), ("argmin", "argmax"), ("minimum", "maximum"), ("any", "all"), ("floor", "ceil")]
_FUNCTIONS = {**dict(_PAIRS), **{b: a for a, b in _PAIRS}, "mean": "sum", "std": "var", "log2": "log"}
_UNWRAPPED = {"abs", "sqrt"}


class Change(NamedTuple):
    """Names a mutant without a line number, so that the name outlives edits elsewhere."""

    where: str  # the function, method or variable
    before: str  # the statement, or the first line of a block
    after: str
    occurrence: int = 1  # tells apart equal changes to equal statements


class Mutant(NamedTuple):
    change: Change
    place: str
    questions: tuple[str, ...]  # those whose answers can reach the change
    part: Part
    source: str  # the part's, with the change


class _Site(NamedTuple):
    node: ast.AST
    holder: ast.AST
    field: str
    statement: ast.stmt
    where: str


def mutants(solution: Solution) -> list[Mutant]:
    """Only what students write is changed: never given code, a signature or a scaffold."""
    reach = {question: solution.code.needed_by(answers) for question, answers in solution.answers.items()}
    found = []
    seen: Counter[Change] = Counter()
    for top in solution.code.statements:
        own = [question for question, answers in solution.answers.items() if top in answers]
        others = [question for question, used in reach.items() if top in used and question not in own]
        # Its own tests are the likeliest to catch a change. In a notebook, no others count.
        questions = own if own and top.part.cell else own + others
        is_key = any(solution.key(each) for each in solution.questions if each.id in own)
        if not questions or (is_harmless(top.node) and not is_key) or _is_type_alias(top, solution):
            continue
        for site in _sites(top.node, top.node, ", ".join(sorted(top.binds)) or questions[0]):
            if not _is_students(site, top, solution):
                continue
            before = _first_line(site.statement)
            for replacement in _replacements(site.node, top.node):
                after, source = _apply(site, replacement, top.part.tree)
                change = Change(site.where, before, after)
                seen[change] += 1
                change = change._replace(occurrence=seen[change])
                place = top.part.place(site.statement.lineno)
                found.append(Mutant(change, place, tuple(questions), top.part, source))
    return found


def _is_students(site: _Site, top: TopStatement, solution: Solution) -> bool:
    part, line = top.part, getattr(site.node, "lineno", site.statement.lineno)
    around = [node for node in ast.walk(top.node) if isinstance(node, ast.stmt) and line in line_range(node)]
    if solution.is_secret(top):
        return not any(map(part.is_given, around))
    # A mark counts for the whole of a simple statement, and on a block's first line for the whole block.
    heads = (
        range(node.lineno, node.lineno + 1) if hasattr(node, "body") else line_range(node) for node in around
    )
    return any(map(part.is_marked, heads))


def _is_type_alias(top: TopStatement, solution: Solution) -> bool:
    """A variable that only annotations use cannot change a result."""
    if top in solution.all_answers or not isinstance(top.node, ast.Assign | ast.AnnAssign):
        return False
    return bool(top.binds) and not any(
        getattr(site.node, "id", getattr(site.node, "attr", "")) in top.binds
        for other in solution.code.statements
        if other is not top
        for site in _sites(other.node, other.node, "")
    )


def _sites(holder: ast.AST, statement: ast.stmt, where: str) -> Iterator[_Site]:
    for field, value in ast.iter_fields(holder):
        if field in ("annotation", "returns"):
            continue
        for node in value if isinstance(value, list) else [value]:
            if not isinstance(node, ast.AST) or isinstance(node, ast.arguments) or is_harmless(node):
                continue
            inside = node if isinstance(node, ast.stmt) else statement
            yield _Site(node, holder, field, inside, where)
            if isinstance(node, ast.FunctionDef) and isinstance(holder, ast.ClassDef):
                yield from _sites(node, inside, f"{where}.{node.name}")
            elif not isinstance(node, ast.Raise):  # no contract fixes the wording of an error
                yield from _sites(node, inside, where)


def _replacements(node: ast.AST, top: ast.stmt) -> Iterator[ast.AST]:
    is_variable = isinstance(top, ast.Assign | ast.AnnAssign) and is_literal(top.value or ast.Name(""))
    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op):
            yield from (_with(node, op=other()) for other in _OPERATORS.get(type(op), ()))
        case ast.Compare(ops=ops):
            for index, comparison in enumerate(ops):
                for other in _OPERATORS[type(comparison)]:
                    yield _with(node, ops=[*ops[:index], other(), *ops[index + 1 :]])
        case ast.UnaryOp(op=ast.Not() | ast.USub() | ast.Invert(), operand=operand):
            yield operand
        case ast.Constant(value=bool(truth)):
            yield ast.Constant(not truth)
        case ast.Constant(value=int(number) | float(number)):
            yield ast.Constant(number + 1)
            if number >= 1:
                yield ast.Constant(number - 1)
        case ast.Constant(value=str(text)) if text and is_variable:  # for a quiz, another option
            yield ast.Constant(text[:-1] + ("b" if text[-1] == "a" else "a"))
        case ast.List(elts=[_, *rest]) | ast.Set(elts=[_, *rest]) if rest and is_variable:
            yield _with(node, elts=rest)
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=args):
            if name in _FUNCTIONS:
                field = "id" if isinstance(node.func, ast.Name) else "attr"
                yield _with(node, func=_with(node.func, **{field: _FUNCTIONS[name]}))
            elif name in _UNWRAPPED and len(args) == 1:
                yield args[0]
        case ast.If(test=test) | ast.IfExp(test=test) if not isinstance(test, ast.Compare | ast.UnaryOp):
            yield _with(node, test=ast.UnaryOp(ast.Not(), test))
    if _can_drop(node, top):
        yield ast.Pass()


def _can_drop(node: ast.AST, top: ast.stmt) -> bool:
    match node:
        case ast.Assign(targets=targets):
            # Without a name's only assignment comes a NameError, which says nothing about the tests.
            bindings = Counter(_bindings(top))
            return all(bindings[name] > 1 for target in targets for name in _bindings(target))
        case ast.Return():
            return not any(
                isinstance(each, ast.FunctionDef) and each.body[-1] is node for each in ast.walk(top)
            )
    return isinstance(node, ast.Expr | ast.AugAssign | ast.Raise | ast.Break | ast.Continue | ast.Delete)


def _bindings(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy(node)
    vars(changed).update(fields)
    return changed


def _apply(site: _Site, replacement: ast.AST, module: ast.Module) -> tuple[str, str]:
    """The changed statement and the changed file. The tree is left as it was."""
    original = getattr(site.holder, site.field)
    if isinstance(original, list):
        setattr(site.holder, site.field, [replacement if each is site.node else each for each in original])
    else:
        setattr(site.holder, site.field, replacement)
    try:
        return _first_line(replacement if site.node is site.statement else site.statement), ast.unparse(
            module
        )
    finally:
        setattr(site.holder, site.field, original)


def _first_line(statement: ast.AST) -> str:
    lines = ast.unparse(statement).split("\n")
    decorators = len(getattr(statement, "decorator_list", ()))
    return " ".join(lines[: decorators + 1])
