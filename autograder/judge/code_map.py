"""Reads from a submission's text which names each statement binds and uses. Nothing is run.

Where it cannot tell, it errs towards "uses": that costs a second run of some tests, never a point.
"""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import PurePosixPath
from typing import NamedTuple

from autograder.submission.code import Source
from autograder.submission.names import bound_by, bound_names, parts_in_scope, root_name
from autograder.submission.syntax import DEFINITIONS, parse_plain
from autograder.text import source_text
from autograder.wire.loading import short_name
from autograder.wire.messages import WirePlace

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_ONLY_LOOK = ("check", "display", "print")
_FEW_STATEMENTS = 6
_TOP_LEVEL_LINE = re.compile(r"^(?=[^\s#)\]}])", re.MULTILINE)
_BINDING = re.compile(r"(?:def|class) +(\w+)|([\w, ]+?) *[-+*/]?=(?!=)")


class CodeStatement(NamedTuple):
    cell: int | None
    line: int
    binds: frozenset[str]
    uses: frozenset[str]
    alters: frozenset[str] = frozenset()  # objects that it may change in place
    acts: bool = True  # it may do more than bind its names
    checks: frozenset[str] = frozenset()  # the questions of a `check(...)`
    node: ast.stmt | None = None  # None where the text does not parse


class CodeMap:
    """A name in a module is known by its last part. The text is parsed only once something is asked."""

    def __init__(self, cells: Sequence[Source], other_files: Mapping[str, bytes]) -> None:
        self._cells = cells
        self._files = {path: content for path, content in other_files.items() if path.endswith(".py")}

    def used_by(
        self,
        question: str,
        names: Collection[str],
        not_through: Collection[str] = (),
        steady: Collection[str] = (),
    ) -> set[str]:
        """All that the names' code uses, directly or not. With no names, all that a question's cells use.

        Nothing is taken to change a `steady` name in place.
        """
        found = {short_name(name) for name in names} or self._used_before_check(question)
        waiting, seen = list(found), set()
        while waiting:
            name = waiting.pop()
            for statement in () if name in not_through else self._sources.get(name, ()):
                if id(statement) not in seen and (name in statement.binds or name not in steady):
                    seen.add(id(statement))
                    waiting += statement.uses - found
                    found |= statement.uses
        return found

    def may_differ_after(self, place: WirePlace) -> bool:
        """Whether code after the statement at `place` can change anything that was there by then."""
        start = (place.cell or 0, place.line)
        # The next cell or two usually settle it, which spares reading the whole notebook.
        cells = (source for source in self._cells if (source[0] or 0) > start[0])
        later = (one for cell, text in cells for one in _statements(cell, text, set()))
        if any(one.acts for one in islice(later, 1, _FEW_STATEMENTS)):
            return True
        earlier = self.entry[: 1 + sum((one.cell or 0, one.line) < start for one in self.entry)]
        known = {*dir(builtins), *(name for one in earlier for name in one.binds | one.uses)}
        return any(one.acts or one.binds & known for one in self.entry[len(earlier) :])

    def bindings_of(self, name: str) -> list[CodeStatement]:
        return [one for one in self._statements if short_name(name) in one.binds]

    @cached_property
    def entry(self) -> list[CodeStatement]:
        return [one for cell, text in self._cells for one in _statements(cell, text, self._modules)]

    @cached_property
    def _statements(self) -> list[CodeStatement]:
        texts = map(source_text, self._files.values())
        return [*self.entry, *(one for text in texts for one in _statements(None, text, self._modules))]

    @cached_property
    def _modules(self) -> set[str]:
        """The names under which the student's own modules may go. `_statements` adds aliases."""
        return {part for path in self._files for part in PurePosixPath(path).with_suffix("").parts}

    @cached_property
    def _sources(self) -> dict[str, list[CodeStatement]]:
        """For each name, the statements that give it its value."""
        nodes = (*DEFINITIONS, ast.Import, ast.ImportFrom)
        fixed = {name for one in self._statements if isinstance(one.node, nodes) for name in one.binds}
        fixed.update(vars(builtins))
        sources: dict[str, list[CodeStatement]] = defaultdict(list)
        for one in self._statements:
            for name in one.binds | (one.alters - fixed):
                sources[name].append(one)
        return sources

    def _used_before_check(self, question: str) -> set[str]:
        used: set[str] = set()
        stretch: set[str] = set()
        is_after_check = False
        for one in self.entry:
            if question in one.checks:
                used |= stretch
            if is_after_check and not one.checks:
                stretch = set()
            stretch |= one.uses
            is_after_check = bool(one.checks)
        return used or stretch


def _statements(cell: int | None, text: str, modules: set[str]) -> Iterator[CodeStatement]:
    if (body := parse_plain(text)) is not None:
        yield from (_describe(cell, node.lineno, node, modules) for node in body)
        return
    line = 1
    for chunk in _TOP_LEVEL_LINE.split(text):  # a magic, or a slip, spoils only its own chunk
        if (body := parse_plain(chunk)) is not None:
            yield from (_describe(cell, line + node.lineno - 1, node, modules) for node in body)
        else:
            words = frozenset(re.findall(r"\w+", chunk))
            bound = _BINDING.match(chunk[:200])
            binds = frozenset(re.findall(r"\w+", bound[1] or bound[2]) if bound else ())
            yield CodeStatement(cell, line, binds, words, frozenset() if bound else words)
        line += chunk.count("\n")


def _describe(cell: int | None, line: int, node: ast.stmt, modules: set[str]) -> CodeStatement:
    parts = parts_in_scope(node)
    alters: set[str] = set()
    checks: set[str] = set()
    acts = not isinstance(node, (*DEFINITIONS, ast.Assign, ast.AnnAssign, ast.Expr, ast.Import))
    uses = _uses(node, modules)
    for part in parts:
        match part:
            case ast.alias(name=name, asname=alias):
                uses |= {name} if alias else set()
                if alias and short_name(name) in modules:
                    modules.add(alias)
            case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
                alters.add(root_name(part))
                acts = True
            case ast.Call(func=ast.Name(id="check"), args=args):
                checks |= {str(arg.value) for arg in args if isinstance(arg, ast.Constant)}
            case ast.Call(func=ast.Name(id=name)) if name in _ONLY_LOOK:
                pass
            case ast.Call(func=function, args=args):
                # `model.fit(X)` may change `model`, and `train(model, X)` its arguments.
                changed = [function.value] if isinstance(function, ast.Attribute) else args
                alters.update(map(root_name, changed))
                acts = True
    found = frozenset(bound_by(parts, or_deleted=True)), frozenset(uses), frozenset(alters - {""})
    return CodeStatement(cell, line, *found, acts, frozenset(checks), node)


def _uses(node: ast.AST, modules: Collection[str]) -> set[str]:
    """The global names that code reads. A function's local `mse` is not the answer of that name."""
    uses: set[str] = set()
    waiting: list[tuple[ast.AST, frozenset[str]]] = [(node, frozenset())]
    while waiting:
        part, local = waiting.pop()
        children: Iterable[ast.AST] = ast.iter_child_nodes(part)
        if isinstance(part, _SCOPES):
            # Defaults are read outside, as in `def cross_validate(loss=loss)`.
            waiting += [(one, local) for one in (*part.args.defaults, *part.args.kw_defaults) if one]
            local |= _locals(part)
        elif isinstance(part, _COMPREHENSIONS):
            waiting.append((part.generators[0].iter, local))
            local = local.union(*(bound_names(loop.target) for loop in part.generators))
        elif isinstance(part, ast.Name) and part.id not in local and isinstance(part.ctx, ast.Load):
            uses.add(part.id)
        elif isinstance(part, ast.Attribute) and _last_name(part.value) in modules:
            uses.add(part.attr)
        waiting += [(child, local) for child in children]
    return uses


def _locals(function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> set[str]:
    parts = [part for child in ast.iter_child_nodes(function) for part in parts_in_scope(child)]
    shared = {name for one in parts if isinstance(one, ast.Global) for name in one.names}
    return (bound_by(parts) | {one.arg for one in parts if isinstance(one, ast.arg)}) - shared


def _last_name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""
