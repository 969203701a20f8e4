"""What is installed here: packages, their versions, and a digest of the grader's own code."""

import os
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from hashlib import sha256
from importlib import metadata
from pathlib import Path

DISTRIBUTION = "ml-autograder"
PACKAGE = Path(__file__).parent

# These only carry results about. Any other part, including one added later, may change them.
_BYSTANDERS = (
    *("authoring", "canvas", "cli", "desk", "exports", "gradebook", "grading", "importing"),
    *("intake", "reports", "similarity", "student", "term"),
)


def code_digest() -> str:
    """A digest of the parts of the grader that a result depends on."""
    return tree_digest(PACKAGE, {PACKAGE / name for name in _BYSTANDERS}).hex()


def grader_fingerprint() -> str:
    """A digest of our code, Python, and the version of every package, since students may import any."""
    folders = [Path(entry) for entry in sys.path if entry.endswith("-packages")]
    packages = sorted(path.name for folder in folders for path in folder.glob("*-info"))
    return sha256(ascii([code_digest(), sys.version, packages]).encode()).hexdigest()


def own_packages() -> dict[str, str]:
    """The versions of what the grader itself requires."""
    required = [line for line in metadata.requires(DISTRIBUTION) or () if "extra ==" not in line]
    return versions(re.split(r"[^\w.-]", line)[0] for line in required)


def versions(distributions: Iterable[str]) -> dict[str, str]:
    """The version of each that is installed, without a build's own label such as `+cpu`."""
    found = {name.lower(): next(iter(metadata.distributions(name=name)), None) for name in distributions}
    return {name: one.version.partition("+")[0] for name, one in sorted(found.items()) if one is not None}


@cache
def providers() -> Mapping[str, list[str]]:
    """The distributions that provide each module: `scikit-learn` for `sklearn`. Slow the first time."""
    return metadata.packages_distributions()


def tree_digest(root: Path, skip: Collection[Path]) -> bytes:
    """A digest of a folder's names and contents, less `skip`, hidden files and bytecode."""
    digest = sha256()
    for path in _files(root, skip):
        name = os.fsencode(path.relative_to(root).as_posix())
        digest.update(name + b"\0" + sha256(path.read_bytes()).digest())
    return digest.digest()


def _files(folder: Path, skip: Collection[Path]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path in skip or path.name.startswith(".") or path.name == "__pycache__":
            continue
        if path.is_dir():
            yield from _files(path, skip)
        elif path.is_file():
            yield path
