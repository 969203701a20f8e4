"""Which of the student's names each question's tests read, found without running them."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from autograder.course.syntax import Definition, called_name, parse_source, read_names
from autograder.submission.names import bound_names, root_name

ANY_QUESTION = ""  # for tests whose question is computed, and so cannot be read from the source


def code_of_tests(paths: Iterable[Path]) -> dict[str, list[ast.AST]]:
    """By question: every node of its tests, and of the helpers and fixtures that they use."""
    statements = [node for path in paths if path.is_file() for node in parse_source(path).body]
    by_name: dict[str, list[ast.stmt]] = defaultdict(list)
    for statement in statements:
        for name in bound_names(statement):
            by_name[name].append(statement)

    @cache
    def helpers(statement: ast.stmt) -> list[ast.stmt]:
        parameters = {node.arg for node in ast.walk(statement) if isinstance(node, ast.arg)}
        return [each for name in sorted(read_names(statement) | parameters) for each in by_name.get(name, ())]

    used: dict[str, list[ast.stmt]] = defaultdict(list)
    for question, test in _tests(statements, ANY_QUESTION):
        used[question].append(test)
    for own in used.values():
        for statement in own:  # grows as helpers are found
            own += [each for each in dict.fromkeys(helpers(statement)) if each not in own]
    nodes = cache(lambda statement: list(ast.walk(statement)))
    return {question: [node for each in own for node in nodes(each)] for question, own in used.items()}


def _tests(body: list[ast.stmt], question: str) -> Iterator[tuple[str, ast.stmt]]:
    for node in body:
        if not isinstance(node, Definition):
            if isinstance(node, ast.For | ast.If):  # tests made in a loop
                yield question, node
            continue
        own = question
        for decorator in node.decorator_list:
            match decorator:
                case ast.Call(args=[ast.Constant(value=str(name)), *_]) if (
                    called_name(decorator) == "question"
                ):
                    own = name
        if isinstance(node, ast.ClassDef):
            yield from _tests(node.body, own)
        elif own or node.name.startswith("test"):
            yield own, node


def names_read(nodes: list[ast.AST], fixture: str) -> set[str]:
    """`pipe.steps` for `student.pipe.steps`. With `getattr`, any string may be a name."""
    names = set()
    for node in nodes:
        if isinstance(node, ast.Attribute) and root_name(node) == fixture:
            root, _, rest = ast.unparse(node).partition(".")
            if root == fixture and all(map(str.isidentifier, rest.split("."))):
                names.add(rest)
    calls = (node for node in nodes if isinstance(node, ast.Call) and root_name(node.func) == "getattr")
    if any(ast.unparse(call).startswith(f"getattr({fixture},") for call in calls):
        strings = (node.value for node in nodes if isinstance(node, ast.Constant))
        names.update(text for text in strings if isinstance(text, str) and text.isidentifier())
    return names
