"""An assignment's first page: grading a download, progress, and the files for the LMS."""

import os
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from autograder.canvas.address import TOKEN, remembered_address
from autograder.desk.downloads import send_file
from autograder.desk.guard import MOST_UPLOAD, too_large
from autograder.desk.mistakes import behaviours
from autograder.desk.progress import marking_progress, needing_a_look
from autograder.desk.visit import Visit, folder_of, route
from autograder.errors import InputError
from autograder.exports.upload import FOLDER
from autograder.grading.run import publish
from autograder.reports.folder import GRADES, REPORT

_EXPORT_SWITCHES = ("missing-zero", "individually")
_SCALES = ("--scale", "--no-scale")


def show(visit: Visit) -> Response:
    folder, ledger = visit.folder, visit.folder.graded()
    shared = {
        "task": folder.task,
        "scale": next((word for word in _SCALES if folder.task and word in folder.task.arguments), ""),
        "most": MOST_UPLOAD,
        "too_large": too_large(MOST_UPLOAD),
        "has_token": TOKEN in os.environ,
        "canvas": remembered_address(ledger.store) if ledger else "",
    }
    if ledger is None:
        return visit.page("assignment.html", run=None, title=visit.assignment.config.title, **shared)
    is_exported = folder.task and folder.task.title == "Exporting" and folder.task.exit_code == 0
    return visit.page(
        "assignment.html",
        run=ledger.run,
        title=ledger.run.title,
        grades=ledger.gradebook().grades,
        progress=marking_progress(ledger),
        behaviours=behaviours(ledger),
        to_look_at=len(needing_a_look(ledger)),
        downloads=ledger.downloads(),
        exported=sorted(path.name for path in (folder.out / FOLDER).glob("[!.]*")) if is_exported else [],
        **shared,
    )


def grade(visit: Visit) -> Response:
    def arguments(scratch: Path) -> list[object]:
        words: list[object] = ["grade", visit.assignment.folder, "--out", visit.folder.out]
        if files := visit.uploads("download", scratch / "uploaded files"):
            words.append(files[0] if len(files) == 1 else files[0].parent)
        elif visit.text("do") != "again":
            raise InputError("Choose the download to grade: the LMS's zip, or students' files.")
        words += [f"--roster={path}" for path in visit.uploads("roster", scratch / "roster")[:1]]
        if visit.text("reveal"):
            words.append("--reveal" if visit.text("reveal") == "yes" else "--no-reveal")
        return words + _options(visit, "encoding")

    return _start(visit, "Grading", arguments)


def export(visit: Visit) -> Response:
    def arguments(scratch: Path) -> list[object]:
        switches = [f"--{name}" for name in _EXPORT_SWITCHES if visit.text(name)]
        sheet = visit.uploads("gradebook", scratch)[:1]
        options = [*_scale(visit), *_options(visit, "column"), *_options(visit, "encoding")]
        return ["export", visit.folder.out, *sheet, *switches, *options]

    return _start(visit, "Exporting", arguments)


def canvas(visit: Visit) -> Response:
    """The desk never chooses the host that the token goes to: that is in the server's environment."""
    out, step = visit.folder.out, visit.text("do")
    if step == "pull":
        words = ["canvas", "pull", visit.assignment.folder, "--out", out, *_options(visit, "url"), "--grade"]
        return _start(visit, "Pulling from Canvas", lambda _: words)
    push = ["canvas", "push", out, *_scale(visit)]
    if step == "push":
        return _start(visit, "Pushing to Canvas", lambda _: [*push, *_options(visit, "plan")])
    return _start(visit, "What a push would change", lambda _: [*push, "--dry-run"])


def exported_file(visit: Visit) -> Response:
    return send_file(visit.folder.out / FOLDER, visit.request.path_params["name"])


def present_file(name: str, request: Request) -> Response:
    """It runs outside the folder's thread, so that markers do not wait for every page to be written."""
    out = folder_of(request).out
    publish(out)
    return send_file(out, name)


def _options(visit: Visit, name: str) -> list[str]:
    return [f"--{name}={value}"] if (value := visit.text(name).replace("\0", "")) else []


def _scale(visit: Visit) -> list[str]:
    return [option for option in _SCALES if option == visit.text("scale")]


def _start(visit: Visit, title: str, arguments: Callable[[Path], list[object]]) -> Response:
    """Uploads lie in a folder of their own for as long as the command runs."""
    scratch = Path(mkdtemp(prefix="upload-", dir=visit.request.app.state.course.out / ".desk"))
    clear_up = partial(shutil.rmtree, scratch, ignore_errors=True)
    try:
        visit.folder.start(title, arguments(scratch), visit.marker, clear_up)
    except BaseException:
        clear_up()
        raise
    return visit.redirect()


ROUTES = [
    route("", show),
    route("/grade", grade, "POST"),
    route("/export", export, "POST"),
    route("/canvas", canvas, "POST"),
    route("/upload/{name}", exported_file),
    *(Route(f"/a/{{slug}}/{name}", partial(present_file, name)) for name in (GRADES, REPORT)),
]
