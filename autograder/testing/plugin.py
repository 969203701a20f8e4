"""The pytest plugin. Under plain `pytest`, the `student` is the reference solution."""

from collections.abc import Generator
from contextlib import chdir, nullcontext
from functools import lru_cache
from pathlib import Path
from typing import Any

import pytest

_RUNNING = pytest.StashKey[tuple[Path, str]]()  # the folder and the question of the test that is running


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "question(name, points): the question that a test counts towards")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """A `conftest.py` may import a given helper, and is loaded before anything is collected."""
    for argument in early_config.known_args_namespace.file_or_dir or ["."]:
        path = Path(argument.partition("::")[0]).resolve()
        _use_modules_in(path if path.suffix != ".py" else path.parent)


def pytest_collectstart(collector: pytest.Collector) -> None:
    """Every assignment has a `test_public`, so forget one's modules before importing the next one's."""
    _use_modules_in(collector.path.parent if isinstance(collector, pytest.Module) else collector.path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    mark, folder = item.get_closest_marker("question"), item.path.parent
    item.config.stash[_RUNNING] = folder, mark.args[0] if mark and mark.args else ""
    with chdir(folder) if _is_assignment(folder) else nullcontext():
        return (yield)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    """Run the solution before the test does, as Hypothesis would count that time against its deadline."""
    if "reference" in getattr(item, "fixturenames", ()) and _is_assignment(item.path.parent):
        _load_reference(item.path.parent)


@pytest.fixture(scope="session")
def reference(request: pytest.FixtureRequest) -> Any:
    """The reference solution, for hidden tests to compare with."""
    return _RunningReference(request.config)


@pytest.fixture(scope="session")
def student(reference: Any) -> Any:
    """The submission: `student.f(x)` calls its function `f`, and `student.x` reads its variable `x`."""
    return reference


class _RunningReference:
    """The reference of the running test's assignment, as it stood when that test's question was checked."""

    def __init__(self, config: pytest.Config) -> None:
        self.__config = config

    def __getattr__(self, name: str) -> Any:
        from autograder.testing.reference import at_question

        if name.startswith(("__", "_RunningReference__")):
            raise AttributeError(name)
        folder, question = self.__config.stash[_RUNNING]
        return getattr(at_question(_load_reference(folder), question), name)


@lru_cache(maxsize=1)
def _load_reference(folder: Path) -> Any:
    from autograder.course import load_assignment
    from autograder.testing.reference import Reference

    assignment = load_assignment(folder)
    if assignment.reference_folder is None:
        pytest.exit(f"{assignment.folder} has no reference solution. To test yours, run `autograder check`.")
    return Reference(assignment)


def _use_modules_in(folder: Path) -> None:
    if _is_assignment(folder):
        from autograder.course import load_assignment
        from autograder.errors import AssignmentError
        from autograder.testing.reference_folder import use_modules_of

        try:
            use_modules_of(load_assignment(folder))
        except AssignmentError as error:
            raise pytest.UsageError(str(error)) from None


def _is_assignment(folder: Path) -> bool:
    return (folder / "assignment.toml").is_file()
