"""`autograder canvas` against a stand-in: weeks of pulls and pushes, faults included."""

import os
import subprocess
import sys

import pytest
from canvas_stand_in import TOKEN, running_canvas
from small_course import LATE_POLICY, RIGHT, SQUARES, write_assignment
from support import autograder, read_grades, write_files

from autograder.gradebook.ledger import Ledger
from autograder.gradebook.store import open_store

ON_TIME, TWO_DAYS_LATE = "2026-03-05T10:00:00Z", "2026-03-07T10:00:00Z"
ANN, BOB, CY, DEE, EVE = 11, 12, 13, 14, 15


class Course:
    def __init__(self, folder, canvas, settings=LATE_POLICY):
        self.canvas, self.out = canvas, folder / "out"
        self.assignment = write_assignment(folder, settings=settings)
        self.address = f"{canvas.url}/courses/1/assignments/2"
        self.environment = os.environ | {"CANVAS_URL": canvas.url, "CANVAS_TOKEN": TOKEN}

    def run(self, *words, expect=0):
        done = autograder("canvas", *words, expect=expect, env=self.environment, stdin=subprocess.DEVNULL)
        assert TOKEN not in done.stdout + done.stderr
        return done.stdout + done.stderr

    def pull(self, expect=0):
        return self.run(
            "pull", self.assignment, "--out", self.out, "--url", self.address, "--grade", expect=expect
        )

    def push(self, *options, expect=0):
        return self.run("push", self.out, *options, expect=expect)

    def scores(self):
        return [self.canvas.score(id) for id in self.canvas.users]


@pytest.fixture
def canvas():
    with running_canvas() as canvas:
        for id, name in zip(
            range(ANN, EVE + 1), ["Ann Ant", "Bob Bee", "Cy Cod", "Dee Doe", "Eve Elk"], strict=True
        ):
            canvas.enrol(id, name)
        yield canvas
        assert canvas.tokens_at_files_host == []


def test_a_week_of_pulls_and_pushes(canvas, tmp_path):
    course = Course(tmp_path, canvas)
    canvas.percent_per_day = 10
    canvas.submissions[CY]["cached_due_date"] = "2026-03-08T23:59:59Z"
    canvas.submissions[EVE]["excused"] = True
    canvas.submit(ANN, "2026-03-04T10:00:00Z", SQUARES)
    for late in (BOB, CY, EVE):
        canvas.submit(late, TWO_DAYS_LATE, RIGHT + f"# {late}\n")
    canvas.faults = [
        ("enrollments", (403, b"403 Forbidden (Rate Limit Exceeded)")),
        ("submissions", (429, b"Too Many Requests")),
        ("download", (502, b"Bad Gateway")),
    ]
    course.pull()
    assert canvas.faults == []
    totals = {key: row["total"] for key, row in read_grades(course.out).items() if key != "elkeve_15"}
    assert totals == {"antann_11": "4", "beebob_12": "5.6", "codcy_13": "7", "doedee_14": ""}

    asked = course.push(expect=2)
    assert "beebob_12: no grade -> 5.6" in asked and "at once" in asked and "give --yes" in asked
    assert course.scores() == [None] * 5

    canvas.faults = [("PUT .*/12", "do it, and drop the connection")]
    assert "same command again" in course.push("--yes", expect=2)
    course.push("--yes")
    assert course.scores() == [4, 5.6, 7, None, None]
    assert [len(canvas.pages(id)) for id in canvas.users] == [1, 1, 1, 0, 0]
    assert canvas.pages(ANN) == [(course.out / "feedback/antann_11.html").read_text()]

    canvas.requests.clear()
    course.pull()
    assert "0 students to update" in course.push("--yes")
    assert [request for request in canvas.requests if not request.startswith("GET /api")] == []

    canvas.submit(ANN, ON_TIME, RIGHT)
    canvas.set_grade(CY, 6.5)
    held = course.push("--yes")
    assert "pull again" in held and "somebody set 6.5 in Canvas" in held
    course.pull()
    code = course.push("--dry-run").split()[-1]
    course.push("--overwrite", "--plan", code, expect=2)
    course.push("--plan", code)
    assert course.scores() == [7, 5.6, 6.5, None, None]
    assert len(canvas.pages(ANN)) == 2
    course.push("--yes", "--overwrite")
    assert canvas.score(CY) == 7
    assert not [
        path for path in course.out.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()
    ]


def test_partners_get_their_own_pages_and_an_uneven_group_stays_back(canvas, tmp_path):
    course = Course(tmp_path, canvas, settings="")
    canvas.assignment |= {"group_category_id": 5, "post_manually": True, "points_possible": 70}
    canvas.groups, canvas.percent_per_day = {1: [ANN, BOB], 2: [CY, DEE]}, 10
    canvas.submit(ANN, TWO_DAYS_LATE, RIGHT)
    canvas.submit(DEE, ON_TIME, SQUARES)
    course.pull()
    autograder("decide", "points", "codcy_13", "+1", "--out", course.out)
    assert "--scale" in course.push("--yes", expect=2)
    said = course.push("--yes", "--scale")
    assert "Team 2: its members" in said and "see nothing until" in said and "deduct its own" in said
    assert course.scores() == [56, 56, None, None, None]
    assert [("Ann Ant" in page, "Bob Bee" in page) for page in canvas.pages(BOB)] == [(False, True)]
    canvas.assignment["grade_group_students_individually"] = True
    course.push("--yes", "--scale")
    assert course.scores() == [56, 56, 50, 40, None]


def test_feedback_goes_out_before_the_deadline_and_before_marking(canvas, tmp_path):
    course = Course(tmp_path, canvas, settings=LATE_POLICY + "[manual]\nessay = 3\n")
    canvas.assignment["points_possible"] = 10
    for submission in canvas.submissions.values():
        submission["cached_due_date"] = "2099-01-01T00:00:00Z"
    assert "Nobody has handed in" in course.pull()
    canvas.submit(ANN, ON_TIME, SQUARES)
    course.pull()
    course.push("--yes")
    assert (canvas.score(ANN), len(canvas.pages(ANN))) == (None, 1)


def test_a_zip_and_the_api_show_the_same_attempts_and_the_same_class(canvas, tmp_path):
    course = Course(tmp_path, canvas, settings=LATE_POLICY + "attempts = 2\n")
    canvas.submit(ANN, ON_TIME, SQUARES)
    file = canvas.submit(ANN, TWO_DAYS_LATE, RIGHT)
    zipped = write_files(tmp_path / "zip", {f"annie_LATE_{ANN}_{file}_hw-1.py": RIGHT})
    write_files(course.out, {"marks.csv": "student,question,points\nannie_11,total,+1\n"})
    autograder("grade", course.assignment, zipped, "--out", course.out)
    assert "no `due`" not in course.pull()
    ann = read_grades(course.out)["antann_11"]
    assert (ann["total"], ann["notes"]) == ("6.6", "")
    autograder("grade", course.assignment, zipped, "--out", course.out)
    grades = list(read_grades(course.out).values())
    assert ([row["total"] for row in grades], grades[0]["name"]) == (["6.6", "", "", "", ""], "Ann Ant")


def test_a_student_who_changes_group_takes_no_work_to_it_and_none_from_it(canvas, tmp_path):
    course = Course(tmp_path, canvas)
    canvas.assignment["group_category_id"] = 5
    canvas.groups = {1: [ANN, BOB], 2: [CY, DEE]}
    canvas.submit(BOB, "2026-03-04T10:00:00Z", RIGHT)
    canvas.submit(CY, TWO_DAYS_LATE, SQUARES)
    canvas.groups = {1: [ANN, BOB, DEE], 2: [CY, EVE]}
    canvas.submissions[EVE]["excused"] = True
    course.pull()
    grades = list(read_grades(course.out).values())
    assert [row["total"] for row in grades] == ["7", "7", "2.6", "2.6", "2.6"]
    assert "Has left Team 2" in grades[3]["notes"] and "Joined Team 2 after" in grades[4]["notes"]
    said = course.push("--yes")
    assert "Team 1: its members" in said and "Team 2: clearing its late status" in said
    assert course.scores() == [None] * 5 and canvas.submissions[EVE]["excused"]

    # A pull stores only who has changed, and their partners keep the work that they share.
    canvas.users[ANN]["email"] = "ann@example.edu"
    course.pull()
    with open_store(course.out) as store:
        ledger = Ledger(store)
        assert [len(download.students) for _, download in ledger.downloads()] == [5, 1]
        assert ledger.people.by_key["beebob_12"].sightings

    canvas.submit(ANN, ON_TIME, SQUARES)
    course.pull()
    grades = list(read_grades(course.out).values())
    assert [row["total"] for row in grades] == ["4", "4", "2.6", "2.6", "2.6"]
    assert "graded alone" in grades[3]["notes"]


def test_what_others_did_in_canvas_stands_and_one_refusal_stops_nobody_else(canvas, tmp_path):
    course = Course(tmp_path, canvas)
    for student in canvas.users:
        canvas.submit(student, TWO_DAYS_LATE, RIGHT)
    course.pull()
    canvas.submissions[BOB]["late_policy_status"] = "none"
    canvas.submissions[CY]["cached_due_date"] = "2026-03-08T23:59:59Z"
    canvas.faults = [("PUT .*/11", (401, {"status": "unauthorized"}))]
    said = course.push("--yes", expect=2)
    assert "Canvas refused 1 student" in said and "late status to 'none'" in said and "pull again" in said
    assert course.scores() == [None, None, None, 5.6, 5.6]
    assert "doedee_14" not in course.push("--yes")
    assert course.scores() == [5.6, None, None, 5.6, 5.6]


def test_canvas_deducts_for_a_late_attempt_only_if_that_is_the_one_that_counts(canvas, tmp_path):
    course = Course(tmp_path, canvas, settings='[policy]\ncount = "best"\n')
    canvas.percent_per_day = 10
    for when, bobs in [(ON_TIME, RIGHT), (TWO_DAYS_LATE, SQUARES)]:
        canvas.submit(ANN, when, RIGHT)
        canvas.submit(BOB, when, bobs)
        course.pull()
        course.push("--yes")
    assert course.scores()[:2] == [5.6, 7]
    assert canvas.submissions[BOB]["grade_matches_current_submission"]


@pytest.mark.parametrize("order", ["pz", "zp"])
def test_a_pull_and_a_zip_give_the_same_in_either_order(canvas, tmp_path, order):
    course = Course(tmp_path, canvas)
    canvas.submit(ANN, ON_TIME, RIGHT)
    report = canvas.submit(ANN, TWO_DAYS_LATE, "%PDF", "report.pdf")
    code = canvas.submit(BOB, ON_TIME, RIGHT)
    canvas.submissions[BOB]["history"].append({"submitted_at": TWO_DAYS_LATE, "attachments": []})
    files = {f"antann_LATE_{ANN}_{report}_report.pdf": "%PDF", f"beebob_{BOB}_{code}_hw.py": RIGHT}
    for step in order:
        if step == "p":
            course.pull()
        else:
            autograder("grade", course.assignment, write_files(tmp_path / "zip", files), "--out", course.out)
    rows = read_grades(course.out)
    assert rows["antann_11"]["total"] == "7" and "holds no code" in rows["antann_11"]["notes"]
    assert "a text or a link" in rows["beebob_12"]["notes"]


def test_a_sign_in_page_is_never_taken_for_a_submission(canvas, tmp_path):
    course = Course(tmp_path, canvas)
    canvas.submit(ANN, ON_TIME, RIGHT)
    canvas.faults = [("download", (200, b"<html>Sign in</html>"))]
    assert "a sign-in page" in course.pull(expect=2)
    course.pull()
    assert read_grades(course.out)["antann_11"]["total"] == "7"


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("CANVAS_TOKEN", "old", "Check that CANVAS_TOKEN is current"),
        ("CANVAS_TOKEN", f"{TOKEN}\nmore", "Set CANVAS_TOKEN"),
        ("CANVAS_URL", "", "The token goes only to the site in CANVAS_URL"),
    ],
)
def test_a_wrong_setting_is_named(canvas, tmp_path, variable, value, message):
    course = Course(tmp_path, canvas)
    course.environment[variable] = value
    assert message in course.pull(expect=2)
    assert len(canvas.requests) == (value == "old")


@pytest.mark.parametrize("words", [["pull", "assignments/tiny", "--out", "out"], ["push", "out"]])
def test_a_plain_install_is_told_of_the_extra(words, tmp_path):
    script = "import sys; sys.modules['httpx'] = None; from autograder.__main__ import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "canvas", *words], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 2 and "needs the `course` extra" in done.stderr
