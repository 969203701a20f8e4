"""Undoes a student's changes to code that the staff gave, so that tests rely on the staff's own."""

import ast
from collections.abc import Iterator, Mapping, Sequence

from autograder.course.outline import GivenFunction
from autograder.judge.code_map import CodeMap
from autograder.submission.code import Source
from autograder.submission.imports import module_file
from autograder.text import source_text


def changed_files(given: Mapping[str, bytes], files: Mapping[str, bytes]) -> Iterator[str]:
    """The paths of given files that were handed in with other contents, line endings aside."""
    for path, content in given.items():
        if path in files and files[path].splitlines() != content.splitlines():
            yield path


def is_changed(function: GivenFunction, code: CodeMap) -> bool:
    staffs = ast.dump(ast.parse(function.source).body[0])
    bindings = [one for one in code.bindings_of(function.name) if not isinstance(one.node, ast.ImportFrom)]
    try:
        return not bindings or any(one.node is None or ast.dump(one.node) != staffs for one in bindings)
    except RecursionError:
        return True


def restore(
    functions: Sequence[GivenFunction],
    cells: Sequence[Source],
    files: dict[str, bytes],
    entry: str,
    code: CodeMap,
) -> list[Source]:
    """Define each function again, below the student's version so that their lines keep their numbers.

    Changes the modules in `files`, and returns the entry's cells.
    """
    cells = list(cells)
    for function in functions:
        addition = f"\n\n{function.source}\n"
        if module := function.name.rpartition(".")[0]:
            if path := module_file(files, module):
                files[path] = (source_text(files[path]) + addition).encode()
            if path != entry:
                continue
        homes = {one.cell for one in code.bindings_of(function.name)} & {cell for cell, _ in cells}
        homes = homes or {cell for cell, _ in cells[-1:]}
        cells = [(cell, text + addition if cell in homes else text) for cell, text in cells]
    return cells
