"""The converted assignment, and the files that it makes in a course."""

import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import tomli_w

from autograder.authoring.release.notebook import notebook_bytes
from autograder.course.assignment import CONFIG, HIDDEN_TESTS, PUBLIC_TESTS
from autograder.course.reference_code import NOTEBOOK
from autograder.course.starter_cells import ReleasedCell
from autograder.files import write_tree
from autograder.importing.master import master_cells
from autograder.importing.original import MasterCell, Original, OriginalQuestion
from autograder.importing.pytest_files import ConvertedTest, render_tests
from autograder.importing.support_files import SupportFiles
from autograder.submission.imports import imported_packages

# Neither tool asked that tests be strong, so `verify` only reports on these.
_WAIVED = ("non_answers", "lookup_table", "quiz_options", "other_types", "mutants")


@dataclass
class Imported:
    name: str
    original: Original
    files: SupportFiles
    tests: list[ConvertedTest]
    accepted_repeats: Sequence[str] = ()  # the keys of solutions that the original's own text showed

    def tests_of(self, question: OriginalQuestion) -> list[ConvertedTest]:
        return [test for test in self.tests if test.question is question]

    def by_hand(self, question: OriginalQuestion) -> tuple[str, Fraction] | None:
        """The id and points under [manual]. A test that needs a person is among them, so no point is lost."""
        tests = self.tests_of(question)
        points = sum((test.original.points for test in tests if test.problem), question.manual_points or 0)
        if question.manual_points is None and not points:
            return None
        is_tested = any(not test.problem for test in tests)
        return f"{question.id}_by_hand" if is_tested else question.id, Fraction(points)

    def cells(self) -> list[MasterCell]:
        checks = {question: list(self._ids(question)) for question in self.original.questions}
        has_files = bool(self.files.assignment)
        return list(master_cells(self.original, self.name, checks, has_files=has_files))

    def write(self, course: Path, *, all_public: bool = False) -> Path:
        """Gives the assignment's folder."""
        folder, reference = course / "assignments" / self.name, course / "reference" / self.name
        texts = {CONFIG: tomli_w.dumps(self._settings())}
        for file, hidden in ((PUBLIC_TESTS, False), (HIDDEN_TESTS, True)):
            tests = [
                t for t in self.tests if not t.problem and (t.original.hidden and not all_public) == hidden
            ]
            texts |= {file: render_tests(tests)} if tests else {}
        write_tree(folder, {name: text.encode() for name, text in texts.items()})
        cells = (ReleasedCell(cell.kind, cell.source, (), cell.attachments) for cell in self.cells())
        write_tree(reference, {**self.files.reference, NOTEBOOK: notebook_bytes(cells)})
        for name, path in self.files.assignment.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)
        return folder

    def _ids(self, question: OriginalQuestion) -> Iterator[str]:
        if any(not test.problem for test in self.tests_of(question)):
            yield question.id
        if by_hand := self.by_hand(question):
            yield by_hand[0]

    def _settings(self) -> dict[str, Any]:
        prose = "\n".join(cell.source for cell in self.original.cells[:5] if cell.kind == "markdown")
        heading = re.search(r"(?m)^# +([^<\n]+)", prose)
        settings: dict[str, Any] = {
            "title": heading[1].strip(" *#") if heading else self.name,
            "packages": {"allowed": self._packages()},
        }
        manual = filter(None, map(self.by_hand, self.original.questions))
        if points := {id: int(each) if each.denominator == 1 else float(each) for id, each in manual}:
            settings["manual"] = points
        if self.accepted_repeats:
            shown = f"Students saw this in {self.original.tool} too."
            settings["accepted_repeats"] = dict.fromkeys(self.accepted_repeats, shown)
        reason = f"The tests are as they were in {self.original.tool}."
        return settings | {"waive": dict.fromkeys(_WAIVED, reason)}

    def _packages(self) -> list[str]:
        sources = [cell.source for cell in self.original.cells if cell.kind == "code"]
        sources = [each for each in sources if not each.startswith("# IGNORE")]
        names = imported_packages("\n".join([*sources, *self.files.modules.values()]))
        own = {module.partition(".")[0] for module in self.files.modules}
        names -= {*own, *sys.stdlib_module_names, "autograder", "google", "otter"}
        return sorted(name for name in names if find_spec(name))
