"""Stands before every page: it admits signed-in markers, on their own requests, and nobody else."""

from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from autograder.desk.markers import Markers
from autograder.desk.pages import error_page
from autograder.limits import MEGABYTE

SIGN_IN = "/sign-in/"
MOST_UPLOAD = 1024 * MEGABYTE
MOST_FORM = 2 * MEGABYTE

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_TERM_SECONDS = 180 * 24 * 3600


class Gatekeeper:
    """`hosts` are the names that the desk goes by. Any other may be a stranger's, pointed at this machine."""

    def __init__(self, app: ASGIApp, markers: Markers, hosts: Collection[str], cookie: str) -> None:
        self._app, self._markers, self._hosts, self._cookie = app, markers, hosts, cookie

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] != "http":
            await self._app(scope, receive, send)
        else:
            await (self._answer(Request(scope)) or self._app)(scope, receive, send_with_headers)

    def _answer(self, request: Request) -> Response | None:
        """The response to a request that goes no further."""
        host, path = request.headers.get("host", "").lower(), request.scope["path"]
        if (host if host.endswith("]") else host.rsplit(":", 1)[0]) not in self._hosts:
            return error_page(
                400, "The desk does not go by that name. Behind a proxy, give `serve` its --url."
            )
        if path.startswith("/static/"):
            return None
        signing_in = path.startswith(SIGN_IN)
        token = path.removeprefix(SIGN_IN) if signing_in else request.cookies.get(self._cookie, "")
        if (marker := self._markers.find(token)) is None:
            return error_page(401, "Open your own sign-in link. If it no longer works, ask for a new one.")
        if signing_in:
            response = RedirectResponse("/", 303)
            secure = request.url.scheme == "https"
            response.set_cookie(self._cookie, token, _TERM_SECONDS, secure=secure, httponly=True)
            return response
        request.state.marker = marker
        return None if request.method in ("GET", "HEAD") else _refusal(request, host)


def _refusal(request: Request, host: str) -> Response | None:
    headers = request.headers
    site, origin = headers.get("sec-fetch-site"), headers.get("origin")
    if site != "same-origin" if site else origin and urlsplit(origin).netloc.lower() != host:
        return error_page(403, "This request came from another site, so nothing was done.")
    most = MOST_UPLOAD if headers.get("content-type", "").startswith("multipart/") else MOST_FORM
    if "transfer-encoding" in headers:
        return error_page(411, "A request must state its length.")
    if int(headers.get("content-length", 0)) > most:
        return error_page(413, too_large(most))
    return None


def too_large(most: int) -> str:
    return f"That is past the limit of {most // MEGABYTE:,} MB. Use `autograder grade` on the desk's machine."
