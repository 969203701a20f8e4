"""Similar work, as the last grading found it."""

from starlette.responses import Response

from autograder.desk.visit import Visit, route
from autograder.reports.similar import stored_pairs


def show(visit: Visit) -> Response:
    return visit.page("pairs.html", run=visit.ledger.run, pairs=stored_pairs(visit.ledger.store))


ROUTES = [route("/similar", show)]
