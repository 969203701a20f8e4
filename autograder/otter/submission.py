"""Lays a submission out as otter does: which file runs, which of its cells, and beside which files."""

from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from autograder.otter.archive import Archive
from autograder.otter.messages import Plan, PlannedCell
from autograder.submission.choice import Code, read_code
from autograder.submission.code import is_notebook
from autograder.submission.notebook import Cell, field, read_notebook


def choose_code(
    files: Mapping[str, bytes], entry: str | None, archive: Archive, names: Collection[str]
) -> Code:
    """A notebook if there is one, else a script. `names` are those that the tests use."""
    own = [path for path in files if path not in archive.support and not path.startswith("tests/")]
    notebooks = [path for path in own if is_notebook(files[path]) or path.lower().endswith(".ipynb")]
    candidates = {path: files[path] for path in notebooks or own}
    return read_code(files if entry else candidates or files, entry, archive.name, names)


def make_plan(files: Mapping[str, bytes], code: Code, archive: Archive) -> tuple[Plan, list[str]]:
    """Also gives the flags for staff."""
    home = PurePosixPath(code.entry).parent
    laid_out = {path: data for path, data in files.items() if not path.startswith(f"{home / 'tests'}/")}
    for name, data in archive.support.items():
        # Otter replaces a student's copy of a file, but leaves their copy of a folder.
        if "/" not in name or str(home / name) not in laid_out:
            laid_out[str(home / name)] = data
    settings, flags = archive.settings, []
    cells = [PlannedCell(*cell) for cell in code.cells]
    if code.is_notebook:
        notebook = read_notebook(code.entry, files[code.entry])
        cells = _cells_to_run(notebook.cells)
        name = field(notebook.metadata, str, "otter", "assignment_name")
        if settings.assignment_name and name != settings.assignment_name:
            flags.append("The notebook's metadata does not name this assignment, so otter would refuse it.")
    plan = Plan(laid_out, code.entry, cells, tuple(archive.tests), settings.seed, settings.seed_variable)
    return plan, flags


def _cells_to_run(cells: list[Cell]) -> list[PlannedCell]:
    chosen = []
    for cell in cells:
        otter = field(cell.metadata, dict, "otter")
        if otter.get("ignore") or "otter_ignore" in cell.tags:
            chosen.append(PlannedCell(cell.number, ""))
        elif cell.kind == "code" or otter.get("tests"):
            checks = tuple(map(str, field(otter, list, "tests")))
            runs = cell.kind == "code" and "skip-execution" not in cell.tags
            chosen.append(PlannedCell(cell.number, cell.source if runs else "", checks))
    return chosen
