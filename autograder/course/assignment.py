"""An assignment's files, in a course or in the folder that students were given."""

import ast
import re
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple, replace

from autograder.course.blanks import STARTER
from autograder.course.config import Config, ManualQuestion, read_config
from autograder.course.outline import Outline, QuestionOutline
from autograder.course.questions import find_outline
from autograder.course.reference_code import NOTEBOOK, SCRIPT, ReferenceCode, code_paths
from autograder.course.starter_cells import manual_cells, master_cells
from autograder.course.syntax import leading_string, parse_source
from autograder.course.tested_names import code_of_tests, names_read
from autograder.course.variants import Variant, read_variants
from autograder.errors import AssignmentError
from autograder.submission.answer_cells import StarterCell

CONFIG = "assignment.toml"
PUBLIC_TESTS = "test_public.py"
HIDDEN_TESTS = "test_hidden.py"
TEST_FILES = (PUBLIC_TESTS, HIDDEN_TESTS, "conftest.py")
GIVEN = "given"
GIVEN_COPIES = ".given"  # in a release: the given modules again, for `check` to use if a student edits one
HIDDEN_DATA = "hidden_data"
PACKAGE_FILE = "__init__.py"

_NAMES_GIVEN_FOLDER = re.compile(
    rb"\bfrom given(\.\w+)* import\b|(^|\"|\\n)[ \t]*import given\b|[\"'](\./)?given/", re.MULTILINE
)


class Assignment(Struct, frozen=True, dict=True):
    name: str
    folder: Path
    reference_folder: Path | None  # None in a released folder
    config: Config

    def __reduce__(self) -> tuple[Any, ...]:
        return Assignment, astuple(self)  # without the parsed reference

    @property
    def solution(self) -> Path:
        """The reference's main file. Where the reference is only modules, it does not exist."""
        notebook = self._reference / NOTEBOOK
        return notebook if notebook.is_file() else self._reference / SCRIPT

    @cached_property
    def code(self) -> ReferenceCode:
        return ReferenceCode(self._reference)

    @cached_property
    def test_code(self) -> dict[str, list[ast.AST]]:
        return code_of_tests(self.folder / name for name in TEST_FILES)

    @cached_property
    def tested_names(self) -> dict[str, set[str]]:
        """By question: what its tests read through `student`."""
        return {question: names_read(nodes, "student") for question, nodes in self.test_code.items()}

    def outline(self, tested: Collection[str] = ()) -> Outline:
        """The questions that have tests. `tested` adds any whose id a test file computes.

        A question that the reference does not answer is left out.
        """
        if released := self.config.released:
            return released.outline or _outline_by_name(released.hidden_points, released.variables)
        if self.reference_folder is None:
            return _outline_by_name([*filter(None, self.tested_names), *tested], ())
        unseen = tuple(question for question in tested if question not in self.tested_names)
        if unseen not in self._outlines:
            self._outlines[unseen] = find_outline(self.code, self.tested_names, unseen)
        return self._outlines[unseen]

    @property
    def manual_questions(self) -> dict[str, ManualQuestion]:
        return self.config.manual_questions

    def starter_cells(self) -> tuple[StarterCell, ...]:
        """What the answers to manual questions are told apart from. Empty if there are no such questions."""
        if self.config.released:
            return self.config.released.cells
        manual = self.manual_questions
        if manual and self.reference_folder and self.code.notebook:
            cells = list(master_cells(self.code, self.outline(), manual, STARTER))
        else:
            cells = [cell for question, details in manual.items() for cell in manual_cells(question, details)]
        return tuple((cell.kind, cell.source) for cell in cells)

    def mistakes(self, questions: Collection[str]) -> list[Variant]:
        return read_variants(self._reference / "mistakes", self.outline(questions))

    def alternatives(self, questions: Collection[str]) -> list[Variant]:
        return read_variants(self._reference / "alternatives", self.outline(questions))

    def data_paths(self) -> dict[str, Path]:
        """What student code finds under `data/`, by path from its working folder."""
        return {path.relative_to(self.folder).as_posix(): path for path in files_below(self.folder / "data")}

    def data_files(self) -> dict[str, bytes]:
        return {name: path.read_bytes() for name, path in self.data_paths().items()}

    def given_paths(self) -> dict[str, Path]:
        """The files of `given/`, by path from the student's working folder."""
        if released := self.config.released:
            copies = (
                (name, root / name)
                for root in (self.folder, self.folder / GIVEN_COPIES)
                for name in released.given
            )
            return {name: path for name, path in copies if path.is_file()}
        root = self.import_paths[-1]
        paths = {path.relative_to(root).as_posix(): path for path in files_below(self.folder / GIVEN)}
        return {name: path for name, path in paths.items() if not self._yields_to_reference(name, path)}

    def given_files(self) -> dict[str, bytes]:
        return {name: path.read_bytes() for name, path in self.given_paths().items()}

    @cached_property
    def import_paths(self) -> list[Path]:
        """Where the tests' imports are found.

        Given files lie beside the starter, unless the course's code names the folder: `from given import x`.
        """
        given = self.folder / GIVEN
        if self.config.released:
            return [self.folder / GIVEN_COPIES, self.folder]
        if not given.is_dir():
            return [self.folder]
        paths = [*self.folder.glob("*.py"), *given.rglob("*.py")]
        paths += code_paths(self.reference_folder) if self.reference_folder else []
        is_named = any(_NAMES_GIVEN_FOLDER.search(path.read_bytes()) for path in paths)
        return [self.folder] if is_named else [self.folder, given]

    def _yields_to_reference(self, name: str, given: Path) -> bool:
        """A package may lie in both folders, with an `__init__.py` in each. The one with code counts."""
        if given.name != PACKAGE_FILE or self.reference_folder is None:
            return False
        other = self.reference_folder / name
        if not other.is_file() or _code_of(other) in ([], given_code := _code_of(given)):
            return False
        if given_code:
            raise AssignmentError(f"{given} and {other} hold different code. Put it all in one of them.")
        return True

    @cached_property
    def _outlines(self) -> dict[tuple[str, ...], Outline]:
        return {}

    @property
    def _reference(self) -> Path:
        if self.reference_folder is None:
            raise AssignmentError(
                f"{self.folder} has no reference solution. A course keeps an assignment in "
                f"assignments/{self.name} and its solution in reference/{self.name}/{SCRIPT} or {NOTEBOOK}."
            )
        return self.reference_folder


def load_assignment(folder: Path) -> Assignment:
    folder = folder.resolve()
    if not (folder / CONFIG).is_file():
        raise AssignmentError(
            f"{folder} is not an assignment: it has no {CONFIG}. Name a folder such as assignments/NAME."
        )
    config = read_config(folder / CONFIG)
    if config.released:
        return Assignment(config.released.name, folder, None, config)
    reference = folder.parent.parent / "reference" / folder.name
    is_all_manual = config.manual and not any((folder / name).is_file() for name in TEST_FILES)
    assignment = Assignment(folder.name, folder, reference, config)
    return (
        assignment if is_all_manual or code_paths(reference) else replace(assignment, reference_folder=None)
    )


def files_below(folder: Path) -> list[Path]:
    """Without what editors and Python leave behind, such as a checkpoint that holds an old solution."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not any(part.startswith(".") or part == "__pycache__" for part in path.relative_to(folder).parts)
    )


def _code_of(path: Path) -> list[str]:
    body = parse_source(path).body
    return [ast.dump(node) for node in body if node is not leading_string(body)]


def _outline_by_name(ids: Collection[str], variables: Collection[str]) -> Outline:
    """With no reference to read, each question is the name that answers it."""
    return Outline(
        tuple(QuestionOutline(name, (name,), (name,) * (name in variables)) for name in dict.fromkeys(ids))
    )
