"""Similar work, as the last grading found it."""

from starlette.responses import Response

from autograder.desk.visit import Visit, route
from autograder.reports.similar import failure_note, stored_pairs


def show(visit: Visit) -> Response:
    store = visit.ledger.store
    notice = f"This is {failure}" if (failure := failure_note(store)) else ""
    return visit.page("pairs.html", run=visit.ledger.run, pairs=stored_pairs(store), notice=notice)


ROUTES = [route("/similar", show)]
