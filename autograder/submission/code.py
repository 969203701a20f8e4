"""The code in a script or a notebook."""

from autograder.errors import Unreadable
from autograder.submission.notebook import read_notebook
from autograder.text import source_text

Source = tuple[int | None, str]  # a cell's number, or None for a script, and its text


def is_code(path: str) -> bool:
    return path.lower().endswith((".py", ".ipynb"))


def read_sources(path: str, content: bytes) -> list[Source]:
    """A script's text, or a notebook's code cells. Raises `Unreadable`."""
    if not path.lower().endswith(".ipynb"):
        return [(None, source_text(content))]
    return [(cell.number, cell.source) for cell in read_notebook(path, content).code]


def code_text(path: str, content: bytes) -> str:
    """All of a file's code as one text, which is empty for a damaged notebook."""
    try:
        return "\n".join(source for _, source in read_sources(path, content))
    except Unreadable:
        return ""
