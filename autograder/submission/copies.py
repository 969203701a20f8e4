"""Chooses among several copies of the modules that hold answers, as in a repository of a term's work."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import filterfalse
from pathlib import PurePosixPath
from typing import NamedTuple

from autograder.submission.code import code_text
from autograder.submission.definitions import definitions
from autograder.submission.imports import import_folder, module_files, possibly_imported
from autograder.submission.unrun import is_checkpoint

_SPARE = re.compile(r"(?<![a-z])(?:backup|bak|copy|draft|example|old)s?(?![a-z])", re.IGNORECASE)
_PATH_LINE = re.compile(r"^.*\bsys\.path\b.*", re.MULTILINE)


class ModuleCopy(NamedTuple):
    module: str
    path: str
    folder: PurePosixPath  # the one that it is imported from
    defined: dict[str, str]  # as from `definitions`, by dotted name

    @property
    def answers(self) -> dict[str, str]:
        return {name: code for name, code in self.defined.items() if code}


class Modules(NamedTuple):
    names: tuple[str, ...] = ()  # of all that hold answers, handed in or not
    graded: tuple[ModuleCopy, ...] = ()
    unused: tuple[ModuleCopy, ...] = ()
    folder: PurePosixPath | None = None
    is_clear: bool = False  # they and the rest of the work lie in that folder, and in no other

    @property
    def paths(self) -> set[str]:
        return {copy.path for copy in self.graded}

    def contests(self) -> Iterator[tuple[str, list[str], bool]]:
        """Each graded file that has copies with other answers, those, and whether the choice is clear."""
        for one in self.graded:
            if rivals := [
                other for other in self._others(one) if other.answers.items() - one.answers.items()
            ]:
                is_clear = self.is_clear and all(other.folder != one.folder for other in rivals)
                yield one.path, [other.path for other in rivals], is_clear

    def in_the_way(self, home: str) -> dict[str, str]:
        """For each unused copy that a plain import would find, the file that is graded instead."""
        first = (self.folder, PurePosixPath(home), PurePosixPath())
        return {
            other.path: one.path
            for one in self.graded
            for other in self._others(one)
            if (other.defined and other.folder in first) or _parent(other.path) == _parent(one.path)
        }

    def set_aside(self, paths: Collection[str]) -> set[str]:
        """The unused copies, and all that lies with them in a folder of other work."""
        around = {folder for one in self.graded for folder in PurePosixPath(one.path).parents}
        folders = {other.folder for other in self.unused if other.defined} - around
        beside = (path for path in paths if folders and not folders.isdisjoint(PurePosixPath(path).parents))
        return {*beside, *(other.path for other in self.unused)}

    def _others(self, one: ModuleCopy) -> list[ModuleCopy]:
        return [other for other in self.unused if other.module == one.module]


def choose_modules(
    files: Mapping[str, bytes], answers: Collection[str], name: str, work: Mapping[str, int]
) -> Modules:
    """Takes all from one folder, as far as it has them. `name` is the assignment's.

    `work` has the student's notebooks and scripts, each with how strongly it claims to be this assignment.
    """
    modules = sorted({answer.rpartition(".")[0] for answer in answers} - {""})
    found = {module: _copies(files, module, answers) for module in modules}
    copies = [copy for each in found.values() for copy in each]
    if not copies:
        return Modules(tuple(modules))
    paths = {copy.path for copy in copies}
    others = {path: claim for path, claim in work.items() if path not in paths}
    claims: Counter[PurePosixPath] = Counter()
    for path, claim in others.items():
        claims[_parent(path)] = max(claim, claims[_parent(path)])
    answering = {copy.folder for copy in copies if copy.answers}

    def merit(folder: PurePosixPath) -> tuple[int, ...]:
        outside = (
            code_text(path, files[path]) for path in others if not _parent(path).is_relative_to(folder)
        )
        return (
            claims[folder],
            not _SPARE.search(str(folder)),
            answering.isdisjoint(folder.parents),
            len({answer for copy in copies if copy.folder == folder for answer in copy.answers}),
            folder.name.lower() == name.lower(),
            any(folder.name in _folders_named(text) for text in outside),
            folder in claims,
            -len(folder.parts),
        )

    folders = sorted(answering or {copy.folder for copy in copies})
    if len(folders) > 1:
        folders.sort(key=merit, reverse=True)
    best, *rest = folders

    def rank(copy: ModuleCopy) -> tuple[int, ...]:
        place = folders.index(copy.folder) if copy.folder in folders else len(folders)
        return place, -len(copy.answers), -len(copy.defined)

    graded = tuple(min(each, key=rank) for each in found.values() if each)
    unused = tuple(copy for copy in copies if copy.path not in {one.path for one in graded})
    is_alone = all(copy.folder == best for copy in graded) and not any(claims[folder] for folder in rest)
    return Modules(tuple(modules), graded, unused, best, is_alone and claims[best] > 0)


def _copies(files: Mapping[str, bytes], module: str, answers: Collection[str]) -> list[ModuleCopy]:
    names = {answer.removeprefix(f"{module}.") for answer in answers if answer.startswith(f"{module}.")}
    copies = []
    for path in filterfalse(is_checkpoint, module_files(files, module)):
        own = definitions([(None, code_text(path, files[path]))], names)
        defined = {f"{module}.{name}": code for name, code in own.items()}
        copies.append(ModuleCopy(module, path, import_folder(path, module), defined))
    return copies


def _folders_named(code: str) -> set[str]:
    return possibly_imported(code) | set(re.findall(r"[\w-]+", "\n".join(_PATH_LINE.findall(code))))


def _parent(path: str) -> PurePosixPath:
    return PurePosixPath(path).parent
