"""Finds the modules that some code imports, from its text, so that code which does not parse counts too."""

import re
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath

_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]{0,99}(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., \t]+))", re.MULTILINE
)
_IMPORTING_LINE = re.compile(r"\bimport\b|%run\b|^run |\b(?:import_module|__import__)\(")
_NOT_IN_A_NAME = re.compile(r"\W")  # compiled here, or each runner would do it again


def imported_packages(code: str) -> set[str]:
    """The top-level names: `{"sklearn"}` for `from sklearn.tree import DecisionTreeClassifier`."""
    return {
        name.split()[0].partition(".")[0]
        for match in _IMPORT.finditer(code)
        for name in (match[1] or match[2]).split(",")
        if name.strip()
    }


def possibly_imported(code: str) -> set[str]:
    """Every word on a line that imports in any way, for when missing a module is worse than one too many."""
    lines = filter(_IMPORTING_LINE.search, code.split("\n"))
    return {word for line in lines for word in re.findall(r"\w+", line)}


def module_file(paths: Iterable[str], module: str) -> str | None:
    """The file that holds a module, though it be in another folder, or saved as `layers (1).py.txt`."""
    return next(iter(module_files(paths, module)), None)


def module_files(paths: Iterable[str], module: str) -> list[str]:
    """All the files that may hold a module, the likeliest by its path first."""
    *packages, name = map(re.escape, module.split("."))
    file = rf"(?:^|/){name}(?:(?P<copy>-\d+| ?\(\d+\))?\.py(?P<ending>\.txt)?|/__init__\.py)$"
    in_package = re.compile(f"(?:^|/){'/'.join([*packages, name])}\\b")
    matches = [found for path in paths if (found := re.search(file, path))]

    def oddness(found: re.Match[str]) -> tuple[bool, bool, int, str]:
        path = found.string
        return not in_package.search(path), bool(found["copy"] or found["ending"]), path.count("/"), path

    return [found.string for found in sorted(matches, key=oddness)]


def module_name(paths: Collection[str], file: str, modules: Iterable[str] = ()) -> str:
    """The one of `modules` that a file holds, or else its own name: `net.layers` in a package `net`."""
    for module in modules:
        if module_file(paths, module) == file:
            return module
    path = PurePosixPath(file)
    parts = [] if path.stem == "__init__" else [_NOT_IN_A_NAME.sub("_", path.name.partition(".")[0])]
    for folder in path.parents[:-1]:
        if f"{folder}/__init__.py" not in paths:
            break
        parts.insert(0, folder.name)
    return ".".join(parts).strip("_") or "submission"


def home_folder(paths: Collection[str], entry: str, modules: Iterable[str]) -> str:
    """Where the student works: the entry's folder or, for a module of a package, the folder around that."""
    return str(import_folder(entry, module_name(paths, entry, modules)))


def import_folder(file: str, module: str) -> PurePosixPath:
    """The folder from which a file is imported as `module`."""
    path = PurePosixPath(file)
    packages = module.split(".")[: None if path.stem == "__init__" else -1]
    in_package = ".py" in path.suffixes and f"/{path.parent}".endswith("/".join(["", *packages]))
    return path.parents[len(packages) if in_package else 0]
