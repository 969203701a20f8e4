"""report.html: one file for staff, with every student's failures and code inside it."""

import zlib
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from hashlib import sha256
from statistics import mean, median

import msgspec
from markupsafe import Markup

from autograder.gradebook.records import Grade, Gradebook, Run
from autograder.reports.listings import listings
from autograder.reports.overview import Overview, concerns, totals
from autograder.reports.pages import asset, render
from autograder.reports.wording import lateness, points
from autograder.results import Result

BINS = 10


class ClassReport:
    """Each student's part is rendered and packed as they are graded, and unpacked when staff open it."""

    def __init__(self, run: Run) -> None:
        self.overview = Overview()
        self._run = run
        self._packed: dict[str, bytes] = {}
        self._concerning: set[str] = set()

    def add(self, grade: Grade, result: Result, code: Mapping[str, bytes]) -> None:
        self.overview.add(grade, result)
        if concerns(grade, result):
            self._concerning.add(grade.student.key)
        html = render("student.html", run=self._run, grade=grade, result=result)
        part = msgspec.json.encode({"html": html, "code": listings(code, result)})
        self._packed[grade.student.key] = zlib.compress(part, 3)

    def page(self, book: Gradebook) -> Iterator[bytes]:
        """In pieces, so that the whole never has to be in memory."""
        run, scores = book.run, totals(book.grades)
        position = {grade.student.key: index for index, grade in enumerate(book.grades)}

        def cohort(keys: Iterable[str]) -> str:
            return ",".join(map(str, sorted(position[key] for key in keys)))

        script = asset("report.js")
        yield render(
            "report.html",
            run=run,
            grades=book.grades,
            names=_names(book),
            overview=self.overview,
            concerning=self._concerning,
            median=_rounded(median(scores)) if scores else None,
            mean=_rounded(mean(scores)) if scores else None,
            perfect=sum(score >= run.possible for score in scores) if run.possible else 0,
            bins=_histogram(book),
            cohort=cohort,
            rows=Markup(
                msgspec.json.encode(list(map(self._row, book.grades))).decode().replace("<", "\\u003c")
            ),
            script=script,
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        ).encode()
        yield b'\n<script type="text/plain" id="parts">'
        for grade in book.grades:
            yield b64encode(self._packed[grade.student.key]) + b"\n"
        yield b"</script>\n</html>\n"

    def _row(self, grade: Grade) -> dict[str, object]:
        student = grade.student
        return {
            "key": student.key,
            "name": student.name,
            "also": " ".join([*student.ids, student.group]),
            "status": ", ".join(filter(None, [grade.status, lateness(grade.days_late)])),
            "look": student.key in self._concerning,
            "points": [points(value) for value in [grade.total, *grade.points.values()]],
        }


def _names(book: Gradebook) -> dict[str, str]:
    """By key. Namesakes go by their keys."""
    students = [grade.student for grade in book.grades]
    bearers = Counter(student.name for student in students)
    return {one.key: one.name if one.name and bearers[one.name] == 1 else one.key for one in students}


def _rounded(value: Fraction) -> str:
    return points(round(value, 1))


def _histogram(book: Gradebook) -> list[list[str]]:
    """Students by tenth of the points possible. The last bin includes full marks."""
    bins: list[list[str]] = [[] for _ in range(BINS)]
    possible = book.run.possible or 1
    for grade in book.grades:
        if grade.total is not None:
            bins[min(BINS - 1, grade.total * BINS // possible)].append(grade.student.key)
    return bins
