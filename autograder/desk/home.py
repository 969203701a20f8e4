"""The pages of the whole course: its assignments, its markers and its term."""

from functools import partial
from typing import NamedTuple

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from autograder.desk.course import Course, GradedFolder
from autograder.desk.downloads import send_file
from autograder.desk.guard import SIGN_IN
from autograder.desk.markers import Markers
from autograder.desk.pages import page
from autograder.desk.progress import marking_progress, needing_a_look
from autograder.desk.tasks import Task
from autograder.errors import AutograderError, InputError
from autograder.gradebook.store import STORE

_TERM = "term"


class AssignmentRow(NamedTuple):
    folder: GradedFolder
    title: str
    students: int = 0
    marked: int = 0
    to_mark: int = 0
    to_look_at: int = 0
    problem: str = ""


async def assignments(request: Request) -> Response:
    folders = await run_in_threadpool(request.app.state.course.folders)
    rows = [await folder.run(partial(_row, folder)) for folder in folders]
    return page("home.html", marker=request.state.marker, rows=rows)


async def markers(request: Request) -> Response:
    everyone: Markers = request.app.state.markers
    if not request.state.marker.is_first:
        raise HTTPException(403, f"Only {everyone.all[0].name} makes and revokes links.")
    link = name = ""
    if request.method == "POST":
        form = await request.form()
        name = str(form.get("name", ""))
        if form.get("do") == "revoke":
            everyone.revoke(name)
        elif form.get("do") == "rename":
            everyone.rename_first(name)
        else:
            link = (
                f"{request.app.state.url or str(request.base_url).rstrip('/')}{SIGN_IN}{everyone.add(name)}"
            )
    return page("markers.html", marker=everyone.all[0], markers=everyone.all, link=link, name=name)


async def names(request: Request) -> Response:
    """Each marker chooses for their own browser whether names are shown while marking."""
    back = str((await request.form()).get("back", ""))
    response = RedirectResponse(back if back.startswith("/a/") else "/", 303)
    response.set_cookie("names", "hidden" if request.cookies.get("names") == "shown" else "shown")
    return response


async def term(request: Request) -> Response:
    course: Course = request.app.state.course
    graded = [folder for folder in await run_in_threadpool(course.folders) if (folder.out / STORE).is_file()]
    if request.method == "POST":
        slugs = (await request.form()).getlist("folder")
        if not (chosen := [folder.out for folder in graded if folder.slug in slugs]):
            raise InputError("Tick at least one assignment.")
        if not (course.task and course.task.is_running):
            arguments = ["term", *chosen, "--out", course.out / _TERM]
            course.task = Task("Adding up the term", arguments, course.folder, request.state.marker.name)
        return RedirectResponse("/term", 303)
    is_written = (course.out / _TERM / "term.csv").is_file()
    return page(
        "term_form.html", marker=request.state.marker, graded=graded, task=course.task, is_written=is_written
    )


async def term_file(request: Request) -> Response:
    return send_file(request.app.state.course.out / _TERM, request.path_params["name"])


def _row(folder: GradedFolder) -> AssignmentRow:
    try:
        if (ledger := folder.graded()) is None:
            return AssignmentRow(folder, folder.assignment().config.title)
        progress = marking_progress(ledger).values()
        marked, answers = sum(each.marked for each in progress), sum(each.answers for each in progress)
        students = len(ledger.gradebook().grades)
        return AssignmentRow(folder, ledger.run.title, students, marked, answers, len(needing_a_look(ledger)))
    except AutograderError as error:
        return AssignmentRow(folder, folder.name, problem=str(error))


ROUTES = [
    Route("/", assignments),
    Route("/markers", markers, methods=["GET", "POST"]),
    Route("/names", names, methods=["POST"]),
    Route("/term", term, methods=["GET", "POST"]),
    Route("/term/{name}", term_file),
]
