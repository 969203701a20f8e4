"""Marking a kind of mistake once: failing answers, grouped by how they behave."""

from collections import defaultdict
from functools import partial
from typing import NamedTuple

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.authoring.known_mistake import answer_source, save_mistake
from autograder.course.outline import QuestionOutline
from autograder.desk.anonymity import without_name
from autograder.desk.listings import submission_cells
from autograder.desk.queue import own_mark
from autograder.desk.visit import Visit, route
from autograder.errors import InputError
from autograder.gradebook import decisions
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.records import Grade, Scope
from autograder.results import Diagnosis, Kind
from autograder.submission.code import is_code

_WITH_CODE = 40  # members whose code is on the page at first


class Behaviour(NamedTuple):
    id: str
    grades: list[Grade]
    known: tuple[Diagnosis, ...]


def behaviours(ledger: Ledger) -> dict[str, list[Behaviour]]:
    """By question, the largest group first."""
    members, known = defaultdict(list), {}
    for grade in ledger.gradebook().grades:
        for failed in ledger.summary(grade).failed:
            members[failed.id, failed.behaviour].append(grade)
            known[failed.id, failed.behaviour] = failed.mistakes
    found = defaultdict(list)
    for (question, id), grades in sorted(members.items(), key=lambda item: (-len(item[1]), item[0])):
        found[question].append(Behaviour(id, grades, known[question, id]))
    return found


def show(visit: Visit, notice: str = "", *, refused: bool = False) -> Response:
    ledger, question = visit.ledger, visit.text("question")
    if question not in [one.id for one in ledger.run.questions]:
        raise HTTPException(404, "No such question has tests.")
    groups = behaviours(ledger)[question]
    position = next((n for n, one in enumerate(groups) if one.id == visit.text("group")), 0)
    shared = {"run": ledger.run, "question": question, "groups": groups, "own_mark": own_mark}
    if not groups:
        return visit.page("mistakes.html", **shared)
    group = groups[position]
    verdicts = next(q for q in ledger.result(group.grades[0]).questions if q.id == question).verdicts
    failed = [(verdict.test, verdict.failure) for verdict in verdicts if verdict.failure]
    test, failure = min(failed, key=lambda pair: len(pair[1].call) or float("inf"))
    marks = [own_mark(grade, question) for grade in group.grades]
    with_code = group.grades if visit.text("all") else group.grades[:_WITH_CODE]
    return visit.page(
        "mistakes.html",
        position=position,
        test=test,
        failure=failure,
        is_attempted=failure.kind not in (Kind.MISSING, Kind.STUB, Kind.NOT_RUN),
        code={grade.student.key: _code(visit, grade, question) for grade in with_code},
        mark=next((mark for mark in marks if mark and mark.scope is Scope.GROUP and not mark.stale), None),
        seen=ledger.position,
        notice=notice,
        refused=refused,
        count_marked=partial(_count_marked, question),
        Scope=Scope,
        **shared,
    )


def mark_group(visit: Visit) -> Response:
    ledger, question, group = visit.ledger, visit.text("question"), _group(visit)
    ticked = set(visit.texts("member"))
    included = [grade.student.key for grade in group.grades if _member_id(grade) in ticked]
    excepted = [grade.student.key for grade in group.grades if _member_id(grade) not in ticked]
    number, is_relative = visit.number("points"), visit.text("points").startswith(("+", "-"))
    try:
        with ledger.store.transaction():
            for keys, is_in in ((included, True), (excepted, False)):
                decisions.give_mark(
                    ledger,
                    keys,
                    question,
                    visit.marker,
                    points=number if is_in and not is_relative else None,
                    change=number if is_in and is_relative else None,
                    comment=visit.text("comment") if is_in else "",
                    scope=Scope.GROUP,
                    seen=visit.integer("seen"),
                )
    except decisions.MarkConflict as conflict:
        return show(visit, f"{conflict} Yours was not saved. This is theirs.", refused=True)
    return show(visit, f"Saved for {len(included)} of {len(group.grades)}.")


def save_known(visit: Visit) -> Response:
    question, group = visit.text("question"), _group(visit)
    sources = [source for grade in group.grades[:_WITH_CODE] if (source := _code(visit, grade, question))]
    if not sources:
        raise InputError("No answer of this group could be taken out of its file.")
    title = visit.text("title") or f"A mistake in `{question}` that has no title yet."
    path = save_mistake(visit.assignment, question, min(sources, key=len), title, visit.text("hint"))
    shown = path.relative_to(visit.folder.course)
    return show(visit, f"Saved as {shown}. Grade again to name it in this class's feedback too.")


def submission(visit: Visit) -> Response:
    cells = submission_cells(visit.ledger, visit.grade(visit.text("key")), with_names=visit.shows_names)
    return visit.page("cells.html", heading="The whole submission", files=cells)


def _group(visit: Visit) -> Behaviour:
    for group in behaviours(visit.ledger)[visit.text("question")]:
        if group.id == visit.text("group"):
            return group
    raise InputError("Nobody's answer behaves like that any more, so nothing was saved.")


def _count_marked(question: str, group: Behaviour) -> int:
    marks = (own_mark(grade, question) for grade in group.grades)
    return sum(not mark.stale for mark in marks if mark)


def _member_id(grade: Grade) -> str:
    """It names the attempt too, so that a form never marks work that came after it was shown."""
    return f"{grade.attempt.digest if grade.attempt else ''} {grade.student.key}"


def _code(visit: Visit, grade: Grade, question: str) -> str:
    outline = visit.assignment.outline().question(question) if visit.folder.assignment_folder else None
    graded, digests = visit.ledger.result(grade).file, grade.attempt.files if grade.attempt else {}
    files = {p: visit.ledger.store.file(digests[p]) for p in digests if is_code(p) or p == graded}
    source = answer_source(files, graded, outline or QuestionOutline(question, (question,)))
    return without_name(source, grade.student)


ROUTES = [
    route("/mistakes", show),
    route("/mistakes", mark_group, "POST"),
    route("/mistakes/submission", submission),
    route("/mistakes/save", save_known, "POST"),
]
