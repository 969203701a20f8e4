"""Executes one statement as a Jupyter kernel would: with `await`, `_` and earlier `__future__` imports."""

import __future__

import ast
import inspect
import re
from collections.abc import Coroutine
from functools import cache
from types import CodeType
from typing import Any

from autograder.runner.statements import Statement

_FUTURE_FLAGS = sum({getattr(__future__, name).compiler_flag for name in __future__.all_feature_names[1:]})
_NEEDS_LOOP = re.compile(r"\b(?:get_running_loop|get_event_loop|create_task|ensure_future|asyncio\.gather)\b")
_OWN_LOOP = re.compile(r"\basyncio\.run\(|\brun_until_complete\b")


class Interpreter:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._inputs = [""]
        self._outputs: dict[int, Any] = {}
        self._shown: dict[str, Any] = dict.fromkeys(("_", "__", "___"), "")
        self._expects_loop = self._in_loop = False

    def start_cell(self, source: str) -> None:
        if len(self._inputs) == 1:
            for name, value in {"In": self._inputs, "Out": self._outputs, **self._shown}.items():
                self._namespace.setdefault(name, value)
        self._inputs.append(source)
        # A kernel's event loop is always running. Ours runs only for code that looks for it.
        self._expects_loop |= bool(_NEEDS_LOOP.search(source))
        self._in_loop = self._expects_loop and not _OWN_LOOP.search(source)

    def execute(self, statement: Statement, *, lazy_annotations: bool = False) -> None:
        node, flags = statement.node, self._flags
        if statement.ends_cell and isinstance(node, ast.Expr):
            code = compile(ast.Expression(node.value), statement.filename, "eval", flags, dont_inherit=True)
        else:
            flags |= __future__.annotations.compiler_flag if lazy_annotations else 0
            code = compile(ast.Module([node], []), statement.filename, "exec", flags, dont_inherit=True)
        self._flags |= code.co_flags & _FUTURE_FLAGS & ~flags
        if self._in_loop or code.co_flags & inspect.CO_COROUTINE:
            outcome = _complete(self._evaluate(code))
        else:
            outcome = eval(code, self._namespace)
        if outcome is not None and not self._inputs[-1].rstrip().endswith(";"):
            self._show(outcome)

    async def _evaluate(self, code: CodeType) -> Any:
        outcome = eval(code, self._namespace)
        return await outcome if code.co_flags & inspect.CO_COROUTINE else outcome

    def _show(self, value: Any) -> None:
        """`_` is the last value shown, until the student takes that name."""
        self._outputs[len(self._inputs) - 1] = value
        if self._namespace.get("_") is self._shown["_"]:
            self._shown = {"_": value, "__": self._shown["_"], "___": self._shown["__"]}
            self._namespace.update(self._shown)


def _complete(coroutine: Coroutine[Any, Any, Any]) -> Any:
    if not _loop().is_running():
        return _loop().run_until_complete(coroutine)
    try:  # a file that a cell runs
        coroutine.send(None)
    except StopIteration as done:
        return done.value
    raise RuntimeError("await cannot be used in a file that another statement runs")


@cache
def _loop() -> Any:
    """One for all cells, so that a task made in one can be awaited in the next."""
    import asyncio

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    return loop
