"""From each LMS's download to its upload, through the real commands. The students are made up."""

import csv
import io
import zipfile

import nbformat
import pytest
from downloads import zipped
from support import autograder, notebook, read_grades, write_files

from autograder.errors import InputError
from autograder.exports.grades import Options
from autograder.exports.upload import export

ASSIGNMENT = {
    "assignments/doubling/assignment.toml": """
        title = "Doubling"
        [policy]
        due = 2026-03-04 23:59:00
        time_zone = "America/Chicago"
        late_percent_per_day = 10
    """,
    "assignments/doubling/test_public.py": '''
        from autograder import question

        @question("double", points=2.5)
        def test_two(student):
            """Doubles two."""
            assert student.double(2) == 4
    ''',
    "assignments/doubling/test_hidden.py": '''
        from autograder import question

        @question("double", points=7.5)
        def test_any(student):
            """Doubles any number."""
            assert student.double(9731) == 19462
    ''',
    "reference/doubling/solution.py": "def double(x):\n    return 2 * x\n",
}
RIGHT = "def double(x):\n    return x + x\n"
SQUARES = "def double(x):\n    return x * x if x > 1 else 1\n"

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (54),Doubling (55),Final Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,10.00,(read only)
"Okafor, Inès",4821,0017,iokafor,A,4.00,,80
"Lee, Sam",17,0018,slee,A,EX,7.00,70
"=Lee, Sam",18,0019,slee2,B,,,
"Roy, Al",19,0020,aroy,B,1.00,EX,20
"Wu, Bo",20,0021,bwu,B,2.00,6.00,50
"Ng, Cy",21,0022,cng,B,2.00,,50
"Student, Test",99,,abc,A,,,
"""
MOODLE = """\
Identifier,Full name,Email address,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments,Due date
Participant 7,Inès Okafor,i@example.edu,,10.00,Yes,"Friday, 6 March 2026, 9:05 AM",-,Keep,2026-03-04 23:59
Participant 8,Sam Lee,s@example.edu,3.00,10.00,Yes,"Monday, 2 March 2026, 9:05 AM","3 March 2026, 1:00 PM",
Participant 9,Sam Lee,t@example.edu,,10.00,Yes,-,-,
"""
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Total [Total Pts: up to 15 Score] |1"\t\
"Doubling [Total Pts: 10 Score] |73"
"Okafor"\t"Inès"\t"iokafor"\t"4.00"\t"Needs Grading"
"Lee"\t"Sam"\t"007"\t""\t"Needs Grading"
"Wu"\t"Bo"\t"bwu"\t"6.00"\t"6.00"
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Doubling Points Grade <Numeric MaxPoints:10 Weight:5>,\
Quiz Points Grade <Numeric MaxPoints:5>,End-of-Line Indicator
#0017,#iokafor,Okafor,Inès,,4,#
#0018,#slee,Lee,Sam,,,#
#0019,#slee2,Lee,Sam,,,#
#0020,#aroy,Roy,Al,,,#
"""


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    assignment = write_files(tmp_path_factory.mktemp("course"), ASSIGNMENT) / "assignments" / "doubling"

    def grade(files, sheet, encoding="utf-8-sig"):
        """Gives the output folder, beside which lies gradebook.csv."""
        place = tmp_path_factory.mktemp("class")
        write_files(place, {"download.zip": zipped(files), "gradebook.csv": sheet.encode(encoding)})
        roster = ["--roster", place / "gradebook.csv"]
        autograder("grade", assignment, place / "download.zip", "--out", place / "out", "--jobs", 1, *roster)
        return place / "out"

    def again(out, tables):
        autograder("grade", assignment, "--out", write_files(out, tables), "--jobs", 1)

    grade.again = again
    return grade


@pytest.fixture(scope="module")
def canvas(grade):
    files = {
        "okaforinès_4821_901_linkedlist.py": RIGHT,
        "leesam_17_902_hw-1.ipynb": notebook(SQUARES),
        "leesam_18_903_hw.zip": zipped({"hw/hw.py": RIGHT}),
        "royal_19_904_hw.py": RIGHT,
    }
    return grade(files, CANVAS)


def rows(path, encoding="utf-8", separator=","):
    return list(csv.reader(io.StringIO(path.read_bytes().decode(encoding), newline=""), delimiter=separator))


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def run_export(out):
    return autograder("export", out, out.parent / "gradebook.csv").stdout


def said(out, tmp_path, sheet, **options):
    path = write_files(tmp_path, {"sheet.csv": sheet.encode()}) / "sheet.csv"
    return "\n".join(export(out, path, Options(**options)))


def fill(out, tmp_path, sheet, lms="canvas", **options):
    """The last column of the upload by its second, from another export than the one that was the roster."""
    said(out, tmp_path, sheet, **options)
    return {row[1]: row[-1] for row in rows(out / "upload" / f"{lms}-grades.csv")}


def test_canvas_gets_one_column_and_only_the_graded(canvas):
    printed = run_export(canvas)
    assert rows(canvas / "upload" / "canvas-grades.csv") == [
        ["Student", "ID", "Section", "Doubling (55)"],
        ["Okafor, Inès", "4821", "A", "10"],
        ["Lee, Sam", "17", "A", "2.5"],
        ["'=Lee, Sam", "18", "B", "10"],
    ]
    for line in [
        "leesam_17: 7 becomes 2.5",
        "excused (1): royal_19",
        "nothing handed in (2): Wu, Bo; Ng, Cy",
    ]:
        assert line in printed


def test_canvas_feedback_opens_as_the_file_that_it_answers(canvas):
    export(canvas, None, Options())
    files = unzipped((canvas / "upload" / "canvas-feedback.zip").read_bytes())
    script = files["student_4821_901_feedback.py"].decode()
    assert "Okafor" in script
    assert all(line.startswith("#") for line in script.splitlines())
    answer = nbformat.reads(files["student_17_902_feedback.ipynb"].decode(), 4)
    nbformat.validate(answer)
    assert "Doubles any number" in answer.cells[0].source
    assert "9731" not in answer.cells[0].source
    page = (canvas / "feedback" / "leesam_18.html").read_bytes()
    assert unzipped(files["student_18_903_feedback.zip"]) == {"feedback.html": page}


def test_canvas_can_do_without_its_export(canvas):
    export(canvas, None, Options(column="HW 1"))
    found = {row[1]: row[3] for row in rows(canvas / "upload" / "canvas-grades.csv")}
    assert found == {"ID": "HW 1", "17": "2.5", "18": "10", "4821": "10", "19": "10"}


def test_an_anonymous_canvas_assignment_gets_feedback_and_no_grades(grade):
    out = grade({"anon_aB3x9_11_hw.py": RIGHT}, CANVAS)
    assert "has no Canvas id (1): anon_aB3x9" in autograder("export", out).stdout
    assert len(rows(out / "upload" / "canvas-grades.csv")) == 1
    assert list(unzipped((out / "upload" / "canvas-feedback.zip").read_bytes())) == [
        "anon_aB3x9_11_feedback.py"
    ]


def test_moodle(grade):
    files = {
        "Inès Okafor_7_assignsubmission_file/hw.py": RIGHT,
        "Sam Lee_8_assignsubmission_file/hw.py": SQUARES,
        "Dee Gone_6_assignsubmission_file/hw.zip": "cut short",
    }
    out = grade(files, MOODLE)
    printed = run_export(out)
    assert "not in the gradebook (1): Dee Gone_6" in printed
    assert rows(out / "upload" / "moodle-grades.csv") == [
        ["Identifier", "Grade", "Last modified (grade)", "Full name"],
        ["Participant 7", "8", "-", "Inès Okafor"],
        ["Participant 8", "2.5", "3 March 2026, 1:00 PM", "Sam Lee"],
    ]
    assert unzipped((out / "upload" / "moodle-feedback.zip").read_bytes()) == {
        f"student_{key[-1]}_assignsubmission_file_/feedback.html": (
            out / "feedback" / f"{key}.html"
        ).read_bytes()
        for key in ["Inès Okafor_7", "Sam Lee_8"]
    }
    with pytest.raises(InputError, match="None of the students"):
        fill(out, out.parent, MOODLE.replace("Participant ", "Participant 1"))


def test_blackboard(grade):
    files = {
        "Doubling_iokafor_attempt_2026-03-03-10-00-00_hw.py": SQUARES,
        "Doubling_iokafor_attempt_2026-03-05-10-00-00_hw.py": RIGHT,
        "Doubling_007_attempt_2026-03-04-23-59-30_hw.py": SQUARES,
    }
    out = grade(files, BLACKBOARD, "utf-16")
    assert "no feedback zip" in run_export(out)
    assert rows(out / "upload" / "blackboard-grades.xls", "utf-16", "\t") == [
        ["Last Name", "First Name", "Username", "Doubling [Total Pts: 10 Score] |73"],
        ["Okafor", "Inès", "iokafor", "9"],
        ["Lee", "Sam", "007", "2.5"],
    ]
    with pytest.raises(InputError, match="calculated from other columns"):
        fill(out, out.parent, BLACKBOARD, column="Total")


def test_brightspace(grade):
    folder = "41-9 - Inès Okafor - Mar 4, 2026 905 PM"
    files = {f"{folder}/hw.py": SQUARES, "42-9 - Sam Lee - Mar 4, 2026 905 PM/hw.py": RIGHT, "index.html": ""}
    out = grade(files, BRIGHTSPACE)
    assert "fits several rows of the gradebook (1): Sam Lee_42" in run_export(out)
    assert rows(out / "upload" / "brightspace-grades.csv") == [
        [
            "OrgDefinedId",
            "Username",
            "Doubling Points Grade <Numeric MaxPoints:10 Weight:5>",
            "End-of-Line Indicator",
        ],
        ["#0017", "#iokafor", "2.5", "#"],
    ]
    assert f"{folder}/feedback.html" in unzipped((out / "upload" / "brightspace-feedback.zip").read_bytes())
    assert fill(out, out.parent, BRIGHTSPACE, "brightspace", missing_zero=True).keys() == {
        "Username",
        "#iokafor",
    }


def test_a_gradescope_team_is_exported_to_canvas(grade):
    metadata = (
        "submission_1:\n  :created_at: 2026-03-05 05:30:00.000000000 Z\n  :submitters:\n"
        "  - {':name': Ines O., ':email': iokafor@example.edu}\n  - {':name': Sam Lee, ':sid': 19}\n"
    )
    out = grade({"export/submission_metadata.yml": metadata, "export/submission_1/hw.py": RIGHT}, CANVAS)
    assert float(read_grades(out)["iokafor@example.edu"]["total"]) == 10
    assert fill(out, out.parent, CANVAS) == {"ID": "Doubling (55)", "4821": "10", "18": "10"}


def test_zeros_go_only_to_those_with_neither_work_nor_a_grade(canvas, tmp_path):
    filled = fill(canvas, tmp_path, CANVAS, missing_zero=True)
    assert filled == {"ID": "Doubling (55)", "4821": "10", "17": "2.5", "18": "10", "21": "0"}


def test_zeros_wait_for_work_that_may_be_anothers_but_not_for_one_who_left(canvas, tmp_path):
    left = CANVAS.replace('"Roy, Al",19,0020,aroy,B,1.00,EX,20\n', "")
    assert fill(canvas, tmp_path, left, missing_zero=True)["21"] == "0"
    group = CANVAS.replace("Roy, Al", "Fox, Al")
    assert "May be a partner in royal_19" in said(canvas, tmp_path, group, missing_zero=True)
    assert "21" not in fill(canvas, tmp_path, group, missing_zero=True)
    unmatched = BRIGHTSPACE.replace("#0020,#aroy,Roy,Al", "#0030,#dfox,Fox,Di")
    assert "Di Fox: May be the one who handed in royal_19" in said(
        canvas, tmp_path, unmatched, missing_zero=True
    )


def test_a_column_with_another_total_needs_a_decision(canvas, tmp_path):
    sheet = CANVAS.replace("10.00", "2.50")
    with pytest.raises(InputError, match=r"out of 2\.5, but the assignment is out of 10"):
        fill(canvas, tmp_path, sheet)
    assert fill(canvas, tmp_path, sheet, scale=True)["17"] == "0.63"
    assert fill(canvas, tmp_path, sheet, scale=False)["17"] == "2.5"


def test_no_column_is_guessed(canvas, tmp_path):
    sheet = CANVAS.replace("Doubling", "Final Grade HW")
    with pytest.raises(InputError, match="--column:\n  Quiz\n  Final Grade HW"):
        fill(canvas, tmp_path, sheet)
    assert fill(canvas, tmp_path, sheet, column="final grade hw")["ID"] == "final grade HW (55)"
    with pytest.raises(InputError, match="--column:\n  Quiz"):
        fill(canvas, tmp_path, "Student,ID,Section,Quiz (54)\nSam Lee,17,A,4\n")


def test_an_export_that_a_spreadsheet_saved_again_gives_the_same_file(canvas, tmp_path):
    saved = io.StringIO()
    table = csv.reader(io.StringIO(CANVAS.replace(",4821,", ",4821.0,")))
    cells = ([cell.replace(".", ",") for cell in reversed(row)] for row in table)
    csv.writer(saved, delimiter=";").writerows([["Grades"], [], *cells])
    assert fill(canvas, tmp_path, saved.getvalue()) == fill(canvas, tmp_path, CANVAS)


def test_a_worksheet_in_german_keeps_its_own_words(canvas, tmp_path):
    sheet = (
        "ID,Vollständiger Name,Bewertung,Bestwertung,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)\n"
        'Teilnehmer/in17,Inès Okafor,,"10,00",-,-\n'
    )
    fill(canvas, tmp_path, sheet, "moodle")
    assert [row[:3] for row in rows(canvas / "upload" / "moodle-grades.csv")] == [
        ["ID", "Bewertung", "Zuletzt geändert (Bewertung)"],
        ["Teilnehmer/in17", "10", "-"],
    ]


def test_a_plain_roster_is_no_gradebook(canvas, tmp_path):
    with pytest.raises(InputError, match="is not a gradebook from"):
        fill(canvas, tmp_path, "student\niokafor\n")


def test_an_unmarked_question_is_never_exported_as_a_zero(tmp_path):
    config = {"assignments/doubling/assignment.toml": 'title = "Doubling"\n[manual]\nessay = 5\n'}
    work = {"class/iokafor.py": RIGHT, "class/slee.py": RIGHT}
    marks = {"out/marks.csv": "student,question,points\nslee,essay,4\n"}
    write_files(tmp_path, ASSIGNMENT | config | work | marks)
    autograder("grade", "assignments/doubling", "class", "--out", "out", "--jobs", 1, cwd=tmp_path)
    filled = fill(tmp_path / "out", tmp_path, CANVAS.replace("10.00", "15"), missing_zero=True)
    assert (filled["17"], "4821" in filled) == ("14", False)


def test_ultras_gradebook_keeps_its_student_ids(canvas, tmp_path):
    sheet = "Last Name,First Name,Username,Student ID,Last Access,Availability,{}\nLee,Sam,slee,0018,,Yes,\n"
    fill(canvas, tmp_path, sheet.format("Doubling [Total Pts: 10 Score] |7"), "blackboard")
    assert rows(canvas / "upload" / "blackboard-grades.csv")[1] == ["Lee", "Sam", "slee", "0018", "2.5"]
    with pytest.raises(InputError, match="no column of points"):
        fill(canvas, tmp_path, sheet.format("Doubling"), "blackboard")


def test_a_row_in_doubt_is_named_and_an_older_upload_is_removed(grade, tmp_path):
    unreadable = {"leesam_17_902_hw.zip": "cut short", "leesam_18_903_hw.html": f"<pre>{RIGHT}</pre>"}
    out = grade({"okaforinès_LATE_4821_901_hw.py": RIGHT, **unreadable}, CANVAS)
    write_files(out, {"upload/canvas-grades.csv": "old", "upload/canvas-feedback.zip": "old"})
    with pytest.raises(InputError, match=r"(?s)okaforinès_4821: Marked late.*leesam_17: .*leesam_18: "):
        said(out, tmp_path, CANVAS)
    assert not list((out / "upload").iterdir())


def test_zeros_spare_all_who_may_have_work_or_time(grade, tmp_path):
    sheet = CANVAS.replace("6.00", "").replace("EX", "")
    out = grade({"iokafor.py": RIGHT, "slee.7z": "7z", "slee2.pdf": "%PDF", "aroy.py": RIGHT}, sheet)
    grade.again(out, {"extensions.csv": "student,due\nbwu,2999-01-01\n"})
    assert fill(out, tmp_path, sheet, missing_zero=True) == {
        "ID": "Doubling (55)",
        "4821": "10",
        "19": "10",
        "21": "0",
    }
    printed = said(out, tmp_path, sheet, missing_zero=True)
    for words in [
        "slee.7z",
        "slee2.pdf was set aside",
        "Wu, Bo",
        "Given 0 for handing nothing in (1): Ng, Cy",
    ]:
        assert words in printed


def test_a_canvas_group_gets_one_grade_and_one_feedback_or_staff_are_asked(grade, tmp_path):
    sheet = (
        'Student,ID,SIS Login ID,Section,Group,Doubling (5)\n"Ng, Cy",1,cng,A,{0},\n"Wu, Bo",2,bwu,A,{0},\n'
    )
    sheet += '"Roy, Al",3,aroy,A,,\n"Fox, Di",4,dfox,A,,\n'
    listed, unlisted = sheet.format("Team Eng"), sheet.format("")
    files = {"teameng_1_901_hw.py": RIGHT, "royal_3_902_hw.py": RIGHT}
    alone = grade(files, unlisted)
    assert fill(alone, tmp_path, unlisted, missing_zero=True).keys() == {"ID", "1", "3"}

    out = grade(files, listed)
    feedback = out / "upload" / "canvas-feedback.zip"
    assert fill(out, tmp_path, unlisted, missing_zero=True) == {
        "ID": "Doubling (5)",
        "1": "10",
        "2": "10",
        "3": "10",
        "4": "0",
    }
    assert b"Team Eng" in unzipped(feedback.read_bytes())["student_1_901_feedback.py"]

    grade.again(out, {"marks.csv": "student,question,points,comment\ncng,total,6,Did no work\n"})
    assert "teameng_1; wubo_2: Members of one group" in said(out, tmp_path, unlisted)
    assert fill(out, tmp_path, unlisted).keys() == {"ID", "3"}
    assert fill(out, tmp_path, unlisted, individually=True) == {
        "ID": "Doubling (5)",
        "1": "6",
        "2": "10",
        "3": "10",
    }
    assert list(unzipped(feedback.read_bytes())) == ["student_3_902_feedback.py"]


def test_export_is_never_behind_the_policy_or_a_failed_run(tmp_path):
    config = "assignments/doubling/assignment.toml"
    write_files(tmp_path, ASSIGNMENT | {"class/leesam_LATE_17_901_hw.py": RIGHT})
    write_files(tmp_path, {config: 'title = "Doubling"\n'})
    command = ["grade", "assignments/doubling", "class", "--out", "out", "--jobs", 1]
    autograder(*command, cwd=tmp_path)
    assert fill(tmp_path / "out", tmp_path, CANVAS)["17"] == "10"
    write_files(tmp_path, {config: 'title = "Doubling"\n[policy]\nlate_percent = 20\n'})
    with pytest.raises(InputError, match="have changed since it was graded"):
        fill(tmp_path / "out", tmp_path, CANVAS)
    autograder(*command, cwd=tmp_path)
    assert fill(tmp_path / "out", tmp_path, CANVAS)["17"] == "8"
    write_files(tmp_path, {"out/marks.csv": "student,question,points\nnobody,total,1\n"})
    autograder(*command, cwd=tmp_path, expect=2)
    with pytest.raises(InputError):
        fill(tmp_path / "out", tmp_path, CANVAS)
