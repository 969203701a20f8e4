"""What the reference finds around it when it runs: its files, and the modules that it can import."""

import re
import shutil
import sys
from collections import Counter
from contextlib import chdir
from importlib import invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path
from typing import NamedTuple

from autograder.course import Assignment
from autograder.course.assignment import CONFIG, GIVEN, PACKAGE_FILE
from autograder.sandbox.data import DataLinks, SharedData

_LARGEST_COPY = 32 * 2**20
_MAY_WRITE = re.compile(
    rb"save|dump|write|export|connect|download|m(em)?map|sink_|subprocess|system\(|\bFile\(|Store\("
    rb"|\.to_(?!numpy|list|dict|frame|datetime|numeric)",
    re.IGNORECASE,
)


def fill_folder(folder: Path, assignment: Assignment) -> None:
    """Put the data and the given files in a scratch folder, where saving over one cannot change the course's.

    Large data is linked if no code seems to write. A link turns into a copy when Python opens it for writing,
    which a library written in C does unseen.
    """
    data, given = assignment.data_paths(), assignment.given_paths()
    is_large = sum(path.stat().st_size for path in data.values()) > _LARGEST_COPY
    if is_large and sys.platform != "win32" and not _may_write(assignment):
        with chdir(folder):
            DataLinks(SharedData(assignment.folder / "data", "data"), symbolic=True)
        data = {}
    for name, path in (data | given).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)


def _may_write(assignment: Assignment) -> bool:
    sources = [part.source.encode() for part in assignment.code.parts if part.is_code]
    sources += [path.read_bytes() for path in assignment.given_paths().values() if path.suffix == ".py"]
    return any(map(_MAY_WRITE.search, sources))


def use_modules_of(assignment: Assignment) -> None:
    """Lets `import layers` find this assignment's, though another in the same pytest run has one too."""
    folders = [*assignment.import_paths, *filter(None, [assignment.reference_folder])]
    rest = [each for each in sys.path if Path(each) not in folders]
    others = [Path(each) for each in rest if each and _is_an_assignments(Path(each))]
    # By name too, as a virtual environment may lie inside such a folder.
    names = {path.stem for folder in others for path in folder.glob("*.py")} - {"conftest"}
    names |= {path.parent.name for folder in others for path in folder.glob("*/*.py")}
    for name, module in list(sys.modules.items()) if names else ():
        if name.partition(".")[0] in names:
            place = vars(module).get("__file__", "")  # None for a package without `__init__.py`
            if place is None or any(map(Path(place).is_relative_to, others)):
                del sys.modules[name]
    sys.path[:] = [*map(str, folders), *(each for each in rest if Path(each) not in others)]
    sys.meta_path[:] = [each for each in sys.meta_path if not isinstance(each, _SplitPackages)]
    counts = Counter(path.name for folder in folders for path in folder.glob("*") if path.is_dir())
    finder = _SplitPackages(folders, {name for name in counts if counts[name] > 1}, assignment.given_paths())
    sys.meta_path.insert(sys.meta_path.index(PathFinder), finder)
    invalidate_caches()


class _SplitPackages(NamedTuple):
    """Finds a package that has its given modules in one folder and its answers in another.

    Python itself looks no further than the first folder that has an `__init__.py`.
    """

    folders: list[Path]
    names: set[str]  # of the subfolders that two of those have, so that no other import touches the disk
    given: dict[str, Path]

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] not in self.names:
            return None
        package = name.replace(".", "/")
        parts = [folder / package for folder in self.folders if (folder / package).is_dir()]
        files = [part / PACKAGE_FILE for part in parts if (part / PACKAGE_FILE).is_file()]
        if len(parts) < 2 or not files:
            return None
        file = self.given.get(f"{package}/{PACKAGE_FILE}", files[-1])
        return spec_from_file_location(name, file, submodule_search_locations=list(map(str, parts)))


def _is_an_assignments(folder: Path) -> bool:
    """Whether it is an assignment's folder, its `given/` or its reference."""
    if folder.parent.name == "reference":
        folder = folder.parent.with_name("assignments") / folder.name
    return ((folder.parent if folder.name == GIVEN else folder) / CONFIG).is_file()
