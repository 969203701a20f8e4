"""A digest of all that a result depends on, apart from the submission itself."""

import os
import sys
from collections.abc import Collection, Iterator
from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from autograder.course.assignment import CONFIG, Assignment
from autograder.course.policy import Policy
from autograder.results import to_json

_PACKAGE = Path(__file__).parent.parent
# These only carry results about. Any other part, including one added later, may change them.
_BYSTANDERS = ("authoring", "cli", "exports", "gradebook", "intake", "reports", "student")


def assignment_fingerprint(assignment: Assignment, ignore: Collection[Path] = ()) -> str:
    """Of the tests, data, limits and reference. Not of the title, handout, policy or manual questions."""
    folder = assignment.folder
    skip = {*(path.resolve() for path in ignore), folder / CONFIG, *folder.glob("*.md")}
    digest = sha256(to_json(replace(assignment.config, title="", policy=Policy(), manual={})))
    for root in filter(None, [folder, assignment.reference_folder]):
        digest.update(_tree_digest(root, skip))
    return digest.hexdigest()


def grader_fingerprint() -> str:
    """Of our own code, Python, and the version of every installed package, as students may import any."""
    digest = sha256(_tree_digest(_PACKAGE, {_PACKAGE / name for name in _BYSTANDERS}))
    folders = [Path(entry) for entry in sys.path if entry.endswith("-packages")]
    packages = sorted(path.name for folder in folders for path in folder.glob("*-info"))
    digest.update(to_json([sys.version, packages]))
    return digest.hexdigest()


def _tree_digest(root: Path, skip: Collection[Path]) -> bytes:
    digest = sha256()
    for path in _files(root, skip):
        digest.update(os.fsencode(path.relative_to(root)) + b"\0" + sha256(path.read_bytes()).digest())
    return digest.digest()


def _files(folder: Path, skip: Collection[Path]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path in skip or path.name.startswith(".") or path.name == "__pycache__":
            continue
        if path.is_dir():
            yield from _files(path, skip)
        elif path.is_file():
            yield path
