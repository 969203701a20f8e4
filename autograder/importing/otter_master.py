"""Reads an otter master notebook: its questions, test cases, points and settings."""

import ast
import re
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import yaml

from autograder.errors import InputError
from autograder.importing.edits import body_text, replace_nodes
from autograder.importing.original import (
    CheckingCode,
    MasterCell,
    Original,
    OriginalQuestion,
    OriginalTest,
    SavedOutput,
    as_points,
)
from autograder.importing.otter_blocks import Boundary, is_ignored, with_boundaries
from autograder.submission.names import bound_names
from autograder.submission.notebook import Cell, field

_TEST_SETTINGS = re.compile(
    r"""\A\s*(?:\w\s*=\s*)?["']+\s*#\s*BEGIN\s*TEST\s*CONFIG.*?\n(.*?)"""
    r"""^["']+;?\s*#\s*END\s*TEST\s*CONFIG[^\n]*""",
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)
_TEST_HEADING = re.compile(r"\A\s*#+\s*(hidden|(hidden\s*)?tests?)\s*#*[ \t]*\n", re.IGNORECASE)
_UNCONVERTED_SETTINGS = ("plugins", "score_threshold", "points_possible", "grade_from_log")


def read_otter(path: Path, cells: list[Cell]) -> Original:
    reader = _Reader(path)
    for item in with_boundaries(cells):
        try:
            reader.read(item)
        except (ValueError, OSError, yaml.YAMLError) as error:
            raise InputError(f"{path}, cell {item.number}: {error}") from None
    if reader.open_blocks:
        last = reader.open_blocks[-1]
        raise InputError(f"{path}, cell {last.number}: `# {last.name.upper()}` is never ended.")
    reader.apply_settings()
    return reader.original


class _Reader:
    def __init__(self, path: Path) -> None:
        self.original = Original("otter")
        self.open_blocks: list[Boundary] = []
        self._path = path
        self._settings: dict[str, Any] = {}
        self._question: dict[str, Any] = {}
        self._cases: list[tuple[OriginalTest, Fraction | None]] = []

    def read(self, item: Cell | Boundary) -> None:
        block = self.open_blocks[-1].name.removeprefix("begin ") if self.open_blocks else ""
        if isinstance(item, Boundary):
            self._cross(item, block)
        elif is_ignored(item):
            mark = "# IGNORE" if item.kind == "code" else "<!-- IGNORE -->"
            rest = item.source.partition("\n")[2]
            self.original.items.append(MasterCell(item.number, item.kind, f"{mark}\n{rest}"))
        elif block == "tests" and item.kind == "code":
            self._cases += [self._case(item)] if item.source.strip() else []
        elif block == "tests":
            self.original.note(item.number, "Text among the tests is left out.")
        else:
            is_answer = block == "solution" and "otter_include" not in item.tags
            cell = MasterCell(item.number, item.kind, item.source, item.attachments, is_answer)
            self.original.items.append(cell)

    def apply_settings(self) -> None:
        original, settings = self.original, self._settings
        generate, seeds = field(settings, dict, "generate"), field(settings, dict, "seed")
        original.files = list(map(str, field(settings, list, "files")))
        original.student_files = list(map(str, field(settings, list, "student_files")))
        original.staff_files = list(map(str, field(settings, list, "autograder_files")))
        original.staff_files += map(str, field(generate, list, "files"))
        if seeds.get("variable"):
            name, value = re.escape(str(seeds["variable"])), seeds.get("autograder_value")
            for cell in original.cells:
                cell.source = re.sub(rf"(?m)^([ \t]*{name} *= *)\d+", rf"\g<1>{value}", cell.source)
            original.note(0, f"Students now get the seed of grading: {seeds['variable']} = {value}.")
        elif not generate.get("seed_variable"):
            found = (each for each in (generate.get("seed"), settings.get("seed")) if type(each) is int)
            original.seed = next(found, None)
        for key in _UNCONVERTED_SETTINGS:
            if settings.get(key) or generate.get(key):
                original.note(0, f"The setting `{key}` has no counterpart, and is left out.")

    def _cross(self, boundary: Boundary, block: str) -> None:
        edge, name = boundary.name.split()
        if edge == "assignment":
            settings = _mapping(boundary.settings)
            if file := settings.get("config_file"):
                self._settings |= _mapping((self._path.parent / file).read_text(encoding="utf-8-sig"))
            self._settings |= settings
        elif edge == "begin":
            if block != ("" if name == "question" else "question"):
                where = f"inside a {block} block" if block else "outside a question"
                raise ValueError(f"`# {boundary.name.upper()}` stands {where}.")
            self.open_blocks.append(boundary)
            if name == "question":
                self._question, self._cases = _mapping(boundary.settings), []
                if not str(self._question.get("name") or "").strip():
                    raise ValueError("this question has no `name`.")
        elif name != block:
            raise ValueError(f"`# END {name.upper()}` does not match the last `# BEGIN`.")
        else:
            begin = self.open_blocks.pop()
            if name == "question":
                self._end_question(begin.number)

    def _case(self, cell: Cell) -> tuple[OriginalTest, Fraction | None]:
        source = cell.source
        is_hidden = bool(re.match(r"\s*#.*\bhidden\b", source, re.IGNORECASE))
        source = _TEST_HEADING.sub("", source)
        found = _TEST_SETTINGS.match(source)
        settings = _mapping(found[1]) if found else {}
        source = source[found.end() :] if found else source
        if field(self._settings, dict, "tests").get("ok_format", True):
            code = CheckingCode(cell.number, source, _saved_output(cell))
        else:
            code = CheckingCode(cell.number, _unwrap_function(source))
        hint = str(settings.get("failure_message") or "")
        points = None if settings.get("points") is None else as_points(settings["points"])
        return OriginalTest([code], Fraction(0), bool(settings.get("hidden", is_hidden)), hint), points

    def _end_question(self, number: int) -> None:
        settings, tests = self._question, [test for test, _ in self._cases]
        question = OriginalQuestion(" ".join(str(settings["name"]).split()), number, tests)
        total = settings.get("points")
        if tests:
            for test, points in zip(tests, _share(total, [each for _, each in self._cases]), strict=True):
                test.points = points
            if settings.get("all_or_nothing") and len(tests) > 1:
                question.tests = _all_or_nothing(tests)
        if settings.get("manual"):
            question.manual_points = Fraction(0) if tests or not total else as_points(total)
        self.original.add_question(question)


def _mapping(text: str) -> dict[str, Any]:
    settings = yaml.safe_load(text) or {}
    if not isinstance(settings, dict):
        raise ValueError("the settings must be lines of `key: value`.")
    return settings


def _share(total: Any, own: list[Fraction | None]) -> list[Fraction]:
    """Each case's points, from the question's `points` and those that cases name for themselves."""
    if isinstance(total, dict):
        total = as_points(total.get("each", 1)) * len(own) * 1.0
    if isinstance(total, list):
        if len(total) != len(own):
            raise ValueError(f"`points` lists {len(total)} values for {len(own)} tests.")
        total, own = None, [None if each is None else as_points(each) for each in total]
    named = sum(filter(None, own), Fraction(0))
    rest = Fraction(0 if named else 1) if total is None else as_points(total) - named
    if rest < -1e-3:
        raise ValueError("the tests have more points than their question.")
    return [max(rest, Fraction(0)) / own.count(None) if each is None else each for each in own]


def _all_or_nothing(tests: list[OriginalTest]) -> list[OriginalTest]:
    """One test of every case holds the points. If it is hidden, the public cases show for no points."""
    public = [test for test in tests if not test.hidden]
    whole = OriginalTest(
        [replace(code) for test in tests for code in test.code],
        sum((test.points for test in tests), Fraction(0)),
        len(public) < len(tests),
        " ".join(dict.fromkeys(test.hint for test in tests if test.hint)),
    )
    previews = [replace(test, points=Fraction(0), is_preview=True) for test in public if whole.hidden]
    return [*previews, whole]


def _saved_output(cell: Cell) -> SavedOutput:
    outputs = [each for each in cell.outputs if isinstance(each, dict)]
    printed = ["".join(each.get("text", "")) for each in outputs if each.get("name") == "stdout"]
    results = [
        "".join(field(each, dict, "data").get("text/plain", ""))
        for each in outputs
        if each.get("output_type") == "execute_result"
    ]
    return SavedOutput("".join(printed), results[-1] if results else None)


def _unwrap_function(source: str) -> str:
    """An exception-based case is a function whose parameters name the notebook's variables."""
    with suppress(SyntaxError):
        match ast.parse(source).body:
            case [ast.FunctionDef() as function, *_]:
                lookups = [
                    (node, node.slice.value)
                    for node in ast.walk(function)
                    if isinstance(node, ast.Subscript) and ast.unparse(node.value) == "env"
                    if isinstance(node.slice, ast.Constant) and isinstance(node.slice.value, str)
                    if node.slice.value not in set().union(*map(bound_names, function.body))
                ]
                if lookups:
                    return _unwrap_function(replace_nodes(source, lookups))
                if not any(isinstance(node, ast.Return) for node in ast.walk(function)):
                    return body_text(source, function)
                names = ["globals()" if each.arg == "env" else each.arg for each in function.args.args]
                definition = "\n".join(source.split("\n")[: function.end_lineno])
                return f"{definition}\n\n{function.name}({', '.join(names)})"
    return source
