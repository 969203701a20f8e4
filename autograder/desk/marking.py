"""Marking one question at a time."""

import re
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from functools import partial
from hashlib import sha256

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.desk.anonymity import without_name
from autograder.desk.listings import prompt_of, reference_cells, submission_cells
from autograder.desk.queue import SharedAnswer, read_answer
from autograder.desk.visit import Visit, route
from autograder.errors import AutograderError, InputError
from autograder.gradebook import decisions
from autograder.gradebook.facts import MarkGiven
from autograder.gradebook.records import Rubric, RubricEntry
from autograder.reports import wording

_REUSED_COMMENTS = 8


def show(visit: Visit) -> Response:
    question, answers = _queue(visit)
    wanted = next((one for one in answers if one.id == visit.text("answer")), None)
    return _page(visit, wanted or visit.folder.queue(question).next_for(answers, visit.marker))


def save(visit: Visit) -> Response:
    """Stores what the form says, if that is new, and then goes where its button says."""
    question, answers = _queue(visit)
    answer = next((one for one in answers if one.id == visit.text("answer")), None)
    button, _, argument = visit.text("do").partition(":")
    if answer is None:
        notice = "That answer was replaced by a resubmission, so nothing was saved."
        following = visit.folder.queue(question).next_for(answers, visit.marker)
        return _page(visit, following, notice, refused=True)
    try:
        _give_mark(visit, answer, button, argument)
    except decisions.MarkConflict as conflict:
        return _page(visit, answer, f"{conflict} Yours was not saved. This is theirs.", refused=True)
    answers = visit.folder.queue(question).answers(visit.ledger)
    if all(one.id != answer.id for one in answers):
        return _page(visit, None, "That answer has just been replaced by a resubmission.", refused=True)
    position = [one.id for one in answers].index(answer.id)
    if button == "next":
        return _page(visit, visit.folder.queue(question).next_for(answers, visit.marker, answer.id))
    return _page(visit, answers[(position + {"back": -1, "on": 1}.get(button, 0)) % len(answers)])


def undo(visit: Visit) -> Response:
    question, ledger = _queue(visit)[0], visit.ledger
    for entry in reversed(ledger.entries):
        fact = entry.fact
        is_own = entry.author == visit.marker and entry.action not in ledger.undone
        if (
            is_own
            and isinstance(fact, MarkGiven)
            and fact.question == question
            and decisions.is_decision(fact)
        ):
            decisions.undo(ledger, entry.action, visit.marker)
            marked = (a for a in _queue(visit)[1] if any(g.student.key == fact.student for g in a.grades))
            return _page(visit, next(marked, None), "Your last change was undone.")
    raise InputError("You have no mark to undo in this question.")


def edit_rubric(visit: Visit) -> Response:
    question, id, text = _queue(visit)[0], visit.text("item"), visit.text("text")
    if visit.text("do") == "remove":
        decisions.remove_rubric_item(visit.ledger, question, visit.marker, id)
    elif not text:
        raise InputError("A rubric item needs some words. Students read them.")
    else:
        id = id or sha256(f"{visit.ledger.position} {text}".encode()).hexdigest()[:8]
        item = RubricEntry(id, text, visit.number("points") or Fraction(0))
        decisions.edit_rubric(visit.ledger, question, visit.marker, item)
    return show(visit)


def hold(visit: Visit) -> Response:
    visit.folder.queue(_queue(visit)[0]).hold(visit.text("answer"), visit.marker)
    return Response(status_code=204)


def reference(visit: Visit) -> Response:
    cells = reference_cells(visit.assignment, visit.text("question"))
    return visit.page("cells.html", heading="The reference", files=cells)


def submission(visit: Visit) -> Response:
    for answer in _queue(visit)[1]:
        if answer.id == visit.text("answer"):
            cells = submission_cells(visit.ledger, answer.grades[0], with_names=visit.shows_names)
            return visit.page("cells.html", heading="The whole submission", files=cells)
    raise HTTPException(404, "That answer was replaced by a resubmission.")


def _queue(visit: Visit) -> tuple[str, list[SharedAnswer]]:
    if (question := visit.text("question")) not in visit.ledger.run.manual:
        raise HTTPException(404, "No such question is marked by hand.")
    return question, visit.folder.queue(question).answers(visit.ledger)


def _give_mark(visit: Visit, answer: SharedAnswer, button: str, item: str) -> None:
    offered = {each.id for each in visit.ledger.run.rubrics.get(answer.question, Rubric()).items}
    items = [id for id in visit.texts("items") if id in offered] if visit.text("by_rubric") else None
    points, comment = visit.number("points"), visit.text("comment")
    if button == "toggle":
        items, points = sorted({*(items or ())} ^ {item}), None
        # Taking the last item off is a change of mind, not a verdict of no points.
        items = items or None
    elif button == "none":
        # A rubric that is begun later may count down from full marks, which must not lift this one.
        items, points = ([], None) if offered else (None, Fraction(0))
    elif button != "save" and _state(points, comment) == visit.text("shown"):
        return
    decisions.give_mark(
        visit.ledger,
        [grade.student.key for grade in answer.grades],
        answer.question,
        visit.marker,
        points=points,
        items=None if items is None else tuple(items),
        comment=comment,
        seen=visit.integer("seen"),
        bases={grade.student.key: grade.basis(answer.question) for grade in answer.grades},
    )


def _state(points: Fraction | None, comment: str) -> str:
    """Tells whether the marker has typed anything since the page was shown."""
    return sha256(f"{wording.points(points)} {comment}".encode(errors="replace")).hexdigest()[:16]


def _prompt(visit: Visit, question: str) -> str:
    known, fingerprint = visit.folder.queue(question).prompts, visit.ledger.run.fingerprint
    if fingerprint not in known:
        known[fingerprint] = ""
        with suppress(AutograderError):  # marking goes on while somebody edits the assignment
            known[fingerprint] = prompt_of(visit.assignment, question)
    return known[fingerprint]


def _page(visit: Visit, answer: SharedAnswer | None, notice: str = "", *, refused: bool = False) -> Response:
    (question, answers), ledger = _queue(visit), visit.ledger
    marks = [mark for one in answers if (mark := one.marks[0])]
    shared = {
        "run": ledger.run,
        "question": question,
        "count": len(answers),
        "marked": sum(one.is_marked for one in answers),
        "notice": notice,
        "refused": refused,
    }
    if answer is None:
        return visit.page("marked.html", first=answers[0].id if answers else "", **shared)
    position = [one.id for one in answers].index(answer.id)
    answer, queue = answers[position], visit.folder.queue(question)
    queue.hold(answer.id, visit.marker)
    found = [(mark, grade) for mark, grade in zip(answer.marks, answer.grades, strict=True) if mark]
    mark, grade = max(found, key=lambda pair: not pair[0].stale, default=(None, answer.grades[0]))
    facts = (entry.fact for entry in ledger.about(grade.student.key) if mark and entry.action == mark.action)
    given = next((fact for fact in facts if isinstance(fact, MarkGiven)), MarkGiven("", question, ""))
    comment = re.sub(r"\r\n?", "\n", mark.comment).strip() if mark else ""  # as a form sends it back
    comments = Counter(line for each in marks for line in each.comment.split("\n") if line)
    return visit.page(
        "marking.html",
        shared=answer,
        answer=read_answer(ledger, answer),
        hide=str if visit.shows_names else partial(without_name, student=answer.grades[0].student),
        position=position + 1,
        prompt=ledger.run.prompts.get(question) or _prompt(visit, question),
        mark=mark,
        given=given,
        unsaved=visit.text("comment") if refused and visit.text("comment") != comment else "",
        differ=len({(each.points, each.comment) for each, _ in found if not each.stale}) > 1,
        shown=_state(given.points, comment),
        rubric=ledger.run.rubrics.get(question, Rubric()),
        comments=[text for text, _ in comments.most_common(_REUSED_COMMENTS)],
        reader=queue.reader_of(answer.id, visit.marker),
        seen=ledger.position,
        **shared,
    )


ROUTES = [
    route("/mark", show),
    route("/mark", save, "POST"),
    route("/mark/undo", undo, "POST"),
    route("/mark/rubric", edit_rubric, "POST"),
    route("/mark/hold", hold, "POST"),
    route("/mark/reference", reference),
    route("/mark/submission", submission),
]
