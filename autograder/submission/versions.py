"""The versions of Python and of packages: the course's, and the student's as `submit` records them."""

import platform
import re
from collections.abc import Iterable, Mapping
from importlib.util import find_spec

import msgspec

VERSIONS_FILE = "autograder-versions.json"

_NAME, _VERSION = re.compile(r"\w{1,40}", re.ASCII), re.compile(r"\d[\w.!]{0,30}", re.ASCII)
_MOST_BYTES = 10_000


def installed_versions(packages: Iterable[str]) -> dict[str, str]:
    """Python's version, and that of each package that is installed, by the name that it is imported as."""
    from autograder.environment import versions

    found = {"python": platform.python_version()}
    for name in sorted(set(packages) - {"python"}):
        if installed := versions([distribution_of(name)]):
            [found[name]] = installed.values()
    return found


def distribution_of(package: str) -> str:
    """The name that pip knows a package by: `scikit-learn` for `sklearn`."""
    from autograder.environment import providers, versions

    # Asking who provides a package reads every installed one, which would double the time of a check.
    likely = "scikit-learn" if package == "sklearn" else package
    return likely if versions([likely]) or not find_spec(package) else providers().get(package, [package])[0]


def recorded_versions(files: Mapping[str, bytes]) -> dict[str, str]:
    """What `submit` recorded among a submission's files. Students can edit it, so odd entries are dropped."""
    records = [content for path, content in files.items() if path.rpartition("/")[2] == VERSIONS_FILE]
    try:
        found = msgspec.json.decode(records[0][:_MOST_BYTES], type=dict[str, str]) if records else {}
    except ValueError:
        return {}
    return {name: text for name, text in found.items() if _NAME.fullmatch(name) and _VERSION.fullmatch(text)}


def version_differences(theirs: Mapping[str, str], ours: Mapping[str, str]) -> list[str]:
    """Such as `numpy 1.26.4 (the course has 2.4.0)`. A patch release adds and removes nothing."""
    return [
        f"{'Python' if name == 'python' else name} {version} (the course has {ours[name]})"
        for name, version in theirs.items()
        if name in ours and version.split(".")[:2] != ours[name].split(".")[:2]
    ]
