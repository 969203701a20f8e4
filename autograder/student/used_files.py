"""Finds the files that a student's code uses, from its text, since code that does not parse is packed too."""

import os
import re
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from autograder.submission.code import code_text
from autograder.submission.imports import possibly_imported

_QUOTED = re.compile(r"""(?=["']([^"'\n]{1,300})["'])""")
_BLANK = re.compile(r"\{[^{}]*\}|%\d*[sd]")  # in an f-string or a format
_SHELL_LINE = re.compile(r"^[ \t]*(?:[!%]|run |cd ).*", re.MULTILINE)
_MOST_FOLDERS_DEEP = 4


def used_files(folder: Path, work: dict[str, bytes], leave: Collection[str]) -> dict[str, bytes]:
    """`work`, and the files below `folder` that it imports or names, but for those in `leave`.

    Old drafts stay behind, so that grading cannot take one of them for the answer.
    """
    files, unread = dict(work), list(work)
    nearby = [path for path in _nearby(folder) if str(path) not in leave]
    while unread:
        mentions = _Mentions(code_text(unread[-1], files[unread.pop()]))
        for path in nearby:
            if str(path) not in files and mentions.include(path):
                files[str(path)] = (folder / path).read_bytes()
                unread += [str(path)] if path.suffix in (".py", ".ipynb") else []
    return files


class _Mentions:
    def __init__(self, code: str) -> None:
        self._imported = possibly_imported(code)
        self._shell_words = {
            word for line in _SHELL_LINE.findall(code) for word in re.findall(r"[\w./-]+", line)
        }
        texts = map(str.casefold, {*_QUOTED.findall(code), *self._shell_words})  # as Windows and macOS do
        paths = [re.split(r"[/\\]+", text.rstrip("/\\")) for text in texts]
        self._names = {parts[-1] for parts in paths}
        self._patterns: list[tuple[str, str]] = []  # for the folder's name and the file's
        for *folders, name in paths:
            parent = _BLANK.sub("*", folders[-1]) if folders and folders[-1] != "." else "*"
            pattern = _BLANK.sub("*", name)
            if "*" in pattern and (re.search(r"\.\w", pattern) or parent.strip("*")):
                self._patterns.append((parent, pattern))

    def include(self, path: PurePosixPath) -> bool:
        if path.suffix == ".ipynb":  # `import NAME` must not bring along NAME.ipynb
            return any(word.endswith(path.name) for word in self._shell_words)
        if path.suffix == ".py":
            parts = path.with_suffix("").parts
            # A folder that the code names may be added to `sys.path`, or be changed into.
            tops = [
                part
                for index, part in enumerate(parts)
                if not index or parts[index - 1].casefold() in self._names
            ]
            return path.name.casefold() in self._names or not self._imported.isdisjoint(tops)
        path = PurePosixPath(str(path).casefold())
        # The stem is for a name that gets its ending later, and a folder is for a saved model or images.
        return not self._names.isdisjoint([*path.parts, path.stem]) or any(
            fnmatchcase(path.parent.name, parent) and fnmatchcase(path.name, name)
            for parent, name in self._patterns
        )


def _nearby(folder: Path) -> Iterator[PurePosixPath]:
    for parent, folders, names in os.walk(folder):
        inside = PurePosixPath(Path(parent).relative_to(folder).as_posix())
        # The work may lie in a home folder, which takes minutes to list in full.
        folders[:] = sorted(
            name for name in folders if len(inside.parts) < _MOST_FOLDERS_DEEP and _is_own(Path(parent, name))
        )
        yield from (inside / name for name in sorted(names) if name[0] != ".")


def _is_own(folder: Path) -> bool:
    """Not a cache, an environment, or another copy of an assignment."""
    marks = ("pyvenv.cfg", "conda-meta", "assignment.toml")
    is_cache = folder.name[0] == "." or folder.name == "__pycache__"
    return not is_cache and not any(os.access(folder / mark, os.F_OK) for mark in marks)
