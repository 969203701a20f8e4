"""The same uploads give the same grade, however they are split over downloads, and in any order of those."""

from itertools import count, permutations, product

import pytest
from scripted import decide, run
from small_course import RIGHT, SQUARES, write_assignment
from support import autograder, read_grades, write_files

from autograder.course.policy import Policy
from autograder.gradebook import read_gradebook

DAILY = {"due": "2026-03-05", "time_zone": "UTC", "late_percent_per_day": 10}
GOOD, WEAK = ("hw.py", "right right"), ("hw.py", "right 0")
REPORT, DAMAGED = ("report.pdf", "%PDF"), ("hw.zip", "cut short")
WORKSHEET = "Identifier,Full name,Status,Due date,Grade,Last modified (submission),Last modified (grade)\n"

# Each of these lays out Ann's uploads, given as {day of March: (file, text)}, as one system does.


def blackboard(uploads):
    return {
        f"in/hw_ann_attempt_2026-03-0{day}-10-00-00_{file}": text for day, (file, text) in uploads.items()
    }


def brightspace(uploads):
    names = ["Ann Ash", "Ash, Ann"]
    return {
        f"in/7-88 - {names[day % 2]} - Mar {day}, 2026 1000 AM/{file}": text
        for day, (file, text) in uploads.items()
    }


def gradescope(uploads):
    entry = "submission_{0}:\n  :submitters:\n  - :email: a@b.edu\n  :created_at: 2026-03-0{0} 10:00:00 Z\n"
    files = {f"in/submission_{day}/{file}": text for day, (file, text) in uploads.items() if file}
    return files | {"in/submission_metadata.yml": "".join(map(entry.format, uploads))}


def canvas(uploads):
    return {f"in/ashann_11_90{day}_{file}": text for day, (file, text) in uploads.items()}


def moodle(uploads):
    ((day, (file, text)),) = uploads.items()
    row = f"Participant 7,Ann Ash,Submitted for grading,5 March 2026 23:59,,{day} March 2026 10:00,-\n"
    return {f"in/Ann Ash_7_assignsubmission_file/{file}": text, "roster.csv": WORKSHEET + row}


def folder(uploads):
    return {f"in/ann/{file}": text for file, text in uploads.values()}


def histories(system, days):
    """Every split of the days over downloads, in every order. With the whole first or last, if it can be."""
    if system in (canvas, moodle, folder):  # these show one upload at a time
        return [[[day] for day in order] for order in permutations(days)]
    splits = [
        [[day for day, place in zip(days, places, strict=True) if place == n] for n in range(max(places) + 1)]
        for places in product(range(len(days)), repeat=len(days))
    ]
    return [split for split in splits if all(split)] + [
        history for day in days for history in ([days, [day]], [[day], days])
    ]


@pytest.fixture
def grade(tmp_path):
    """Grades downloads in turn into a new folder, and gives that."""
    places = (tmp_path / str(number) for number in count())

    def graded(downloads, **options):
        out = next(places)
        for files in downloads:
            place = write_files(next(places), files)
            roster = place / "roster.csv" if "roster.csv" in files else None
            run(place / "in", out, roster=roster, **options)
        return out

    return graded


def outcomes(grade, system, uploads, **policy):
    """Ann's total, doubts and flags, for each history that gives others."""
    found = set()
    for history in histories(system, list(uploads)):
        downloads = [system({day: uploads[day] for day in days}) for days in history]
        (ann,) = read_gradebook(grade(downloads, policy=Policy(**policy))).grades
        found.add((ann.total, " ".join(ann.doubts), " ".join(flag.partition(":")[0] for flag in ann.flags)))
    return found


@pytest.mark.parametrize("system", [blackboard, brightspace, gradescope, canvas, moodle])
@pytest.mark.parametrize(
    ("uploads", "policy", "total", "flag"),
    [
        ({3: WEAK, 4: GOOD, 8: REPORT}, {}, 5, "The last upload holds no code, and does not count"),
        ({2: REPORT, 3: GOOD, 4: WEAK}, {"attempts": 2}, 3, ""),
        ({3: GOOD, 4: WEAK}, {"count": "best"}, 5, ""),
        (
            {3: GOOD, 4: ("tools.py", "right 0")},
            {},
            3,
            "The last attempt has tools and the one before has hw",
        ),
    ],
    ids=["a late report", "a report uses no attempt", "the best", "two parts"],
)
def test_every_split_and_order_gives_one_grade(grade, system, uploads, policy, total, flag):
    dated = {} if system is canvas else DAILY
    ((got, doubts, flags),) = outcomes(grade, system, uploads, **dated, **policy)
    assert (got, doubts, flags.partition(". ")[0]) == (total, "", flag)


def test_a_report_displaces_no_code_in_a_plain_folder(grade):
    assert {(total, doubts) for total, doubts, _ in outcomes(grade, folder, {3: GOOD, 4: REPORT})} == {
        (5, "")
    }


@pytest.mark.parametrize(
    "uploads", [{3: GOOD, 4: DAMAGED}, {3: GOOD, 4: ("hw.7z", "7z")}, {3: REPORT, 4: ("notes.pdf", "%PDF")}]
)
def test_an_upload_that_may_hold_code_or_has_no_rival_is_in_doubt(grade, uploads):
    ((total, doubts, _),) = outcomes(grade, blackboard, uploads)
    assert total == 0 and doubts.startswith("Unreadable")


def test_a_submission_that_gradescopes_export_lacks_is_in_doubt(grade):
    ((_, doubts, _),) = outcomes(grade, gradescope, {3: GOOD, 4: ("", "")})
    assert "does not hold it" in doubts


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("system", "bad"), [(blackboard, DAMAGED), (canvas, DAMAGED), (gradescope, ("", ""))]
)
def test_a_damaged_copy_of_an_upload_yields_to_a_whole_one(grade, system, bad, order):
    out = grade([system({3: GOOD}), system({3: bad})][::order], policy=Policy(attempts=1))
    (ann,) = read_gradebook(out).grades
    assert (ann.total, ann.doubts, ann.flags) == (5, (), ())


@pytest.mark.parametrize(("text", "is_in_doubt"), [("right 0", True), ("right  right", False)])
@pytest.mark.parametrize("history", [["34"], ["3", "4"], ["4", "3"], ["3", "34"], ["34", "3"]])
def test_dates_that_cannot_be_read_are_a_doubt_if_the_order_matters(grade, history, text, is_in_doubt):
    texts = {"3": "right right", "4": text}
    out = grade({f"in/7-88 - Ann - Mär {d}, 2026 905/hw.py": texts[d] for d in days} for days in history)
    (ann,) = read_gradebook(out).grades
    assert "dates cannot be read" in " ".join(ann.doubts if is_in_doubt else ann.flags)
    assert bool(ann.doubts) == is_in_doubt
    decide(out, "count", "Ann_7", "1")
    assert not read_gradebook(out).grades[0].doubts


def test_staff_may_still_choose_the_upload_with_no_code(grade):
    out = grade([blackboard({3: GOOD}), blackboard({4: REPORT})])
    assert "an upload with no code" in (out / "feedback/ann.html").read_text()
    assert "ann: 5 -> 0" in decide(out, "count", "ann", "replaced-1")


def test_the_judge_tells_a_report_from_code_under_another_name(tmp_path):
    assignment, out = write_assignment(tmp_path), tmp_path / "out"
    for name, uploads in [("b", {4: ("hw.txt", RIGHT), 5: REPORT}), ("a", {3: ("hw.py", SQUARES)})]:
        autograder(
            "grade", assignment, write_files(tmp_path / name, blackboard(uploads)) / "in", "--out", out
        )
    ann = read_grades(out)["ann"]
    assert ann["total"] == "7" and "The last upload holds no code" in ann["notes"]


def test_a_file_that_was_set_aside_is_remembered_until_its_folder_is_graded_again(tmp_path, out):
    first = write_files(tmp_path / "first", {"ann.py": "right 0", "bob.pdf": "%PDF"})
    run(first, out)
    second = write_files(tmp_path / "second", {"cy.py": "right 0"})
    assert [path for path, _ in run(second, out).book.run.set_aside] == ["bob.pdf"]
    (first / "bob.pdf").unlink()
    assert not run(first, out).book.run.set_aside


CLASS = "Username,Last Name,First Name,Brightspace ID\nu1,Lee,Sam,{}\nu2,Lee,Sam,\nu3,Ash,Ann,\n"


def sam(number):
    return {f"in/{number}-88 - Sam Lee - Mar 3, 2026 905 PM/hw.py": f"right {number}"}


def doubts(out):
    return {grade.student.key: grade.doubts for grade in read_gradebook(out).grades if grade.doubts}


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_namesakes_stay_in_doubt_after_other_downloads(grade, order):
    downloads = [sam(2), sam(3), brightspace({4: GOOD})]
    out = grade(downloads[n] | {"roster.csv": CLASS.format("")} for n in order)
    doubt = ("May be the one who handed in Sam Lee_2 or Sam Lee_3.",)
    assert doubts(out) == {"u1": doubt, "u2": doubt}
    decide(out, "give", "Sam Lee_2", "u1")
    assert doubts(out) == {"u2": ("May be the one who handed in Sam Lee_3.",)}


def test_a_mended_roster_ends_the_doubt_about_a_namesake(grade):
    assert doubts(grade(sam(2) | {"roster.csv": CLASS.format(id)} for id in ["", 2])) == {}


def test_a_changed_score_is_listed_under_a_new_spelling_of_the_name(grade, tmp_path):
    out = grade([brightspace({4: WEAK})])
    later = (write_files(tmp_path, brightspace({5: GOOD})) / "in").rename(tmp_path / "later")
    ((old, new),) = run(later, out).moved
    assert (old.student.key, old.total, new.student.key, new.total) == ("Ann Ash_7", 3, "Ash, Ann_7", 5)
    assert "Ann Ash_7: 5 -> 3" in decide(out, "withdraw", "later")


def test_brightspaces_number_for_the_assignment_does_not_make_two_students_one(grade):
    names = {1: "Ann Ash", 2: "Bob Bay"}
    out = grade({f"in/88-{n} - {names[n]} - Mar {n}, 2026 905 PM/hw.py": f"right {n}"} for n in names)
    assert len(read_grades(out)) == 2
