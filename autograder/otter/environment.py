"""Checks this Python against the packages that the zip asks for. Nothing is installed."""

import re
from collections.abc import Iterator
from importlib import metadata
from importlib.util import find_spec

import yaml
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from autograder.course.config import Packages
from autograder.errors import AssignmentError, HostError
from autograder.otter.archive import Archive, config_path

# What otter lists for its own sake, in this version or an earlier one.
_OTTERS_OWN = """
    python pip otter-grader jupyter-server nb-conda-kernels jupyter-client ipykernel nbconvert gspread pypdf
""".split()  # noqa: SIM905


def check_environment(archive: Archive) -> list[str]:
    """Raises `HostError` for a missing package. Returns a notice for each that is of another version."""
    if not (_version("otter-grader") or "").startswith("7."):
        raise HostError(
            f"{archive.path.name} needs otter-grader 7. Install it with: pip install 'otter-grader>=7,<8'"
        )
    versions = {one: _version(one.name) for one in _requirements(archive)}
    if archive.config.packages == Packages():
        missing = [one.name for one, version in versions.items() if version is None]
    else:
        missing = [name for name in archive.config.packages.allowed if find_spec(name) is None]
    if missing:
        raise HostError(
            f"{archive.path.name} asks for {', '.join(missing)}, which this Python does not have. Install it "
            "with pip, so that no answer fails for want of it. If it is not needed, list what is as "
            f"`allowed` under [packages] in {config_path(archive.path)}."
        )
    return [
        f"The assignment asks for {one}, and was graded with version {version}."
        for one, version in versions.items()
        if version and not one.specifier.contains(version, prereleases=True)
    ]


def packages_in_use(archive: Archive) -> list[str]:
    return ["otter-grader", *(one.name for one in _requirements(archive) if _version(one.name))]


def _version(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def _requirements(archive: Archive) -> Iterator[Requirement]:
    for line in [*_dependencies(archive), *archive.requirements.splitlines()]:
        try:
            requirement = Requirement(line.partition(" #")[0].strip())
        except InvalidRequirement:
            continue  # a comment, an option or a bare address, none of which names a package
        applies = requirement.marker is None or requirement.marker.evaluate()
        if applies and canonicalize_name(requirement.name) not in _OTTERS_OWN:
            yield requirement


def _dependencies(archive: Archive) -> list[str]:
    lines: list[str] = []
    try:
        for item in (yaml.safe_load(archive.environment) or {}).get("dependencies") or ():
            if isinstance(item, dict):
                lines += map(str, item.get("pip") or ())
            else:  # conda spells `numpy==1.26.*` as `channel::numpy=1.26=build`
                lines.append(re.sub(r"(?<=\w) *[= ]([\d.]*\d).*", r"==\1.*", item.rpartition("::")[2]))
    except (yaml.YAMLError, AttributeError, TypeError) as error:
        raise AssignmentError(f"{archive.path}: environment.yml cannot be read: {error}") from None
    return lines
