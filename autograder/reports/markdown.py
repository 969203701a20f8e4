"""Markdown with maths, as HTML that needs no script and no network."""

import html
import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.errors import HostError

MOST_CHARACTERS = 50_000  # of one answer; the rest is left out

_TEXT_TAGS = (
    "a b blockquote br code del em h1 h2 h3 h4 h5 h6 hr i li ol p pre s strong sub sup table tbody td th "
    "thead tr u ul"
)
_MATHS_TAGS = (
    "math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub msubsup msup "
    "mtable mtd mtext mtr munder munderover"
)
_MATHS_ATTRIBUTES = "accent columnalign display displaystyle fence form linethickness mathvariant stretchy"


def markdown_parser(on_bad_maths: Callable[[str, str], str]) -> MarkdownIt:
    """`on_bad_maths` gets the LaTeX and what is wrong with it, and raises or returns HTML."""

    def mathml(latex: str, options: dict[str, Any]) -> str:
        known = re.sub(r"\\(begin|end)\{aligned\}", r"\\\1{align*}", latex)
        try:
            root = convert_to_element(known, display="block" if options["display_mode"] else "inline")
        except Exception:  # the converter's errors share no base class, and carry no message
            return on_bad_maths(latex, f"this maths is malformed: {latex}")
        for element in root.iter():
            # The converter stores some characters as entities, and leaves others unescaped.
            element.text = html.unescape(element.text or "")
            if re.fullmatch(r"\\[A-Za-z]+", element.text):
                return on_bad_maths(latex, f"the command {element.text} cannot be rendered.")
        return tostring(root, encoding="unicode", short_empty_elements=False)

    # With these settings "$5 or $6" is money, not maths.
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return parser.use(
        dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True, renderer=mathml
    )


@lru_cache(maxsize=64)  # a question's prompt is on every page, and an answer on two
def untrusted_markdown(text: str) -> Markup:
    """A student's Markdown as HTML with no script, style, image or form."""
    try:
        import nh3
    except ImportError:
        raise HostError('Showing written answers needs: pip install "ml-autograder[course]"') from None
    cut = "\n\n*The rest is left out here.*" if len(text) > MOST_CHARACTERS else ""
    maths = _MATHS_TAGS.split()
    return Markup(
        nh3.clean(
            _lenient_parser().render(text[:MOST_CHARACTERS] + cut),
            tags={*_TEXT_TAGS.split(), *maths},
            attributes={"a": {"href"}, "ol": {"start"}}
            | {tag: set(_MATHS_ATTRIBUTES.split()) for tag in maths},
            url_schemes={"http", "https"},
            attribute_filter=_absolute_links_only,
        )
    )


def _absolute_links_only(tag: str, name: str, value: str) -> str | None:
    """A relative link would lead into the output folder, or to a page of the marking desk."""
    return None if name == "href" and not value.lower().startswith(("http://", "https://")) else value


@cache
def _lenient_parser() -> MarkdownIt:
    parser = markdown_parser(lambda latex, problem: f"<code>{html.escape(latex)}</code>")
    # Sanitising would drop an image without a trace. This way the marker sees that there was one.
    parser.add_render_rule("image", lambda *_: "<em>[an image, which is not shown]</em>")
    return parser
