"""The pytest plugin. Under plain `pytest`, the `student` is the reference solution."""

import sys
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any

import pytest

_imported_from: list[Path] = []


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "question(name, points): the question that a test counts towards")


def pytest_collectstart(collector: pytest.Collector) -> None:
    """Every assignment has a `test_public`, so forget one's modules before importing the next one's."""
    folder = collector.path.parent
    if not isinstance(collector, pytest.Module) or not (folder / "assignment.toml").is_file():
        return
    if _imported_from and _imported_from[-1] != folder:
        for path in _imported_from[-1].glob("*.py"):
            if path.stem != "conftest" and getattr(sys.modules.get(path.stem), "__file__", "") == str(path):
                del sys.modules[path.stem]
    _imported_from[:] = [folder]
    sys.path.insert(0, str(folder))


@pytest.fixture(scope="module")
def reference(request: pytest.FixtureRequest) -> Iterator[Any]:
    """The reference solution, for hidden tests to compare with."""
    from autograder.course import load_assignment
    from autograder.testing.reference import Reference

    assignment = load_assignment(request.path.parent)
    if assignment.reference_folder is None:
        pytest.exit(f"{assignment.folder} has no reference solution. To test yours, run `autograder check`.")
    with chdir(assignment.folder):
        yield Reference(assignment.solution)


@pytest.fixture(scope="module")
def student(reference: Any) -> Any:
    """The submission: `student.f(x)` calls its function `f`, and `student.x` reads its variable `x`."""
    return reference
