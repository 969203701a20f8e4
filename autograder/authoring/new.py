"""Starts an assignment from a small one that already verifies."""

import re
import sys
from importlib import metadata
from pathlib import Path

from autograder.errors import HostError, InputError
from autograder.files import write_tree

TEMPLATE = Path(__file__).parent / "template"

_OUR_NAMES = {"autograder", "conftest", "data", "given", "solution", "test_public"}


def create_assignment(course: Path, name: str, *, notebook: bool = False) -> list[str]:
    """Returns the paths of the new files, below `course`."""
    require_free_name(course, name)
    title = re.sub("[_-]+", " ", name).capitalize()
    files = {}
    template = TEMPLATE / ("notebook" if notebook else "script")
    for path in sorted(template.rglob("*.in")):
        side, *rest = path.relative_to(template).with_suffix("").parts
        content = (
            path.read_bytes().replace(b"{{ title }}", title.encode()).replace(b"{{ name }}", name.encode())
        )
        files["/".join([side, name, *rest])] = content
    try:
        write_tree(course, files)
    except OSError as error:
        raise HostError(f"Cannot write {error.filename}: {error.strerror}.") from None
    return list(files)


def require_free_name(course: Path, name: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,99}", name, re.ASCII):
        raise InputError(f"{name!r} cannot name a file on every system. Use letters, digits, _ and -.")
    if name in _OUR_NAMES | sys.stdlib_module_names | metadata.packages_distributions().keys():
        raise InputError(f"A starter called {name}.py would hide the module `{name}`. Try {name}_homework.")
    if not TEMPLATE.is_dir():
        raise HostError("This is the students' copy of ml-autograder. Reinstall it from its repository.")
    for side in ("assignments", "reference"):
        if (course / side / name).exists():
            raise InputError(f"{Path(side, name)} exists already. Choose another name.")
