"""One request for a page of one assignment, as the functions that answer it see it."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from urllib.parse import urlencode

from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from autograder.course import Assignment
from autograder.desk.course import GradedFolder
from autograder.desk.pages import page
from autograder.errors import InputError
from autograder.files import cannot_write
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.records import Grade
from autograder.intake import values

_LONGEST_TEXT = 10_000


@dataclass
class Visit:
    request: Request
    form: FormData
    folder: GradedFolder

    @property
    def marker(self) -> str:
        return str(self.request.state.marker.name)

    @property
    def shows_names(self) -> bool:
        return self.request.cookies.get("names") == "shown"

    @cached_property
    def ledger(self) -> Ledger:
        if (ledger := self.folder.graded()) is None:
            raise InputError("Nothing is graded here yet. Upload a download first.")
        if ledger.run.policy is None:
            raise InputError("An earlier version graded this folder. Press `Grade again` on its first page.")
        return ledger

    def text(self, name: str) -> str:
        """A field of the form, or else of the address."""
        value = self.form.get(name, self.request.query_params.get(name, ""))
        if not isinstance(value, str) or len(value) > _LONGEST_TEXT:
            raise InputError(f"`{name}` takes text of at most {_LONGEST_TEXT:,} characters.")
        return value.replace("\r\n", "\n").strip()

    def texts(self, name: str) -> list[str]:
        return [value for value in self.form.getlist(name) if isinstance(value, str)]

    def uploads(self, field: str, folder: Path) -> list[Path]:
        """Writes the files of a field to `folder`."""
        paths = []
        for upload in self.form.getlist(field):
            if isinstance(upload, UploadFile) and upload.filename:
                path = folder / upload.filename.replace("\\", "/").replace("\0", "").rpartition("/")[2]
                try:
                    folder.mkdir(exist_ok=True)
                    with path.open("xb") as file:
                        shutil.copyfileobj(upload.file, file)
                except OSError as error:
                    raise cannot_write(Path(path.name), error.strerror or "") from None
                paths.append(path)
        return paths

    def number(self, name: str) -> Fraction | None:
        try:
            return values.number(text.removeprefix("+")) if (text := self.text(name)) else None
        except ValueError:
            raise InputError(f"{self.text(name)!r} is not a number. Nothing was saved.") from None

    def integer(self, name: str) -> int:
        return int(self.number(name) or 0)

    @cached_property
    def assignment(self) -> Assignment:
        return self.folder.assignment()

    def grade(self, key: str) -> Grade:
        if key not in self.ledger.people.by_key:
            raise HTTPException(404, "There is no such student.")
        return self.ledger.grade(key)

    def address(self, path: str = "", **query: object) -> str:
        return self.folder.url + path + (f"?{urlencode(query)}" if query else "")

    def redirect(self, path: str = "", **query: object) -> Response:
        return RedirectResponse(self.address(path, **query), 303)

    def page(self, template: str, **values: object) -> Response:
        shared = {"marker": self.request.state.marker, "folder": self.folder, "visit": self}
        return page(template, 200, **shared, **values)


def folder_of(request: Request) -> GradedFolder:
    folder: GradedFolder | None = request.app.state.course.by_slug.get(request.path_params["slug"])
    if folder is None:
        raise HTTPException(404, "There is no such assignment.")
    return folder


def route(path: str, answer: Callable[[Visit], Response], method: str = "GET") -> Route:
    """`answer` runs in the thread of the assignment's folder."""

    async def endpoint(request: Request) -> Response:
        folder = folder_of(request)
        async with request.form(max_files=5_000, max_fields=20_000) as form:
            response: Response = await folder.run(lambda: answer(Visit(request, form, folder)))
        return response

    return Route("/a/{slug}" + path, endpoint, methods=[method])
