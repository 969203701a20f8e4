"""Renders the HTML templates, and a student's feedback page."""

import re
from functools import cache, lru_cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup, escape
from msgspec.structs import replace

from autograder.gradebook.records import TOTAL, Grade, Run
from autograder.reports import wording
from autograder.results import Result, for_student
from autograder.text import printable

_TEMPLATES = Path(__file__).parent / "templates"


def feedback_page(run: Run, grade: Grade, result: Result) -> bytes:
    seen = for_student(result, reveal=run.reveal)
    return render("feedback.html", run=run, grade=replace(grade, flags=()), result=seen).encode()


def render(name: str, **values: object) -> str:
    return printable(template(name).render(values))


@cache
def template(name: str) -> Template:
    return _environment().get_template(name)


@cache
def asset(name: str) -> Markup:
    return Markup((_TEMPLATES / name).read_text(encoding="utf-8"))


@lru_cache(maxsize=1024)  # every page has the same titles and hints
def _prose(text: str) -> Markup:
    """Text in which `backticks` mark code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        points=wording.points,
        counted=wording.count,
        moment=wording.moment,
        lateness=wording.lateness,
        common_failure=wording.common_failure,
        follow_through=wording.follow_through,
        prose=_prose,
    )
    environment.globals.update(asset=asset, TOTAL=TOTAL)
    return environment
