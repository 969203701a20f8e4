"""`handout.md`, as a page that needs no network and as a notebook's cells."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
from xml.etree.ElementTree import tostring

from jinja2 import Environment, PackageLoader
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.course import Assignment
from autograder.errors import AssignmentError

HANDOUT = "handout.md"

_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)  # an author's notes, which students must not get
_LINK = re.compile(r"""<[^<>]*\b(?:src|href)=["']([^"']*)["']""")


class Handout:
    def __init__(self, assignment: Assignment) -> None:
        self._title = assignment.config.title
        self._path = assignment.folder / HANDOUT
        try:
            self._original = self._path.read_text(encoding="utf-8-sig")
        except OSError as error:
            raise AssignmentError(f"{self._path}: {error.strerror}. An assignment needs a handout.") from None
        except UnicodeDecodeError:
            raise AssignmentError(f"{self._path} is not UTF-8 text. Save it as UTF-8.") from None
        self._text = _COMMENT.sub("", self._original)
        # With these settings "$5 or $6" is money, not maths.
        self._markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
        self._markdown.use(
            dollarmath_plugin,
            allow_space=False,
            allow_digits=False,
            double_inline=True,
            renderer=self._mathml,
        )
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
        for link in _LINK.findall(self._body):
            address = urlsplit(html.unescape(link))
            if address.scheme or address.netloc or not address.path:
                continue
            name = unquote(address.path)
            path = folder / name
            if ".." in Path(name).parts or not path.is_relative_to(folder) or not path.exists():
                raise AssignmentError(f"{self._place(name)}: there is no file {name} in {folder}.")
            if path.is_file():
                yield path.relative_to(folder).as_posix(), path.read_bytes()

    def _mathml(self, latex: str, options: dict[str, Any]) -> str:
        known = re.sub(r"\\(begin|end)\{aligned\}", r"\\\1{align*}", latex)
        try:
            root = convert_to_element(known, display="block" if options["display_mode"] else "inline")
        except Exception:  # the converter's errors share no base class, and carry no message
            raise AssignmentError(f"{self._place(latex)}: this maths is malformed: {latex}") from None
        for element in root.iter():
            # The converter stores some characters as entities, and leaves others unescaped.
            element.text = html.unescape(element.text or "")
            if re.fullmatch(r"\\[A-Za-z]+", element.text):
                raise AssignmentError(f"{self._place(latex)}: the command {element.text} cannot be rendered.")
        return tostring(root, encoding="unicode", short_empty_elements=False)

    def _place(self, text: str) -> str:
        before = self._original[: max(0, self._original.find(text.strip()))]
        line = before.count("\n") + 1
        return f"{self._path}:{line}"
