"""The fixtures that the judge provides, and the lifetime of those that last longer than one test."""

from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

import pytest


class Fixtures:
    """A pytest plugin. `student` and `reference` are what the fixtures of those names give."""

    def __init__(self) -> None:
        self.student: Any = None
        self.reference: Any = None
        # Entered, with the fixture's name, while a class, module or session fixture is built.
        self.while_sharing: Callable[[str], AbstractContextManager[object]] = nullcontext
        self._built: dict[pytest.FixtureDef[Any], Any] = {}  # each with its latest request

    def finish_all(self) -> None:
        """pytest skips some teardowns after one that ends in a verdict, and would reuse those fixtures."""
        while self._built:
            fixturedef, request = self._built.popitem()
            with suppress(BaseException):
                fixturedef.finish(request)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[Any], request: Any
    ) -> Generator[None, Any, Any]:
        self._built[fixturedef] = request
        is_shared = fixturedef.scope != "function" and fixturedef.argname not in ("student", "reference")
        try:
            with self.while_sharing(fixturedef.argname) if is_shared else nullcontext():
                return (yield)
        except BaseException as error:
            # pytest remembers only an `Exception`, and after any other cannot set the fixture up again.
            fixturedef.cached_result = None, fixturedef.cache_key(request), (error, error.__traceback__)
            raise

    def definitions(self) -> ModuleType:
        """A second plugin, since pytest looks for fixtures in a module."""

        @pytest.fixture(scope="session")
        def student() -> Any:
            return self.student

        @pytest.fixture(scope="session")
        def reference() -> Any:
            return _CurrentReference(lambda: self.reference)

        @pytest.fixture
        def tmp_path() -> Iterator[Path]:
            """pytest's own needs the test reports that are not made here."""
            with TemporaryDirectory() as folder:
                yield Path(folder)

        plugin = ModuleType("autograder_fixtures")
        vars(plugin).update(student=student, reference=reference, tmp_path=tmp_path)
        return plugin


class _CurrentReference:
    """The reference's variables differ from question to question, while the fixture stays the same."""

    def __init__(self, current: Callable[[], Any]) -> None:
        self.__current = current

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__current(), name)
