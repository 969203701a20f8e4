"""Tells the student's code from everyone else's, and finds their line."""

import linecache
import os
from pathlib import Path
from traceback import walk_tb
from types import FrameType, FunctionType, MethodType

from autograder.wire.messages import WirePlace

_LONGEST_LINE = 300


def whole_cell(place: WirePlace) -> tuple[str, int] | None:
    """The same for all places in one cell. A script has none."""
    return None if place.cell is None else (place.file, place.cell)


class Sources:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._prefix = f"{folder}{os.sep}"
        self._known: dict[str, tuple[str, int | None, list[str]]] = {}

    def add(self, file: str, cell: int | None, source: str) -> str:
        """Remember a script's or a cell's text, and give the file name to compile it under."""
        filename = str(self.folder / file) + ("" if cell is None else f" [cell {cell}]")
        lines = [line + "\n" for line in source.split("\n")]
        self._known[filename] = file, cell, lines
        linecache.cache[filename] = len(source), None, lines, filename
        return filename

    def owns(self, frame: FrameType) -> bool:
        return self.owns_code(frame.f_code.co_filename)

    def owns_code(self, filename: str) -> bool:
        return filename.startswith(self._prefix)

    def place(self, filename: str, line: int) -> WirePlace:
        unknown = self._name(filename), None, None
        file, cell, lines = self._known.get(filename, unknown)
        lines = lines or linecache.getlines(filename)
        source = lines[line - 1].strip()[:_LONGEST_LINE] if 0 < line <= len(lines) else ""
        return WirePlace(file, line, cell, source)

    def place_of(self, error: BaseException) -> WirePlace | None:
        """The innermost line of the student's own in a traceback."""
        ours = [(frame, line) for frame, line in walk_tb(error.__traceback__) if self.owns(frame)]
        return self.place(ours[-1][0].f_code.co_filename, ours[-1][1] or 0) if ours else None

    def place_of_def(self, function: object) -> WirePlace | None:
        if isinstance(function, FunctionType | MethodType) and self.owns_code(function.__code__.co_filename):
            return self.place(function.__code__.co_filename, function.__code__.co_firstlineno)
        return None

    def describe(self, error: BaseException) -> str:
        """An exception's text, less the scratch folder's name, which differs from run to run."""
        try:
            return str(error)[:2000].replace(self._prefix, "")
        except Exception:
            return ""

    def summarise(self, error: BaseException) -> str:
        """The last line of a traceback."""
        return f"{type(error).__name__}: {self.describe(error)}".removesuffix(": ")

    def _name(self, filename: str) -> str:
        return filename.removeprefix(self._prefix)
