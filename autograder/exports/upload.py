"""Writes the files that a TA uploads, and says what is in them."""

from collections import defaultdict
from pathlib import Path

from autograder.course.policy import Policy
from autograder.errors import InputError
from autograder.exports import rows as student_rows
from autograder.exports.feedback import FeedbackPlan, plan_feedback, write_feedback
from autograder.exports.grades import GradeFile, Options, fill_in, for_canvas
from autograder.exports.rows import StudentRow
from autograder.exports.sheets import layout_of
from autograder.files import replacing, write_whole
from autograder.gradebook.records import ROSTER, Gradebook
from autograder.grading.present import present_gradebook
from autograder.intake import Roster, read_roster
from autograder.intake.lms import blackboard, brightspace, canvas, moodle

FOLDER = "upload"

_IMPORT_AT = {
    canvas.LMS: "Grades > Import",
    moodle.LMS: "the assignment's Upload grading worksheet",
    blackboard.LMS: "Gradebook > Upload (in the Original view, Grade Center > Work Offline > Upload)",
    brightspace.LMS: "Grades > Enter Grades > Import",
}
_HAND_OUT_AT = {
    canvas.LMS: "the assignment's Re-Upload Submissions",
    moodle.LMS: "the assignment's Upload multiple feedback files in a zip, after the grades: "
    "Moodle skips a worksheet that is older than the feedback",
    brightspace.LMS: "the assignment's Add Feedback Files",
}


def export(out: Path, gradebook: Path | None, options: Options) -> list[str]:
    """Write to `out`/upload, and give the lines to show."""
    book = present_gradebook(out)
    sheet = read_roster(gradebook, options.encoding) if gradebook else None
    lms = _target(book, sheet, out)
    rows = _rows(book, sheet, out, options)
    file = fill_in(book.run, sheet, rows, options) if sheet else for_canvas(book.run, rows, options)
    plan = plan_feedback(rows, lms)
    path, feedback = out / FOLDER / file.name, out / FOLDER / f"{lms.lower()}-feedback.zip"
    if gradebook and path.resolve() == gradebook.resolve():
        raise InputError(f"{gradebook} is the file that this command writes. Give the export from {lms}.")
    # What an earlier export wrote must not be uploaded in place of what this one leaves out.
    for old in (path, feedback):
        old.unlink(missing_ok=True)
    if not file.count and not plan.places:
        raise InputError("\n".join(["There is no grade to export.", *_left_out(file)]))
    write_whole(path, file.content)
    lines = [f"{path}: grades for {file.count}, in column {file.column!r}. Upload it at {_IMPORT_AT[lms]}."]
    if plan.places:
        with replacing(feedback) as target:
            write_feedback(target, out, book, plan.places)
        lines.append(f"{feedback}: feedback for {len(plan.reached)}. Upload it at {_HAND_OUT_AT[lms]}.")
    else:
        lines.append(f"There is no feedback zip for {lms}. Each student's page is in {out / 'feedback'}.")
    return [*lines, *_without_feedback(plan, lms), *_changes(file, lms), *_left_out(file), *_notes(file)]


def _target(book: Gradebook, sheet: Roster | None, out: Path) -> str:
    if sheet:
        layout_of(sheet)  # refuses a table that no LMS made
        return sheet.lms
    students = (grade.student for grade in book.grades)
    if any(who.account.startswith(canvas.LMS) or who.return_path.startswith("anon_") for who in students):
        return canvas.LMS
    raise InputError(
        "Name the gradebook to fill in: the file that Canvas, Blackboard or Brightspace exports, "
        f"or Moodle's grading worksheet.\n  autograder export {out} GRADEBOOK.csv"
    )


def _rows(book: Gradebook, sheet: Roster | None, out: Path, options: Options) -> list[StudentRow]:
    rows = student_rows.pair(book, sheet) if sheet else student_rows.without_sheet(book)
    if sheet and sheet.lms == moodle.LMS:
        graded_with = read_roster(out / ROSTER, options.encoding) if (out / ROSTER).is_file() else None
        unseen = student_rows.unseen_in_moodle(rows, graded_with, book.run.policy or Policy())
        rows = student_rows.hold(rows, unseen)
    if (not sheet or sheet.lms == canvas.LMS) and not options.individually:
        rows = student_rows.hold(rows, student_rows.uneven_canvas_groups(rows))
    if sheet and options.missing_zero:
        rows = student_rows.hold(rows, student_rows.doubts_about_zero(rows, book, sheet))
    return rows


def _without_feedback(plan: FeedbackPlan, lms: str) -> list[str]:
    lines = []
    if plan.places and plan.no_place:
        lines.append(f"{lms} has no file of theirs to attach feedback to: {'; '.join(plan.no_place)}")
    if plan.private:
        lines.append(
            f"{lms} would show their feedback to their whole group, and it differs between members, "
            f"so send them their own pages: {'; '.join(plan.private)}"
        )
    return lines


def _changes(file: GradeFile, lms: str) -> list[str]:
    lines = []
    if file.zeros:
        lines += ["", f"Given 0 for handing nothing in ({len(file.zeros)}): {'; '.join(file.zeros)}"]
    if file.replaced:
        lines += ["", f"Changes to grades that are already in {lms}:"]
        lines += [f"  {who}: {change}" for who, change in file.replaced]
    return lines


def _left_out(file: GradeFile) -> list[str]:
    by_reason = defaultdict(list)
    for who, reason in file.left_out:
        by_reason[reason].append(who)
    lines = []
    for reason, names in by_reason.items():
        who = "; ".join(names)
        is_sentence = reason.endswith(".")
        lines.append(f"  {who}: {reason}" if is_sentence else f"  {reason} ({len(names)}): {who}")
    return ["", "Left out, so their grades stay as they are:", *lines] if lines else []


def _notes(file: GradeFile) -> list[str]:
    return ["", *file.notes] if file.notes else []
