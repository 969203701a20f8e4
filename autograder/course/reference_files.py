"""The reference as a student would hand it in, whole or with one answer replaced by a variant's."""

import ast
import json
from collections.abc import Iterator, Mapping

from autograder.course.outline import Outline
from autograder.course.reference_code import MAIN, NOTEBOOK, SCRIPT, Part, ReferenceCode, TopStatement
from autograder.course.syntax import Import, changed_names, parse_source, read_names
from autograder.course.variants import Variant


def reference_files(
    code: ReferenceCode, outline: Outline, changed: Mapping[Part, str] = {}, last: Part | None = None
) -> tuple[dict[str, bytes], str]:
    """The files and the main one's name. `changed` has new source for parts, and `last` ends the notebook."""
    files, cells = {}, []
    for part in code.parts:
        source = changed.get(part, part.graded_source)
        if part.cell is None:
            files[part.path.relative_to(code.folder).as_posix()] = source.encode()
            continue
        cells.append({"cell_type": part.cell.kind, "source": source, "metadata": {}, "outputs": []})
        if part is last:
            break
    if code.notebook:
        notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}
        return {**files, NOTEBOOK: json.dumps(notebook).encode()}, NOTEBOOK
    files.setdefault(SCRIPT, "".join(f"import {module}\n" for module in outline.modules).encode())
    return files, SCRIPT


def variant_files(code: ReferenceCode, outline: Outline, variant: Variant) -> tuple[dict[str, bytes], str]:
    """In a script, the other answers keep using the reference's own, so that only one question changes."""
    modules = {name: code.split(name)[0] for name in variant.names}
    if code.notebook and not any(modules.values()):
        checks = code.checks.get(variant.question)
        return reference_files(
            code, outline, _put_in_notebook(code, variant), checks[-1].part if checks else None
        )
    changed: dict[Part, str] = {}
    in_main = []
    for name, module in modules.items():
        line = f"\nfrom variant import {name.rpartition('.')[2]}\n"
        if module == MAIN:
            in_main.append(line)
        else:
            [part] = code.parts_of(module)
            changed[part] = changed.get(part, part.graded_source) + line
    checks = code.checks.get(variant.question)
    files, entry = reference_files(code, outline, changed, checks[-1].part if checks else None)
    files["variant.py"] = variant.source
    if not in_main:
        return files, entry
    return {**files, "answers.py": "".join(["from solution import *", *in_main]).encode()}, "answers.py"


def _put_in_notebook(code: ReferenceCode, variant: Variant) -> dict[Part, str]:
    """Each name is set where the solution sets it, so that the given code below works on the variant's."""
    has_check = variant.question in code.checks
    stretch = code.stretch(variant.question) if has_check else code.statements_of(MAIN)
    marked = [statement for statement in stretch if statement.is_marked]
    body = [node for node in parse_source(variant.path).body if not _imports_solution(node)]
    all_set = {name for node in body for name in changed_names(node)}
    dropped: set[TopStatement] = set()
    added: dict[TopStatement, list[ast.stmt]] = {}
    place = stretch[0]
    for names, nodes in _groups(body, variant.names):
        own = [statement for statement in marked if statement.changes & names or not variant.names]
        own = own or [statement for statement in stretch if statement.binds & names] or marked or stretch[-1:]
        # `rmse = rmse**2` builds on the solution, unless an earlier question set the name too.
        builds_on = any(
            code.definition(name, own[0].position - 1) is None for name in _read_first(nodes, names)
        )
        replaced = [] if builds_on else [each for each in own if not names or each.binds <= all_set]
        dropped.update(replaced)
        between = [each for each in stretch if own[0].position < each.position < own[-1].position]
        is_needed_sooner = own[0] in replaced and any(
            each.reads & names for each in between if each not in own
        )
        place = max(place, own[0] if is_needed_sooner else own[-1], key=lambda each: each.position)
        added.setdefault(place, []).extend(nodes)
    cells: dict[Part, list[ast.stmt]] = {statement.part: [] for statement in [*dropped, *added]}
    for statement in code.statements:
        if statement.part in cells:
            cells[statement.part] += [statement.node] * (statement not in dropped) + added.get(statement, [])
    return {part: "\n".join(map(ast.unparse, nodes)) for part, nodes in cells.items()}


def _groups(body: list[ast.stmt], names: tuple[str, ...]) -> Iterator[tuple[set[str], list[ast.stmt]]]:
    """Cuts a variant after the last statement that sets each name."""
    last = {name: n for n, node in enumerate(body) for name in changed_names(node) if name in names}
    ends = sorted(set(last.values()))
    start = 0
    for end in ends[:-1]:
        yield {name for name in last if last[name] == end}, body[start : end + 1]
        start = end + 1
    yield {name for name in last if last[name] >= start}, body[start:]


def _read_first(nodes: list[ast.stmt], names: set[str]) -> set[str]:
    """Those of `names` that the statements read before they bind them."""
    read, unbound = set(), set(names)
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            unbound.discard(node.name)  # it may well call itself
        elif not isinstance(node, Import):
            read |= read_names(node) & unbound
            unbound -= changed_names(node)
    return read


def _imports_solution(node: ast.stmt) -> bool:
    """Such a line pleases an editor. In the notebook, its names are there already."""
    return isinstance(node, ast.ImportFrom) and node.module == "solution"
