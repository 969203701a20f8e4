"""report.html: one file for staff, with every student's failures and code inside it."""

import zlib
from base64 import b64encode
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from hashlib import sha256

import msgspec
from markupsafe import Markup

from autograder.gradebook.records import Grade, Gradebook, Run, add_up
from autograder.reports.listings import listings
from autograder.reports.overview import Overview, totals
from autograder.reports.pages import asset, render
from autograder.reports.similar import ShownPair
from autograder.reports.wording import lateness, points
from autograder.results import Result

BINS = 10


def student_part(run: Run, grade: Grade, result: Result, code: Mapping[str, bytes]) -> bytes:
    """What the report shows of one student, packed. The page unpacks it when staff open them."""
    html = render("student.html", run=run, grade=grade, result=result)
    return zlib.compress(msgspec.json.encode({"html": html, "code": listings(code, result)}), 3)


def report_page(
    book: Gradebook, overview: Overview, part: Callable[[str], bytes], pairs: list[ShownPair]
) -> Iterator[bytes]:
    """The page in pieces, so that the whole never has to be in memory. `part` takes a student's key."""
    run, scores = book.run, totals(book.grades)
    position = {grade.student.key: index for index, grade in enumerate(book.grades)}

    def cohort(keys: Iterable[str]) -> str:
        return ",".join(map(str, sorted(position[key] for key in keys)))

    script = asset("report.js")
    rows = [_row(grade, grade.student.key in overview.concerning) for grade in book.grades]
    yield render(
        "report.html",
        run=run,
        grades=book.grades,
        names=_names(book),
        overview=overview,
        pairs=pairs,
        concerning=overview.concerning,
        median=_rounded(add_up([scores[len(scores) // 2], scores[~(len(scores) // 2)]]) / 2)
        if scores
        else None,
        mean=_rounded(add_up(scores) / len(scores)) if scores else None,
        perfect=len(scores) - bisect_left(scores, run.possible) if run.possible else 0,
        bins=_histogram(book),
        cohort=cohort,
        rows=Markup(msgspec.json.encode(rows).decode().replace("<", "\\u003c")),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    ).encode()
    yield b'\n<script type="text/plain" id="parts">'
    for grade in book.grades:
        yield b64encode(part(grade.student.key)) + b"\n"
    yield b"</script>\n</html>\n"


def _row(grade: Grade, needs_a_look: bool) -> dict[str, object]:
    student = grade.student
    return {
        "key": student.key,
        "name": student.name,
        "also": " ".join([*student.ids, student.group]),
        "status": ", ".join(
            filter(None, [grade.status, lateness(grade.days_late), "in doubt" * bool(grade.doubts)])
        ),
        "look": needs_a_look,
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
