"""Finds code of the reference's that a released file imports, and that students do not get."""

import ast
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from autograder.authoring.solution import Solution
from autograder.course.assignment import GIVEN, GIVEN_COPIES
from autograder.course.reference_code import MAIN, join_name, module_of
from autograder.course.syntax import Import, read_names
from autograder.submission.names import bound_names, imported_name
from autograder.submission.notebook import read_notebook
from autograder.submission.syntax import BadSyntax, parse_code
from autograder.text import source_text

_RUN = re.compile(r"get_ipython\(\)\.run_line_magic\('run', '(?:-\w+ )*(?:\./)?([\w/]+)(?:\.py)?[ ']")


def missing_code(solution: Solution, files: Mapping[str, bytes]) -> list[str]:
    """No grading shows these: the reference has all its files, and the starter is meant to fail."""
    code, given = solution.code, solution.assignment.folder / GIVEN
    trees = _released_code(files, f"{solution.assignment.name}.ipynb")
    bound = {module_of(Path(path)): bound_names(tree) for path, tree in trees.items() if path.endswith(".py")}
    own = {module or path.stem: path for module, path in code.files.items()}
    absent = {module for module in own if not any(f"{each}.".startswith(f"{module}.") for each in bound)}
    problems: dict[object, str] = {}
    for path, tree in trees.items():
        for dotted in sorted(_names_taken(tree, Path(path).parent.parts)):
            if dotted in absent:
                problems.setdefault(
                    dotted,
                    f"{own[dotted]} is not released, but students' {path} imports it. Move "
                    f"what they may read to {given}, or mark the import `# SOLUTION NO PROMPT`.",
                )
            module = code.split(dotted)[0]
            found = module != MAIN and module not in absent and code.definition(dotted)
            if found and not found.binds & bound.get(found.part.module, set()):
                problems.setdefault(
                    found,
                    f"{found.place}: `{dotted}` is not released, but students' {path} uses it. If they may "
                    f"read it, move it to {given}, or give it `# given` and no solution mark.",
                )
    return list(problems.values())


def _released_code(files: Mapping[str, bytes], notebook: str) -> dict[str, ast.Module]:
    sources = {
        path: [source_text(content)]
        for path, content in files.items()
        if path.endswith(".py") and not path.startswith((f"{GIVEN_COPIES}/", "data/"))
    }
    cells = read_notebook(notebook, files[notebook]).cells
    sources[notebook] = [cell.source for cell in cells if cell.kind == "code"]
    trees = {}
    for path, texts in sources.items():
        nodes = (node for text in texts for node in parse_code(text, is_cell=path == notebook))
        trees[path] = ast.Module([node for node in nodes if not isinstance(node, BadSyntax)], [])
    return trees


def _names_taken(tree: ast.Module, package: tuple[str, ...]) -> Iterator[str]:
    """The full names of what a file imports, reads from a module, or may take from a starred import."""
    unbound = read_names(tree) - bound_names(tree)
    attributes = {ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and (run := _RUN.match(ast.unparse(node))):
            yield run[1].replace("/", ".")
        if not isinstance(node, Import):
            continue
        source = ""
        if isinstance(node, ast.ImportFrom):
            above = package[: len(package) + 1 - node.level] if node.level else ()
            yield (source := ".".join([*above, *filter(None, [node.module])]))
        for alias in node.names:
            yield from (join_name(source, name) for name in (unbound if alias.name == "*" else [alias.name]))
            local = imported_name(alias)
            full = join_name(source, alias.name if alias.asname else local)
            yield from (
                full + each.removeprefix(local) for each in attributes if each.startswith(f"{local}.")
            )
