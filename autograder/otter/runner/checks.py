"""Runs a test file when the notebook asks for it, and stands in for `otter.Notebook`."""

import copy
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from autograder.otter import messages
from autograder.otter.messages import Check, Miss
from autograder.otter.runner.doctests import read_report
from autograder.otter.runner.library import otter, read_test_file
from autograder.runner.sources import Sources
from autograder.wire.messages import Message


class Checker:
    def __init__(
        self,
        stems: Sequence[str],
        sources: Sources,
        send: Callable[[Message], None],
        receive: Callable[[], Message],
    ) -> None:
        self._stems, self._sources, self._send, self._receive = stems, sources, send, receive
        self._could_improve: dict[str, bool] = {}  # of each test file that has been checked
        self._busy = False
        self.renamed = False
        OtterNotebook.checker = self
        vars(otter)["Notebook"] = OtterNotebook

    def check(self, stem: str, namespace: dict[str, Any], *, again: bool = False) -> Any:
        if stem not in self._stems:
            raise FileNotFoundError(f"Test {stem} does not exist")
        if self._busy:
            return None  # an answer that checks itself
        self._busy = True
        try:
            self._send(messages.CheckWanted(stem, again))
            self._could_improve[stem] = False
            order = self._receive()
            assert isinstance(order, Check)
            return self._run(stem, order, namespace)
        finally:
            self._busy = False

    def finish(self, namespace: dict[str, Any]) -> None:
        """Otter checks at the end whatever the notebook has not.

        In a renamed notebook that is everything, as its `Notebook` fails to open the old name. Ours does not
        fail, so a question gets both chances, and the file's name costs nobody a point.
        """
        for stem in self._stems:
            if stem not in self._could_improve:
                self.check(stem, namespace)
            elif self.renamed and self._could_improve[stem]:
                self.check(stem, namespace, again=True)

    def _run(self, stem: str, order: Check, namespace: dict[str, Any]) -> Any:
        file, results = None, []
        for position in order.positions:
            miss = None
            try:
                file = file or read_test_file(order.source, order.is_doctest)
                # One case at a time, so that each has a clock of its own.
                one = copy.copy(file)
                one.test_cases = [file.test_cases[position]]
                one.run(namespace)
                results += one.test_case_results
                if not results[-1].passed:
                    report = results[-1].message.partition("\n")[2].replace(f"{self._sources.folder}/", "")
                    miss = read_report(report) if order.is_doctest else Miss(report)
            except BaseException as error:
                miss = Miss(self._sources.summarise(error))
            self._could_improve[stem] |= miss is not None and order.is_whole
            self._send(messages.CaseRan(miss and Miss(*(text[:2000] for text in miss))))
        if file:
            file.test_case_results = results
        return file


class OtterNotebook:
    """As otter's own while it grades: `check` counts, and the rest does nothing."""

    checker: Checker

    def __init__(self, nb_path: str | None = None, *args: object, **options: object) -> None:
        if nb_path and not Path(nb_path).is_file():
            self.checker.renamed = True

    def check(self, question: str, global_env: dict[str, Any] | None = None) -> Any:
        return self.checker.check(question, sys._getframe(1).f_globals if global_env is None else global_env)

    def _idle(self, *args: object, **options: object) -> None:
        pass

    check_all = export = to_pdf = run_plugin = add_plugin_files = _idle


def rehearse() -> None:
    """Run a doctest before any fork, which then finds its imports and patterns ready."""
    test = {"name": "", "suites": [{"cases": [{"code": ">>> 1\n2\n>>> 1 / 0"}]}]}
    file = read_test_file(f"test = {test!r}", is_doctest=True)
    file.run({})
    read_report(file.test_case_results[0].message)
