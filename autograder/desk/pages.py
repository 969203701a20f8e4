"""Renders the desk's templates, which build on those of the reports."""

from functools import cache
from pathlib import Path
from urllib.parse import quote

from jinja2 import ChoiceLoader, Environment, FileSystemLoader
from starlette.responses import HTMLResponse

from autograder.reports.pages import environment
from autograder.text import printable

HERE = Path(__file__).parent


def page(template: str, status: int = 200, **values: object) -> HTMLResponse:
    return HTMLResponse(printable(_environment().get_template(template).render(values)), status)


def error_page(status: int, text: str) -> HTMLResponse:
    return page("error.html", status, text=text, marker=None)


def segment(text: str) -> str:
    """Text as a value in an address."""
    return quote(text, safe="")


@cache
def _environment() -> Environment:
    reports = environment()
    assert reports.loader
    desk = reports.overlay(loader=ChoiceLoader([FileSystemLoader(HERE / "templates"), reports.loader]))
    desk.filters = {**reports.filters, "segment": segment}
    return desk
