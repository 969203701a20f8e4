"""Looks for a missing answer in text that never runs: prose cells, comments, checkpoints and web pages."""

import html
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from textwrap import dedent

from autograder.errors import Unreadable
from autograder.submission.code import MOST_CODE, Source, is_notebook, read_sources
from autograder.submission.definitions import WRITEFILE, is_blank
from autograder.submission.notebook import read_notebook
from autograder.submission.syntax import BadSyntax, parse_code
from autograder.text import source_text

_COMMENT = re.compile(r"^[ \t]*# ?(.*)|^.*", re.MULTILINE)
_CELL_MAGIC = re.compile(r"\A\s*(%%\w+).*")
_TAG = re.compile(r"<[^<>]*>")
_PREFORMATTED = re.compile(r"<pre\b[^<>]*>")


def is_checkpoint(path: str) -> bool:
    return ".ipynb_checkpoints" in path.split("/")


def where_written(files: Mapping[str, bytes], entry: str, names: Collection[str]) -> dict[str, str]:
    """Where each of `names` is defined, in words, for those that are."""
    places: dict[str, str] = {}
    with suppress(Unreadable):
        for where, text in _texts(files, entry) if names else ():
            for name in names:
                if name not in places and _defines(text[:MOST_CODE], name):
                    places[name] = where
    return places


def _texts(files: Mapping[str, bytes], entry: str) -> Iterator[tuple[str, str]]:
    if is_notebook(files[entry]):
        for cell in read_notebook(entry, files[entry]).cells:
            where = f"cell {cell.number} of {entry}"
            if cell.kind != "code":
                yield f"{where}, a {'Markdown' if cell.kind == 'markdown' else 'raw'} cell", cell.source
                continue
            yield f"comments in {where}", _COMMENT.sub(r"\1", cell.source)
            if WRITEFILE.match(cell.source):  # the loader runs the file
                continue
            if magic := _CELL_MAGIC.match(cell.source):
                yield f"{where}, under {magic[1]}", cell.source
            yield f"{where}, inside a string or another definition", cell.source
    else:
        text = source_text(files[entry])
        for block in re.finditer(r"(?:^[ \t]*#.*\n?)+", text, re.MULTILINE):
            if "def " in block[0] or "class " in block[0] or "=" in block[0]:
                line = text.count("\n", 0, block.start()) + 1
                yield f"the comments from line {line} of {entry}", _COMMENT.sub(r"\1", block[0])
        yield f"{entry}, inside a string or another definition", text
    for path, content in files.items():
        if is_checkpoint(path):
            cells: list[Source] = read_sources(path, content)
            yield f"{path}, a copy that Jupyter keeps", "\n".join(source for _, source in cells)
        elif path.lower().endswith((".html", ".htm")):
            blocks = [rest.partition("</pre>")[0] for rest in _PREFORMATTED.split(source_text(content))[1:]]
            yield f"{path}, a web page", "\n".join(html.unescape(_TAG.sub("", block)) for block in blocks)


def _defines(text: str, name: str) -> bool:
    """Whether some lines of it are a finished definition. A signature or a formula in a prompt is not."""
    word = re.escape(name)
    definition = rf"([ \t]*)(?:def|class) +{word}\b.*(?:\n(?:\1[ \t)].*)?)*"
    assignment = rf"{word} *= *(?:lambda\b|[\w.]+\.\w+[(\[]|[-\d\"'\[{{]|True|False).*"
    for found in re.finditer(f"^(?:{definition}|{assignment})", text, re.MULTILINE):
        nodes = parse_code(dedent(found[0]), is_cell=False)
        if nodes and not isinstance(nodes[0], BadSyntax) and not is_blank(nodes[0]):
            return True
    return False
