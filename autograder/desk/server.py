"""Puts the desk together, and runs it."""

import getpass
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlsplit

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from autograder.desk import assignment, home, marking, mistakes, similar, students
from autograder.desk.course import Course
from autograder.desk.guard import SIGN_IN, Gatekeeper
from autograder.desk.markers import Markers
from autograder.desk.pages import HERE, error_page
from autograder.errors import AutograderError, HostError, InputError
from autograder.reports import pages as reports

_LOOPBACK = {"127.0.0.1", "localhost", "[::1]"}


def serve(folder: Path, out: Path, host: str, port: int, url: str) -> None:
    """`url` is the address at which markers reach the desk, if that is not its own."""
    outside = urlsplit(url)
    if url and (outside.scheme not in ("http", "https") or not outside.hostname or outside.path.strip("/")):
        raise InputError(f"--url takes an address with no path, such as https://desk.example.edu, not {url}.")
    course = Course(folder, out)
    out.mkdir(parents=True, exist_ok=True)
    markers = Markers(out / ".desk" / "markers.json")
    hosts = _LOOPBACK | {host.lower(), outside.hostname or host}
    app = _application(course, markers, hosts)
    config = uvicorn.Config(
        app, host, port, log_level="warning", access_log=False, server_header=False, ws="none"
    )
    try:
        listener = config.bind_socket()
    except SystemExit:
        raise HostError(f"Cannot listen on {host}, port {port}. Choose another with --port.") from None
    listener.listen()
    app.state.url = url.rstrip("/")
    own = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    print(f"Sign in: {app.state.url or own}{SIGN_IN}{markers.first_link(getpass.getuser())}")
    print("That link is yours alone. Make one for each other marker under Markers. Ctrl+C stops.", flush=True)
    uvicorn.Server(config).run([listener])


def _application(course: Course, markers: Markers, hosts: set[str]) -> Starlette:
    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        yield
        for folder in course.by_slug.values():
            await folder.run(folder.close)

    files = StaticFiles(directory=HERE / "static")
    files.all_directories = [HERE / "static", Path(reports.__file__).parent / "templates"]
    parts = home, assignment, marking, mistakes, students, similar
    # A browser sends a cookie to every port of a host, and another course's desk may be on one.
    cookie = f"desk-{sha256(bytes(course.out)).hexdigest()[:8]}"
    app = Starlette(
        routes=[*(route for part in parts for route in part.ROUTES), Mount("/static", files)],
        middleware=[Middleware(Gatekeeper, markers, hosts, cookie)],
        exception_handlers=dict.fromkeys([HTTPException, AutograderError, Exception], _explain),
        lifespan=lifespan,
    )
    app.state.course, app.state.markers = course, markers
    return app


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return error_page(error.status_code, error.detail)
    if isinstance(error, AutograderError):
        return error_page(400, str(error))
    return error_page(
        500, "The desk failed at this. Marks that it confirmed are safe. Its terminal says more."
    )
