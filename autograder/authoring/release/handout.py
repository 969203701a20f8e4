"""`handout.md`, as a page that needs no network and as a notebook's cells."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from mimetypes import guess_type
from pathlib import Path
from urllib.parse import unquote, urlsplit

from jinja2 import Environment, PackageLoader
from markdown_it import MarkdownIt
from markupsafe import Markup

from autograder.course import Assignment
from autograder.course.solution_marks import find_marks
from autograder.course.starter_cells import COMMENT
from autograder.errors import AssignmentError
from autograder.reports.markdown import markdown_parser

HANDOUT = "handout.md"

_LINK = re.compile(r"""<[^<>]*\b(?:src|href)=["']([^"']*)["']""")


class Handout:
    def __init__(self, assignment: Assignment) -> None:
        self._title = assignment.config.title
        self._path = assignment.folder / HANDOUT
        # A master notebook and the prompts of manual questions state the task too.
        is_optional = assignment.solution.suffix == ".ipynb" or not assignment.outline().questions
        is_absent = is_optional and not self._path.exists()
        try:
            self._original = f"# {self._title}" if is_absent else self._path.read_text(encoding="utf-8-sig")
        except OSError as error:
            raise AssignmentError(f"{self._path}: {error.strerror}. An assignment needs a handout.") from None
        except UnicodeDecodeError:
            raise AssignmentError(f"{self._path} is not UTF-8 text. Save it as UTF-8.") from None
        self._text = COMMENT.sub("", self._without_solutions())
        self._markdown = markdown_parser(self._refuse_maths)
        self._body = self._markdown.render(self._text)

    def page(self, **facts: object) -> str:
        pages = Environment(loader=PackageLoader("autograder.authoring.release", "."), autoescape=True)
        return pages.get_template("handout.html").render(title=self._title, body=Markup(self._body), **facts)

    def sections(self) -> list[str]:
        """The Markdown, cut before each heading."""
        lines = self._text.split("\n")
        tokens = self._markdown.parse(self._text)
        starts = [t.map[0] for t in tokens if t.type == "heading_open" and t.level == 0 and t.map]
        parts = ("\n".join(lines[start:end]).strip() for start, end in pairwise([0, *starts, len(lines)]))
        return list(filter(None, parts))

    def attachments(self) -> Iterator[tuple[str, bytes]]:
        """Only the figures and files that it points at: another one nearby may show the answer."""
        folder = self._path.parent
        for name in _local_links(self._body):
            path = folder / name
            if ".." in Path(name).parts or not path.is_relative_to(folder) or not path.exists():
                raise AssignmentError(f"{self._place(name)}: there is no file {name} in {folder}.")
            if path.is_file():
                yield path.relative_to(folder).as_posix(), path.read_bytes()

    def _without_solutions(self) -> str:
        """Marks work here as in a master's prose. Without any, `## Solution` is a heading like another."""
        if not re.search(r"SOLUTION|(?i:<!--\s*(begin|start)?\W*sol[a-z]*n\s*-->)", self._original):
            return self._original
        marks = find_marks(self._original, lambda line: f"{self._path}:{line}", prose=True)
        lines = enumerate(self._original.split("\n"), 1)
        return "\n".join(line for number, line in lines if not any(number in mark.lines for mark in marks))

    def _refuse_maths(self, latex: str, problem: str) -> str:
        raise AssignmentError(f"{self._place(latex)}: {problem}")

    def _place(self, text: str) -> str:
        before = self._original[: max(0, self._original.find(text.strip()))]
        line = before.count("\n") + 1
        return f"{self._path}:{line}"


def linked_from_notebook(assignment: Assignment, prose: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """The assignment's files that a master's released text points at, and the pictures beside the master."""
    for text in prose:
        for name in _local_links(MarkdownIt("commonmark").render(text)):
            is_picture = (guess_type(name)[0] or "").startswith("image/")
            folders = [assignment.folder, *([assignment.solution.parent] if is_picture else [])]
            paths = [folder / name for folder in folders if (folder / name).is_file()]
            if paths and not Path(name).is_absolute() and ".." not in Path(name).parts:
                yield Path(name).as_posix(), paths[0].read_bytes()


def _local_links(page: str) -> Iterator[str]:
    for link in _LINK.findall(page):
        address = urlsplit(html.unescape(link))
        if address.path and not address.scheme and not address.netloc:
            yield unquote(address.path)
