"""Rewrites what only works in a test that shares its process with the student's code."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence

from autograder.course.syntax import Definition, called_name, line_range
from autograder.importing.edits import (
    Positioned,
    body_text,
    indented,
    quoted,
    remove_statements,
    replace_nodes,
    text_of,
)
from autograder.importing.history import Step, free_names
from autograder.submission.names import bound_names

_NAMESPACES = ("vars()", "globals()", "locals()", "dir()", "globals().keys()", "locals().keys()", "env")
_NUMPY_NUMBER = re.compile(r"(?:np|numpy)\.(float|int|bool|str)(?:\d+|_|ing|eger)")
_COMPARING_CALLS = ("allclose", "isclose", "array_equal")


def across_processes(source: str) -> str:
    while (changed := _with_replacement(source)) != source:
        source = changed
    return replace_nodes(source, _expression_changes(source))


def bare_comparisons(tree: ast.AST, but: ast.stmt | None) -> list[ast.Expr]:
    """Statements that compare, and do nothing with the result."""
    statements = (node for node in ast.walk(tree) if isinstance(node, ast.Expr) and node is not but)
    return [node for node in statements if compares(node.value)]


def compares(value: ast.expr) -> bool:
    return isinstance(value, ast.Compare) or called_name(value) in _COMPARING_CALLS


def reading_written_files(source: str, written: Collection[str]) -> str:
    """The test does not run in the student's folder, so it asks for the files that their code wrote."""
    changes: list[tuple[Positioned, str]] = []
    for call in ast.walk(ast.parse(source)):
        match call:
            case ast.Call(args=[ast.Constant(value=str(path)) as first, *rest]) if path in written:
                file, name = (
                    f"written_file(student, {quoted(path)})",
                    ast.unparse(call.func).rpartition(".")[2],
                )
                is_binary = any("b" in ast.unparse(mode) for mode in rest[:1])
                if ast.unparse(call.func) == "open":
                    changes.append((call, file if is_binary else f"io.TextIOWrapper({file})"))
                elif name in ("exists", "isfile"):
                    changes.append((call, f"bool({file})"))
                elif re.match("read|load|genfrom|imread|open", name):
                    changes.append((first, file))
    return replace_nodes(source, changes)


def with_globals_shared(source: str, steps: Sequence[Step]) -> str:
    """In nbgrader, a variable that a test sets is the global that the notebook's functions read."""
    functions = {step.node.name: step for step in steps if isinstance(step.node, Definition)}
    body, lines = ast.parse(source).body, source.split("\n")
    read = list(free_names(body) & functions.keys())
    for name in read:  # grows as calls are followed
        read += functions[name].reads - set(read) if name in functions else ()
    setters = [node for node in body if isinstance(node, ast.Assign) and bound_names(node) & set(read)]
    ends = [*(node.lineno - 1 for node in setters[1:]), len(lines)]
    for index in reversed(range(len(setters))):
        start, end = line_range(setters[index])[-1], ends[index]
        names = sorted(set().union(*map(bound_names, setters[: index + 1])) & set(read))
        if any(start < node.lineno <= end for node in body):
            shared = ", ".join(f"replaced(student, {quoted(name)}, {name})" for name in names)
            lines[start:end] = [f"with {shared}:", indented("\n".join(lines[start:end]).lstrip("\n"))]
    return "\n".join(lines)


def with_lazy_generators(source: str, steps: Sequence[Step]) -> str:
    """A student's generator would be read to its end, and it may have none."""
    takes_some = re.search(r"\b(next|islice|takewhile|zip|break)\b", source)
    names = {
        f"student.{step.node.name}"
        for step in steps
        if takes_some and isinstance(step.node, ast.FunctionDef)
        if any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(step.node))
    }
    reads = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Attribute))
    return replace_nodes(source, [(n, f"lazily({name})") for n in reads if (name := ast.unparse(n)) in names])


def _expression_changes(source: str) -> Iterator[tuple[Positioned, str]]:
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Compare(left=name, ops=[ast.In()], comparators=[space]) if (
                ast.unparse(space) in _NAMESPACES
            ):
                yield node, f"hasattr(student, {text_of(source, name)})"
            case ast.Subscript(value=space, ctx=ast.Load()) if ast.unparse(space) in _NAMESPACES[:3]:
                yield node, f"getattr(student, {text_of(source, node.slice)})"
            case ast.Compare(
                left=ast.Call(func=ast.Name(id="type")) as left, ops=[ast.Is() | ast.Eq()], comparators=[kind]
            ):
                # A handle's type equals the object's, but is not it.
                test = f"in {kinds}" if (kinds := _with_plain_types(kind)) else f"== {text_of(source, kind)}"
                yield node, f"{text_of(source, left)} {test}"
            case ast.Call(func=ast.Name(id="isinstance"), args=[_, kind]) if kinds := _with_plain_types(kind):
                yield kind, kinds


def _with_plain_types(kind: ast.expr) -> str:
    """The student's NumPy numbers arrive as Python's own."""
    listed = [ast.unparse(each) for each in (kind.elts if isinstance(kind, ast.Tuple) else [kind])]
    plain = [
        found[1] for each in listed if (found := _NUMPY_NUMBER.fullmatch(each)) and found[1] not in listed
    ]
    return f"({', '.join(dict.fromkeys([*listed, *plain]))})" if plain else ""


def _with_replacement(source: str) -> str:
    """`saved = f`, then `del f` or `f = fake`, and later `f = saved`: a test that some answer calls `f`."""
    body, lines = ast.parse(source).body, source.split("\n")
    for index, save in enumerate(body):
        match save:
            case ast.Assign(targets=[ast.Name(id=saved)], value=ast.Name(id=name)):
                pass
            case _:
                continue
        later, restore = body[index + 1 :], f"{name} = {saved}"
        start = next((each for each in later if re.match(rf"del {name}$|{name} = ", ast.unparse(each))), None)
        ends = (
            each for each in later if restore in map(ast.unparse, [each, *getattr(each, "finalbody", ())])
        )
        if not start or not (end := next(ends, None)) or end.lineno <= start.lineno:
            continue
        fake = f", {text_of(source, start.value)}" if isinstance(start, ast.Assign) else ""
        before = lines[: start.lineno - 1]
        if len(re.findall(rf"\b{saved}\b", source)) == 2:
            del before[save.lineno - 1]
        inside = _without_restoring("\n".join(lines[line_range(start)[-1] : line_range(end)[-1]]), restore)
        opening = f"with replaced(student, {quoted(name)}{fake}):"
        return "\n".join([*before, opening, indented(inside or "pass"), *lines[line_range(end)[-1] :]])
    return source


def _without_restoring(source: str, restore: str) -> str:
    last = ast.parse(source).body[-1]
    if not isinstance(last, ast.Try):
        return remove_statements(source, [last]).strip("\n")
    if len(last.finalbody) > 1:
        return remove_statements(source, [each for each in last.finalbody if ast.unparse(each) == restore])
    lines = source.split("\n")
    if not last.handlers:
        return "\n".join([*lines[: last.lineno - 1], body_text(source, last)]).strip("\n")
    return "\n".join(lines[: (last.orelse or last.handlers)[-1].end_lineno]).strip("\n")
