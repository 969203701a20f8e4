"""Reduces code to what it does: its simple statements, each with the loops and conditions that it is under.

Which branch of an `if` comes first, an `else` after a `return`, a temporary variable and a statement
without effect all leave no trace.
"""

import ast
import builtins
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from itertools import groupby
from typing import NamedTuple
from zlib import crc32

from autograder.similarity.expressions import VARIABLE, Expressions, operation, sorted_again, without_names
from autograder.similarity.rewrites import plain_block

_EXITS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
_IDLE = (ast.Import, ast.ImportFrom, ast.Global, ast.Nonlocal, ast.Assert, ast.Continue)
_IDLE_CALLS = frozenset({*vars(builtins), "display", "check", "debug", "info"}) - {"next", "setattr", "print"}
_FILLING = re.compile(r"(?:append|add|extend|update|Set\(At)\((\$\w+;),")
_COPIED = re.compile(r"(?:list|tuple|iter)\((.*)\)")
_FRESH = ("[]", "{}", "set()")
_LONGEST_INLINED = 300
_MOST_CONTEXT = 12


class Action(NamedTuple):
    context: tuple[str, ...]  # outermost first
    target: str  # the variable that it assigns, if it is as plain as that
    text: str


def steps_of(
    body: list[ast.stmt], expressions: Expressions, *, is_top_level: bool
) -> tuple[list[Action], int]:
    """The steps, and the number of statements that were left out because they never run or are never read.

    At the top level, a variable that nothing reads may be an answer, and a cell may end anywhere.
    """
    walker = _Walker(expressions)
    walker.block(body, ())
    steps = walker.steps
    # Where a value is returned, printing is for debugging. Elsewhere it is the answer.
    if any(step.text.startswith("Return(") and step.text != "Return(None)" for step in steps):
        steps = [step for step in steps if not step.text.startswith("print(")]
    needed = steps if is_top_level else _without_unread(steps)
    idle = walker.never_run + len(steps) - len(needed)
    return _in_one_order(_inlined(needed, only_next=is_top_level)), idle


class _Walker:
    def __init__(self, expressions: Expressions) -> None:
        self.steps: list[Action] = []
        self.never_run = 0
        self._expressions, self._text = expressions, expressions.text

    def block(self, body: list[ast.stmt], context: tuple[str, ...]) -> bool:
        """Says whether the block always ends by leaving."""
        tests = (node.test for node in body if isinstance(node, ast.If | ast.While))
        self.never_run += sum(isinstance(test, ast.Constant) and not test.value for test in tests)
        for node in plain_block(body):
            if not isinstance(node, ast.If):
                self._statement(node, context)
                if isinstance(node, _EXITS):
                    return True
                continue
            when, unless = (self._under(context, node.test, holds) for holds in (True, False))
            leaves = self.block(node.body, when), self.block(node.orelse, unless)
            if all(leaves):
                return True
            context = unless if leaves[0] else when if leaves[1] else context
        return False

    def _under(self, context: tuple[str, ...], test: ast.expr, holds: bool) -> tuple[str, ...]:
        return (*context, *self._expressions.conjuncts(test, holds))[-_MOST_CONTEXT:]

    def _statement(self, node: ast.stmt, context: tuple[str, ...]) -> None:
        text = self._text
        match node:
            case ast.Assign(targets, value):
                for target in targets:
                    self._assign(context, text(target), text(value))
            case ast.AugAssign(target, operator, value):
                self._assign(
                    context, text(target), self._expressions.arithmetic(text(target), operator, text(value))
                )
            case ast.Return(value):
                if text(value) not in ("", "None") or context:
                    self.steps.append(Action(context, "", f"Return({text(value) or None})"))
            case ast.For(target, source, body, orelse):
                items = copied[1] if (copied := _COPIED.fullmatch(text(source))) else text(source)
                if items not in ("range(0)", "[]", "()"):
                    self.block(body, (*context, f"For({text(target)},{items})"))
                self.block(orelse, context)
            case ast.While(ast.Constant(False)):
                pass
            case ast.While(test, body, orelse):
                self.block(body, (*context, f"While({self._expressions.condition(test)})"))
                self.block(orelse, context)
            case ast.Expr(value):
                call = text(value)
                if (
                    isinstance(value, ast.Call | ast.Yield | ast.YieldFrom | ast.Await)
                    and call.partition("(")[0] not in _IDLE_CALLS
                    and not call.startswith("print(end=")
                ):
                    self.steps.append(Action(context, "", call))
            case ast.Delete(targets):
                items = (target for target in targets if not isinstance(target, ast.Name))
                self.steps += [Action(context, "", f"Delete({text(item)})") for item in items]
            case ast.Raise(ast.Call(kind) | kind):
                if text(kind) != "NotImplementedError":
                    self.steps.append(Action(context, "", f"Raise({text(kind)})"))
            case ast.Try(body, handlers, orelse, final):
                self.block([*body, *orelse, *final], context)
                for handler in handlers:
                    if [type(each) for each in handler.body] != [ast.Raise]:
                        self.block(handler.body, (*context, f"Except({text(handler.type)})"))
            case ast.With(items, body):
                self.block(body, (*context, operation("With", *map(text, items))))
            case ast.FunctionDef(body=body) | ast.AsyncFunctionDef(body=body) | ast.ClassDef(body=body):
                self.block(body, ("Def",))
            case _ if not isinstance(node, _IDLE):
                self.steps.append(Action(context, "", text(node)))

    def _assign(self, context: tuple[str, ...], target: str, value: str) -> None:
        if VARIABLE.fullmatch(target):
            self.steps += [Action(context, target, value)] * (value != target)
        else:
            self.steps.append(Action(context, "", f"Set({target},{value})"))


def _without_unread(steps: list[Action]) -> list[Action]:
    """Keeps the assignments that some effect depends on, however indirectly."""
    fresh = {step.target for step in steps if step.text in _FRESH}
    changing: dict[str, list[Action]] = defaultdict(list)
    for step in steps:
        filled = found[1] if (found := _FILLING.match(step.text)) and found[1] in fresh else ""
        changing["" if "pop(" in step.text else step.target or filled].append(step)
    waiting = changing.pop("", [])
    kept = set(waiting)
    while waiting:
        step = waiting.pop()
        kept.add(step)
        for name in VARIABLE.findall("".join([*step.context, step.text])):
            waiting += changing.pop(f"${name};", ())
    return [step for step in steps if step in kept]


def _inlined(steps: list[Action], *, only_next: bool) -> list[Action]:
    """Puts the value of a variable that is assigned once in the places that read it."""
    assigned = Counter(step.target for step in steps)
    readers = defaultdict(list)
    for position, step in enumerate(steps):
        for name in set(VARIABLE.findall("".join([*step.context, step.text]))):
            readers[f"${name};"].append(position)
    values: dict[str, str] = {}

    def replaced(text: str) -> str:
        return VARIABLE.sub(lambda found: values.get(found[0], found[0]), text) if values else text

    result = []
    for position, (context, target, text) in enumerate(steps):
        read = readers[target]
        is_temporary = assigned[target] == 1 and read and read[0] > position
        is_temporary = is_temporary and (not only_next or read == [position + 1])
        text = replaced(text)
        if is_temporary and text not in _FRESH and len(text) <= _LONGEST_INLINED:
            values[target] = text
        else:
            result.append(Action(tuple(map(replaced, context)), target, text))
    return result


def _in_one_order(steps: list[Action]) -> list[Action]:
    """`a == b` and `b == a` differ only in names, so variables are ordered by what is done with them."""
    uses = defaultdict(set)
    pieces = {piece for step in steps for piece in (*step.context, f"{step.target}={step.text}")}
    for piece in pieces:
        for name in set(VARIABLE.findall(piece)):
            marked = without_names(piece.replace(f"${name};", "@"))
            uses[name].add(
                marked.partition(",")[0] if marked.startswith("For(@") else "".join(sorted(marked))
            )
    ranks = {name: str(crc32(" ".join(sorted(found)).encode())) for name, found in uses.items()}

    def key(text: str) -> str:
        return without_names(text) + " ".join(ranks[name] for name in VARIABLE.findall(text))

    @cache
    def ordered(text: str) -> str:
        return sorted_again(text, key)

    return [
        Action(_conditions_sorted(map(ordered, context), key), target, ordered(text))
        for context, target, text in steps
    ]


def _conditions_sorted(context: Iterable[str], key: Callable[[str], str]) -> tuple[str, ...]:
    """Conditions within one loop are sorted, so that nesting them is the same as joining them."""
    runs = groupby(context, lambda text: text.startswith(("For(", "While(", "Def")))
    return tuple(text for is_loop, run in runs for text in (run if is_loop else sorted(set(run), key=key)))
