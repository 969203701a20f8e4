"""Tells notebooks and scripts from other files by what they hold, and reads their code."""

import re
from pathlib import PurePosixPath

from autograder.errors import Unreadable
from autograder.submission.notebook import read_notebook
from autograder.submission.syntax import BadSyntax, parse_code
from autograder.text import source_text

Source = tuple[int | None, str]  # a cell's number, or None for a script, and its text

MOST_CODE = 2 * 2**20
_CODE_ENDING = re.compile(r"(?<=.)\.(?:py|ipynb)(?: ?\(\d+\))?(?:\.\w+)*~?$", re.IGNORECASE)
_NOTEBOOK_KEY = re.compile(r'"(?:nbformat|cell_type)"\s*:|"cells"\s*:\s*\[\s*\{\s*"attachments"')
_DEFINITION = re.compile(r"^(?:def +\w+ *\(|class +\w+ *[(:]|import +\w|from +[\w.]+ +import )", re.MULTILINE)
_ASSIGNMENT = re.compile(r"^\w+ *= *\S", re.MULTILINE)
_DOCUMENT = re.compile(r"\A\s*(?:<|%PDF|\{)|^```|\0", re.MULTILINE)
_OPENING = 2**16


def is_code(path: str, content: bytes = b"") -> bool:
    """Whether a file is a notebook or a script: `hw.py`, but also `hw.ipynb.json` or `hw.txt`."""
    if path.lower().endswith((".py", ".ipynb")) or is_notebook(content):
        return True
    text = source_text(content) if len(content) <= MOST_CODE else ""
    # Settings files are assignments too, so those alone count only where the name hints at Python.
    may_be_quiz = _CODE_ENDING.search(path) and _ASSIGNMENT.search(text)
    if not (may_be_quiz or _DEFINITION.search(text)) or _DOCUMENT.search(text):
        return False
    nodes = parse_code(text, is_cell=False)
    return 2 * sum(isinstance(node, BadSyntax) for node in nodes) < len(nodes)


def is_notebook(content: bytes) -> bool:
    """Whether it begins as a notebook does. It may yet be cut off."""
    opening = source_text(content[:_OPENING]).lstrip("\xef\xbb\xbf \t\r\n")
    return opening.startswith("{") and bool(_NOTEBOOK_KEY.search(opening))


def code_stem(name: str) -> str:
    """A file's name less its endings: `ann` for `ann.py` and for `ann.ipynb.json`."""
    name = PurePosixPath(name).name
    ending = _CODE_ENDING.search(name)
    return name[: ending.start()] if ending else PurePosixPath(name).stem


def read_sources(path: str, content: bytes) -> list[Source]:
    """A script's text, or a notebook's code cells. Raises `Unreadable`."""
    if not is_notebook(content):
        text = source_text(content)
        is_script = (_DEFINITION.search(text) or _ASSIGNMENT.search(text)) and not _DOCUMENT.search(text)
        if is_script or not path.lower().endswith(".ipynb"):
            return [(None, text)]
    return [(cell.number, cell.source) for cell in read_notebook(path, content).code]


def code_text(path: str, content: bytes) -> str:
    """All of a file's code as one text, which is empty for a damaged notebook."""
    try:
        return "\n".join(source for _, source in read_sources(path, content))
    except Unreadable:
        return ""
