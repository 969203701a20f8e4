"""Runs the solution and each converted test once, in a process of its own, and goes on past what fails."""

import ast
import io
import os
import pickle
import random
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import redirect_stdout
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from autograder.course import Assignment, load_assignment
from autograder.course.reference_code import Part
from autograder.errors import InputError
from autograder.importing.conversion import SHOWN, ConvertedCode
from autograder.importing.edits import indented, replace_nodes, text_of
from autograder.importing.expectations import NeedsPerson, expect_printed, expect_saved, expect_score
from autograder.importing.idioms import compares
from autograder.importing.nbgrader_source import AUTOTEST
from autograder.judge.bounds import OutOfTime, time_limit
from autograder.runner.randomness import reseed
from autograder.testing.reference import Reference, ReferenceRun, at_question

_SECONDS = 600  # of CPU time, for one statement or one test


class FailedStatement(NamedTuple):
    cell: int  # in the new notebook
    line: int
    error: str


class FirstRun(NamedTuple):
    failed: list[FailedStatement]
    draws: dict[int, list[str]]  # by cell: the lines that seed the generators it draws from
    code: list[ConvertedCode]  # finished, or with a problem


def run_once(folder: Path, code: list[ConvertedCode], seed: int | None) -> FirstRun:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        try:
            return process.submit(_run, folder, code, seed).result()
        except BrokenProcessPool:
            raise InputError(
                "Python crashed while the solution ran. Does the notebook run in Jupyter?"
            ) from None


def _run(folder: Path, code: list[ConvertedCode], seed: int | None) -> FirstRun:
    sys.dont_write_bytecode = True
    warnings.simplefilter("ignore")
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    run = _TolerantRun(load_assignment(folder), seed)
    os.chdir(folder)
    for each in code:
        try:
            if not each.problem:
                _finish(each, at_question(Reference(run), each.question), seed)
        except NeedsPerson as error:
            each.problem = str(error)
        except BaseException as error:  # pytest's own failures are no `Exception`
            each.problem = f"It fails on the solution. {_describe(error)}"
    run.close()
    return FirstRun(run.failed, run.draws, code)


class _TolerantRun(ReferenceRun):
    def __init__(self, assignment: Assignment, seed: int | None) -> None:
        self.failed: list[FailedStatement] = []
        self.draws: dict[int, list[str]] = {}
        self._seed = seed
        super().__init__(assignment)

    def _execute(self, part: Part, nodes: list[ast.stmt]) -> None:
        assert part.cell
        number, execute = part.cell.number, super()._execute

        def run_each() -> None:
            for node in nodes:
                try:
                    with time_limit(_SECONDS):
                        execute(part, [node])
                except (Exception, SystemExit, OutOfTime) as error:
                    self.failed.append(FailedStatement(number, node.lineno, _describe(error)))

        if seeding := _seeding_needed(run_each, self._seed):
            self.draws[number] = seeding


def _seeding_needed(run: Callable[[], object], seed: int | None) -> list[str]:
    """Runs code under otter's seed, and gives the lines that seed those generators that it drew from."""

    def states() -> dict[str, object]:
        return {"np.random": pickle.dumps(np.random.get_state()), "random": random.getstate()}

    if seed is None:
        run()
        return []
    np.random.seed(seed)
    random.seed(seed)
    before = states()
    run()
    return [f"{name}.seed({seed})" for name, state in states().items() if state != before[name]]


def _finish(code: ConvertedCode, student: Reference, seed: int | None) -> None:
    """Puts an assertion in place of each expression whose value was expected."""
    original, body = code.original, code.body
    calls = [
        node.value
        for node in ast.walk(ast.parse(body))
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
        if ast.unparse(node.value.func) in (SHOWN, AUTOTEST)
    ]
    assertions: dict[ast.Call, str] = {}

    def observe(index: int, value: Any) -> None:
        call = calls[index]
        text, is_last = text_of(body, call.args[0]), ast.unparse(call.func) == SHOWN
        if is_last and original.scored_out_of is not None:
            assertion = expect_score(text, value, original.scored_out_of)
            code.notes += ["Its last comparison could not fail. It has an `assert` now."] * compares(
                call.args[0]
            )
        elif is_last and original.saved:
            assertion = expect_saved(text, value, original.saved.result)
            if original.saved.result is None and assertion != text:
                code.notes.append("It has no saved output, so it expects what the solution gives.")
        else:
            assertion = expect_saved(text, value, "False" if value is False else None)
        if assertions.setdefault(call, assertion) != assertion:
            raise NeedsPerson("An AUTOTEST line runs several times, with different values.")

    watched = replace_nodes(body, [(call.func, f"_observers[{n}]") for n, call in enumerate(calls)])
    namespace: dict[str, Any] = {"_observers": [partial(observe, n) for n in range(len(calls))]}
    exec("\n".join([*code.shared.values(), "def test(student):", indented(watched)]), namespace)
    reseed()
    with redirect_stdout(io.StringIO()) as printed, time_limit(_SECONDS):
        seeding = _seeding_needed(partial(namespace["test"], student), seed)
    if len(assertions) < len(calls):
        raise NeedsPerson("The solution never reaches one of its AUTOTEST lines.")
    body = replace_nodes(body, assertions.items())
    if original.saved:
        body = expect_printed(body, printed.getvalue(), original.saved.printed)
    code.body = "\n".join([*(line for line in seeding if line.partition("(")[0] not in body), body])
    code.add_our_imports()


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:200]}".removesuffix(": ")
