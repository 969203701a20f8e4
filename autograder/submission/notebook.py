"""The one reader of notebook files."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from autograder.errors import Unreadable
from autograder.text import source_text


class Cell(NamedTuple):
    number: int  # from 1, counting cells of every kind
    kind: str  # "code", "markdown" or "raw"
    source: str
    metadata: Mapping[str, Any]
    outputs: list[Any]  # as they were saved, so a student may have written anything there
    attachments: Mapping[str, Any]

    @property
    def tags(self) -> list[Any]:
        return list(field(self.metadata, list, "tags"))


class Notebook(NamedTuple):
    cells: list[Cell]
    metadata: Mapping[str, Any]

    @property
    def code(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.kind == "code"]


def read_notebook(path: str, content: bytes) -> Notebook:
    """Read a notebook of any format version. `path` is for the message of `Unreadable`."""
    text = source_text(content)
    try:
        notebook = json.loads(text, strict=False)
        if "cells" not in notebook:
            import nbformat  # slow, and its validation would refuse most real notebooks

            notebook = nbformat.convert(nbformat.reader.reads(text), 4)  # type: ignore[no-untyped-call]
        cells = [_cell(number, cell) for number, cell in enumerate(notebook["cells"], 1)]
    except Exception:
        cut_off = text.lstrip().startswith("{")
        cause = "is damaged or cut off" if cut_off else "is not a notebook, despite its name"
        raise Unreadable(f"{path} {cause}. Save or download it again as .ipynb.") from None
    return Notebook(cells, field(notebook, dict, "metadata"))


def field(value: Any, kind: type, *keys: str) -> Any:
    """Look up nested metadata. Editors write anything there, so what is of another type counts as empty."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, kind) else kind()


def _cell(number: int, cell: Any) -> Cell:
    return Cell(
        number,
        field(cell, str, "cell_type"),
        "".join(cell.get("source") or ""),
        field(cell, dict, "metadata"),
        field(cell, list, "outputs"),
        field(cell, dict, "attachments"),
    )
