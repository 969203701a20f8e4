"""Reads the test files with otter's own code, and makes of each a copy that has only its public cases."""

import ast
from collections.abc import Mapping
from math import isfinite
from traceback import walk_tb

from autograder.otter import messages
from autograder.otter.messages import OtterCase, TestFile
from autograder.otter.runner.library import read_test_file, top_level
from autograder.submission.syntax import DEFINITIONS
from autograder.wire.loading import Problem
from autograder.wire.messages import Message


def survey(sources: Mapping[str, str]) -> Message:
    """The message to send."""
    tests: dict[str, TestFile] = {}
    for stem, source in sources.items():
        try:
            test = _describe(stem, source)
            if test.name in tests:
                raise ValueError(f"tests/{tests[test.name].stem}.py is also named {test.name!r}")
        except BaseException as error:
            return Problem(_explain(stem, error), None)
        tests[test.name] = test
    return messages.Surveyed(list(tests.values()))


def _explain(stem: str, error: BaseException) -> str:
    lines = [line for frame, line in walk_tb(error.__traceback__) if frame.f_code.co_filename == "<string>"]
    line = error.lineno if isinstance(error, SyntaxError) else next(iter(lines), None)
    # Otter's refusals of an OK test are bare assertions.
    reason = getattr(error, "msg", str(error)) or "otter takes one named suite of doctests, with no set-up"
    return f"tests/{stem}.py{f':{line}' if line else ''}: {type(error).__name__}: {reason}"


def _describe(stem: str, source: str) -> TestFile:
    names = top_level(source)
    if "OK_FORMAT" not in names:
        raise ValueError("it does not define OK_FORMAT, which otter requires")
    is_doctest = bool(names["OK_FORMAT"])
    file = read_test_file(source, is_doctest)
    cases = [
        OtterCase(
            str(case.name),
            bool(case.hidden),
            float(case.points),
            str(case.success_message or ""),
            str(case.failure_message or ""),
        )
        for case in file.test_cases
    ]
    if not all(isfinite(case.points) and case.points >= 0 for case in cases):
        raise ValueError("points must be 0 or more")
    public = [case.body for case in file.test_cases if not case.hidden]
    if len(public) == len(cases):
        public_source = source
    elif is_doctest:
        spec = {"name": file.name, "suites": [{"cases": [{"code": code} for code in public]}]}
        public_source = f"test = {spec!r}"
    else:
        public_source = _public_functions(source, [case.test_func.__name__ for case in public])
    return TestFile(stem, str(file.name), bool(file.all_or_nothing), cases, is_doctest, source, public_source)


def _public_functions(source: str, functions: list[str]) -> str:
    """The statements that the public cases need, each on its own line numbers."""
    body = ast.parse(source).body
    last = {node.name: node for node in body if isinstance(node, DEFINITIONS)}
    body = [node for node in body if not isinstance(node, DEFINITIONS) or last[node.name] is node]
    imports = [node for node in body if isinstance(node, ast.Import | ast.ImportFrom)]
    imported = {(alias.asname or alias.name).partition(".")[0] for node in imports for alias in node.names}
    kept: set[ast.stmt] = {*imports}
    needed = {"name", *functions}
    while more := [node for node in body if node not in kept and _affects(node) & needed]:
        kept.update(more)
        needed |= {name for node in more for name in _names(node)} - imported

    lines = source.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    keep = {number for node in kept for number in _line_numbers(node)}
    public = "\n".join(line if number in keep else "" for number, line in enumerate(lines, 1))
    try:
        found = [case.body.test_func.__name__ for case in read_test_file(public, False).test_cases]
    except Exception:
        return ""
    return public if found == functions else ""


def _affects(node: ast.stmt) -> set[str]:
    if isinstance(node, DEFINITIONS):
        return {node.name}
    if isinstance(node, ast.Assign):
        return {name for target in node.targets for name in _names(target)}
    return _names(node.target if isinstance(node, ast.AnnAssign | ast.AugAssign) else node)


def _names(node: ast.AST) -> set[str]:
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}


def _line_numbers(node: ast.stmt) -> range:
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
    return range(first, (node.end_lineno or first) + 1)
