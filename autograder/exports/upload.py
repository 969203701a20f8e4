"""Writes the files that a TA uploads, and says what is in them."""

from collections import defaultdict
from pathlib import Path

from autograder.errors import InputError
from autograder.exports.feedback import write_feedback
from autograder.exports.grades import GradeFile, Options, fill_in, for_canvas
from autograder.files import replacing
from autograder.gradebook import read_gradebook
from autograder.gradebook.records import Grade, Gradebook
from autograder.intake.lms import blackboard, brightspace, canvas, moodle
from autograder.intake.roster import read_roster
from autograder.results import Status

FOLDER = "upload"

_MOST_NAMED = 20
_IMPORT_AT = {
    canvas.LMS: "Grades > Import",
    moodle.LMS: "the assignment's Upload grading worksheet",
    blackboard.LMS: "Grade Center > Work Offline > Upload",
    brightspace.LMS: "Grades > Enter Grades > Import",
}
_HAND_OUT_AT = {
    canvas.LMS: "the assignment's Re-Upload Submissions",
    moodle.LMS: "the assignment's Upload multiple feedback files in a zip",
    brightspace.LMS: "the assignment's Add Feedback Files",
}


def export(out: Path, gradebook: Path | None, options: Options) -> list[str]:
    """Write to `out`/upload, and give the lines to show."""
    book = read_gradebook(out)
    if gradebook:
        sheet = read_roster(gradebook)
        lms, file = sheet.lms, fill_in(book, sheet, options)
    elif any(_lms_of(grade) == canvas.LMS for grade in book.grades):
        lms, file = canvas.LMS, for_canvas(book, options)
    else:
        raise InputError(
            "Name the gradebook to fill in: the file that Canvas, Blackboard or Brightspace exports, "
            f"or Moodle's grading worksheet.\n  autograder export {out} GRADEBOOK.csv"
        )
    path = out / FOLDER / file.name
    if gradebook and path.resolve() == gradebook.resolve():
        raise InputError(f"{gradebook} is the file that this command writes. Give the export from {lms}.")
    # An id that matched no row may be somebody else's, as a Moodle team's is.
    final = [g for g in book.grades if g.total is not None and g.student.key not in file.unmatched]
    answerable = {g.student.key for g in final if g.student.return_path and _lms_of(g) == lms}
    if not file.count and not answerable:
        raise InputError("\n".join(["There is no grade to export.", *_left_out(file)]))
    with replacing(path) as target:
        target.write(file.content)
    lines = [f"{path}: grades for {file.count}, in column {file.column!r}. Upload it at {_IMPORT_AT[lms]}."]
    lines.append(_export_feedback(book, out, lms, answerable))
    if answerable and (others := [g.student.key for g in final if g.student.key not in answerable]):
        lines.append(f"{lms} has no file of theirs to attach feedback to: {_named(others)}")
    if unread := [g.student.key for g in book.grades if g.status is Status.UNREADABLE]:
        lines += ["", f"Their work cannot be read and passed no test, so look first: {_named(unread)}"]
    if file.zeros:
        lines += ["", f"Given 0 for handing nothing in ({len(file.zeros)}): {_named(file.zeros)}"]
    if file.replaced:
        lines += ["", f"Changes to grades that are already in {lms}:"]
        lines += [f"  {who}: {change}" for who, change in file.replaced]
    return lines + _left_out(file) + (["", *file.notes] if file.notes else [])


def _export_feedback(book: Gradebook, out: Path, lms: str, keys: set[str]) -> str:
    path = out / FOLDER / f"{lms.lower()}-feedback.zip"
    if not keys:
        return f"There is no feedback zip for {lms}. Each student's page is in {out / 'feedback'}."
    with replacing(path) as target:
        write_feedback(target, out, book, keys)
    return f"{path}: feedback for {len(keys)}. Upload it at {_HAND_OUT_AT[lms]}."


def _lms_of(grade: Grade) -> str:
    anonymous = grade.student.return_path.startswith("anon_")
    return canvas.LMS if anonymous else grade.student.account.partition(":")[0]


def _left_out(file: GradeFile) -> list[str]:
    by_reason = defaultdict(list)
    for who, reason in file.left_out:
        by_reason[reason].append(who)
    lines = [f"  {reason} ({len(names)}): {_named(names)}" for reason, names in by_reason.items()]
    return ["", "Left out, so their grades stay as they are:", *lines] if lines else []


def _named(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return "; ".join(names[:_MOST_NAMED]) + (f"; and {more} more" if more > 0 else "")
