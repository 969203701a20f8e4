"""An assignment's files, in a course or in the folder that students were given."""

from collections.abc import Collection
from pathlib import Path

from msgspec import Struct

from autograder.course.config import Config, read_config
from autograder.course.variants import Variant, read_variants
from autograder.errors import AssignmentError

CONFIG = "assignment.toml"
PUBLIC_TESTS = "test_public.py"
HIDDEN_TESTS = "test_hidden.py"


class Assignment(Struct, frozen=True):
    name: str
    folder: Path
    reference_folder: Path | None  # None in a released folder
    config: Config

    @property
    def solution(self) -> Path:
        return self._reference / "solution.py"

    def mistakes(self, questions: Collection[str]) -> list[Variant]:
        return read_variants(self._reference / "mistakes", questions)

    def alternatives(self, questions: Collection[str]) -> list[Variant]:
        return read_variants(self._reference / "alternatives", questions)

    def data_files(self) -> dict[str, bytes]:
        """What student code finds under `data/`, by path from its working folder."""
        paths = sorted(path for path in (self.folder / "data").rglob("*") if path.is_file())
        return {path.relative_to(self.folder).as_posix(): path.read_bytes() for path in paths}

    @property
    def _reference(self) -> Path:
        if self.reference_folder is None:
            raise AssignmentError(
                f"{self.folder} has no reference solution. A course keeps an assignment in "
                f"assignments/{self.name} and its solution in reference/{self.name}/solution.py."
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
    return Assignment(
        folder.name, folder, reference if (reference / "solution.py").is_file() else None, config
    )
