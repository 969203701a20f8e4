"""The text that a student could read in each released file."""

import html
import io
import json
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from zipfile import BadZipFile, ZipFile

from autograder.course.assignment import GIVEN_COPIES
from autograder.errors import Unreadable
from autograder.submission.notebook import read_notebook
from autograder.text import source_text

_LARGEST_TEXT = 4 * 2**20  # more than this is a data set
_MOST_UNPACKED = 64 * 2**20  # of one archive
_TAG = re.compile(r"</?[a-zA-Z][\w:]*(\s[^<>]*)?/?>")


def released_texts(files: Mapping[str, bytes]) -> Iterator[tuple[str, str]]:
    """By file. The members of a zip, which a Word file is too, are named `archive/member`."""
    for name, content in files.items():
        if name.startswith(f"{GIVEN_COPIES}/"):
            continue
        if content.startswith(b"PK\3\4"):
            yield from ((f"{name}/{member}", _text(member, body)) for member, body in _members(content))
        else:
            yield name, _text(name, content)


def _text(name: str, content: bytes) -> str:
    if ".ipynb" in name:
        with suppress(Unreadable):
            notebook = read_notebook(name, content)
            # A given notebook is released as it is, with whatever its outputs and metadata hold.
            rest = [notebook.metadata, *((cell.outputs, cell.metadata) for cell in notebook.cells)]
            saved = json.dumps(rest, ensure_ascii=False).replace('\\n", "', "\n").replace("\\n", "\n")
            return "\n".join([*(cell.source for cell in notebook.cells), saved.replace('\\"', '"')])
    if len(content) > _LARGEST_TEXT:
        return ""
    text = source_text(content)
    # An exported notebook has tags around each word of its code.
    return html.unescape(_TAG.sub("", text)) if name.endswith((".html", ".htm", ".xml")) else text


def _members(archive: bytes) -> Iterator[tuple[str, bytes]]:
    with suppress(BadZipFile, RuntimeError, EOFError, zlib.error), ZipFile(io.BytesIO(archive)) as opened:
        unpacked = 0
        for member in sorted(opened.infolist(), key=lambda member: member.file_size):
            if (unpacked := unpacked + member.file_size) > _MOST_UNPACKED:
                return
            yield member.filename, opened.read(member)
