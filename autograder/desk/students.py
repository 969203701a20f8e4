"""Students one by one: who needs a look, their attempts and history, and staff's decisions."""

from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from starlette.responses import HTMLResponse, Response

from autograder.desk.downloads import APART
from autograder.desk.guard import MOST_UPLOAD, too_large
from autograder.desk.listings import submission_cells
from autograder.desk.progress import needing_a_look
from autograder.desk.visit import Visit, route
from autograder.errors import InputError
from autograder.gradebook import decisions
from autograder.gradebook.facts import Entry, MarkGiven
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.reading import numbered_versions
from autograder.gradebook.records import TOTAL
from autograder.grading.deciding import TypedDecisions
from autograder.grading.steps import collect_for
from autograder.reports.history import describe
from autograder.reports.pages import feedback_page

_RECENT = 30


class HistoryRow(NamedTuple):
    entry: Entry
    text: str
    is_undone: bool
    is_decision: bool


def everyone(visit: Visit) -> Response:
    ledger, wanted = visit.ledger, visit.text("find").casefold()
    grades = [
        grade
        for grade in ledger.gradebook().grades
        if wanted in " ".join([grade.student.key, grade.student.name, *grade.student.ids]).casefold()
    ]
    return visit.page("students.html", run=ledger.run, grades=grades)


def look(visit: Visit) -> Response:
    ledger = visit.ledger
    others = [
        e for e in ledger.entries if not isinstance(e.fact, MarkGiven) and decisions.is_decision(e.fact)
    ]
    history = _history(ledger, others)[:_RECENT]
    return visit.page("look.html", run=ledger.run, grades=needing_a_look(ledger), history=history)


def student(visit: Visit) -> Response:
    grade, ledger = visit.grade(visit.text("key")), visit.ledger
    return visit.page(
        "person.html",
        run=ledger.run,
        grade=grade,
        result=ledger.result(grade),
        versions=numbered_versions(grade),
        history=_history(ledger, ledger.history(grade.student.key)),
        most=MOST_UPLOAD,
        too_large=too_large(MOST_UPLOAD),
    )


def feedback(visit: Visit) -> Response:
    grade = visit.grade(visit.text("key"))
    return HTMLResponse(feedback_page(visit.ledger.run, grade, visit.ledger.result(grade)), headers=APART)


def code(visit: Visit) -> Response:
    cells = submission_cells(visit.ledger, visit.grade(visit.text("key")), with_names=True)
    return visit.page("cells.html", heading="The whole submission", files=cells)


def decide(visit: Visit) -> Response:
    ledger, text, key = visit.ledger, visit.text, visit.text("key")
    typed = TypedDecisions(ledger, visit.marker)
    actions: dict[str, Callable[[], object]] = {
        "settle": lambda: _settle(visit),
        "count": lambda: typed.count(key, text("attempt")),
        "time": lambda: typed.time(key, text("when"), text("attempt")),
        "points": lambda: typed.points(key or "everyone", text("points"), text("question"), text("comment")),
        "give": lambda: decisions.give_work(
            ledger, visit.grade(key).student.key, ledger.finder.one(text("to")), visit.marker
        ),
        "correct": lambda: _correct(visit),
        "request": lambda: decisions.request_regrade(
            ledger, visit.grade(key).student.key, text("question") or TOTAL, text("comment"), visit.marker
        ),
        "withdraw": lambda: typed.withdraw(text("action")),
        "zone": lambda: typed.zone(text("zone")),
        "undo": lambda: typed.undo(visit.integer("action")),
    }
    if text("do") not in actions:
        raise InputError("There is no such decision.")
    actions[text("do")]()
    is_busy = visit.folder.task and visit.folder.task.is_running
    if ledger.ungraded() and visit.folder.assignment_folder and not is_busy:
        arguments = ["grade", visit.folder.assignment_folder, "--out", visit.folder.out]
        visit.folder.start("Grading", arguments, visit.marker)
        return visit.redirect()
    if key in ledger.people.by_key and text("back") != "look":
        return visit.redirect("/student", key=key)
    return visit.redirect("/look")


def _settle(visit: Visit) -> None:
    grade = visit.grade(visit.text("key"))
    if not set(visit.texts("shown")).issuperset(" ".join(t.split()) for t in (*grade.doubts, *grade.flags)):
        raise InputError("Something new has come up for this student. Reload the page, and look again.")
    decisions.settle(visit.ledger, [grade.student.key], visit.marker)


def _correct(visit: Visit) -> None:
    with TemporaryDirectory() as folder:
        if not (files := visit.uploads("file", Path(folder))):
            raise InputError("Choose the file first.")
        collect_for(visit.ledger, files[0], visit.grade(visit.text("key")).student.key, visit.marker)


def _history(ledger: Ledger, entries: Iterable[Entry]) -> list[HistoryRow]:
    """A row for each action, the latest first."""
    firsts = [next(together) for _, together in groupby(entries, key=lambda entry: entry.action)]
    return [
        HistoryRow(entry, describe(entry), entry.action in ledger.undone, decisions.is_decision(entry.fact))
        for entry in reversed(firsts)
    ]


ROUTES = [
    route("/students", everyone),
    route("/look", look),
    route("/student", student),
    route("/student/feedback", feedback),
    route("/student/code", code),
    route("/decide", decide, "POST"),
]
