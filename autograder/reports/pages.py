"""Renders the HTML templates, and a student's feedback page."""

import re
from base64 import b64encode
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined, Template
from jinja2.bccache import Bucket
from markupsafe import Markup, escape
from msgspec.structs import replace

from autograder.gradebook.records import TOTAL, Grade, Run, Scope
from autograder.reports import wording
from autograder.reports.history import signed
from autograder.results import Result, for_student
from autograder.text import printable

_TEMPLATES = Path(__file__).parent / "templates"


def feedback_page(run: Run, grade: Grade, result: Result) -> bytes:
    seen = for_student(result, reveal=run.reveal)
    return render("feedback.html", run=run, grade=replace(grade, flags=(), doubts=()), result=seen).encode()


def render(name: str, **values: object) -> str:
    return printable(template(name).render(values))


@cache
def template(name: str) -> Template:
    return environment().get_template(name)


@cache
def asset(name: str) -> Markup:
    return Markup((_TEMPLATES / name).read_text(encoding="utf-8"))


@lru_cache(maxsize=1024)  # every page has the same titles and hints
def _prose(text: str) -> Markup:
    """Text in which `backticks` mark code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


def _markdown(text: str) -> Markup:
    from autograder.reports.markdown import untrusted_markdown  # late, as few assignments need it

    return untrusted_markdown(text)


class _CompiledTemplates(FileSystemBytecodeCache):
    """Compiling takes longer than the rest of a small run, so it is kept beside Python's own bytecode."""

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # as in an installation that is read-only
            super().dump_bytecode(bucket)


@cache
def environment() -> Environment:
    pages = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=_CompiledTemplates(str(_TEMPLATES.parent / "__pycache__")),
    )
    pages.filters.update(
        points=wording.points,
        counted=wording.count,
        moment=wording.moment,
        lateness=wording.lateness,
        common_failure=wording.common_failure,
        follow_through=wording.follow_through,
        in_short=wording.in_short,
        prose=_prose,
        signed=signed,
        markdown=_markdown,
        base64=lambda data: b64encode(data).decode(),
    )
    pages.globals.update(asset=asset, TOTAL=TOTAL, CLASS=Scope.CLASS)
    return pages
