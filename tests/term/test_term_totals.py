"""`autograder term` on folders that real runs wrote, and its two pure parts."""

import csv
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from small_course import LATE_POLICY, RIGHT, SQUARES, write_assignment
from support import autograder, read_grades, write_files

from autograder.intake import Student
from autograder.term.choice import Candidate, best_choice
from autograder.term.joining import join

ROSTER = (
    "name,username,email\nAnn Ant,ann,a@x.edu\nBob Bee,bob,b@x.edu\n=Cy Cod,cy,c@x.edu\nDee Doe,dee,d@x.edu\n"
)


def dated(user, day):
    return f"hw_{user}_attempt_2026-03-{day:02}-10-00-00_hw.py"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("term")
    policy = LATE_POLICY + "due = 2026-03-05 23:59:00\n"
    downloads = {
        "one": (policy, {dated("ann", 7): RIGHT, dated("bob", 5): SQUARES, dated("cy", 5): RIGHT}),
        "two": (policy.replace("= 10", "= 50"), {dated("ann", 6): RIGHT, dated("bob", 5): RIGHT}),
        "three": (
            "[manual]\nessay = 3\n",
            {"antann_4821_99310_hw.py": RIGHT, "beebob_4822_99311_hw.py": SQUARES},
        ),
    }
    write_files(
        folder, {"roster.csv": ROSTER, "out/three/marks.csv": "student,question,points\n4821,essay,3\n"}
    )
    for name, (settings, files) in downloads.items():
        assignment, handed_in = (
            write_assignment(folder, name, settings),
            write_files(folder / "in" / name, files),
        )
        autograder("grade", assignment, handed_in, "--out", folder / "out" / name, "--jobs", 1)
    return folder


def term(course, *options):
    autograder(
        "term",
        "out/one",
        "out/two",
        "out/three",
        "--out",
        "term",
        "--roster",
        "roster.csv",
        *options,
        cwd=course,
    )
    with (course / "term/term.csv").open(encoding="utf-8", newline="") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


def cells(row, *columns):
    return [row[column] for column in columns]


def test_with_no_course_file_the_points_are_added_and_states_stay_distinct(course):
    assert {name: cells(row, "one", "two", "three", "total") for name, row in term(course).items()} == {
        "Ann Ant": ["5.6", "3.5", "10", "19.1"],
        "Bob Bee": ["4", "7", "unmarked", ""],
        "'=Cy Cod": ["7", "missing", "missing", "7"],
        "Dee Doe": ["missing", "missing", "missing", "0"],
    }
    assert "name,one,two,three,total," in (text := (course / "term/term.csv").read_text())
    assert ",username,email\n" in text and ",ann,a@x.edu\n" in text
    assert "Handed in nothing for two, three." in (course / "term/term.html").read_text()


def test_the_ids_are_those_that_a_student_has(course):
    assert term(course)["Dee Doe"]["ids"] == "dee d@x.edu"


def test_slip_days_go_where_they_gain_most_and_reach_each_assignment(course):
    def with_rules(text):
        write_files(course, {"rules.toml": text})
        return term(course, "--course", "rules.toml")["Ann Ant"]

    weights = "[weights]\none = 1\ntwo = 1\nthree = 2\n"
    for _ in range(2):
        ann = with_rules("slip_days = 2\n" + weights)
        assert cells(ann, "one", "two", "total", "slip_days_left") == ["6.3", "7", "97.5", "0"]
        assert read_grades(course / "out/one")["ann"]["total"] == "6.3"
    assert (
        "1 slip day spent on this assignment. You have 0 of 2"
        in (course / "out/two/feedback/ann.html").read_text()
    )
    assert "You have 2 of 2 slip days left." in (course / "out/two/feedback/bob.html").read_text()

    # A run that is given only some of the folders does not spend the others' days again.
    said = autograder("term", "out/one", "--out", "part", "--course", "rules.toml", cwd=course).stdout
    assert "two was not given" in said and read_grades(course / "out/one")["ann"]["total"] == "6.3"

    ann = with_rules("slip_days = 2\ndrop_lowest = 1\n" + weights)
    assert cells(ann, "dropped", "total", "slip_days_used") == ["one", "100", "1"]
    assert cells(with_rules(""), "one", "two", "total") == ["5.6", "3.5", "19.1"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("slipdays = 2", "Did you mean `slip_days`?"), ("[weights]\ntwo = 1", "gives one no weight")],
)
def test_a_slip_in_the_course_file_is_named(course, text, message):
    write_files(course, {"bad.toml": text})
    assert (
        message
        in autograder("term", "out/one", "--out", "t", "--course", "bad.toml", cwd=course, expect=2).stderr
    )


shares = st.lists(st.integers(0, 10).map(lambda n: n / 10), min_size=1, max_size=3)


@given(
    st.lists(st.builds(Candidate, st.integers(1, 5), shares, st.just(True)), min_size=1, max_size=4),
    st.integers(0, 3),
    st.integers(0, 2),
)
def test_no_other_choice_gives_a_higher_mean_or_the_same_for_fewer_days(candidates, days, drops):
    def merit(choice):
        kept = [
            (one.weight, one.shares[n]) for one, n in zip(candidates, choice, strict=True) if n is not None
        ]
        return round(sum(w * share for w, share in kept) / sum(w for w, _ in kept), 6), -sum(
            filter(None, choice)
        )

    allowed = [
        choice
        for choice in product(*([None, *range(len(one.shares))] for one in candidates))
        if choice.count(None) == min(drops, len(candidates) - 1) and sum(filter(None, choice)) <= days
    ]
    chosen = best_choice(candidates, days, drops)
    assert chosen in allowed
    assert merit(chosen) == max(map(merit, allowed))


def joined(**classes):
    return sorted(sorted(student.key for student in person.students.values()) for person in join(classes))


def test_moodles_numbers_join_nobody_and_namesakes_go_by_their_email():
    def sam(key, number, email):
        return Student(key, "Sam Lee", (f"Participant {number}", email), account=f"Moodle:{number}")

    first, second = (
        [sam("a1", 1, "a@x.edu"), sam("b1", 2, "b@x.edu")],
        [sam("b2", 1, "b@x.edu"), sam("a2", 2, "a@x.edu")],
    )
    assert joined(one=first, two=second) == [["a1", "a2"], ["b1", "b2"]]


def test_one_number_or_name_does_not_make_two_people_one():
    ann = Student("ann", "Ann Ant", ("1002",), account="Canvas:1002")
    assert joined(one=[ann], two=[Student("bob", "Bob Bee", ("1002",))]) == [["ann"], ["bob"]]
    assert joined(one=[ann], two=[Student("other", "Ann Ant", ("7",), account="Canvas:7")]) == [
        ["ann"],
        ["other"],
    ]
    assert joined(one=[ann], two=[Student("1002")]) == [["1002", "ann"]]


ANN, BOB = Student("ann", "Ann Ant", account="Canvas:1"), Student("bob", "Bob Bee", account="Canvas:2")


@pytest.mark.parametrize(
    ("rows", "may_be_bobs"),
    [
        ([ANN, Student("cy", "Cy Cod")], None),
        ([ANN, Student("one", "Bob Bee"), Student("other", "Bob Bee")], ["one", "other"]),
        ([ANN, Student("Participant_7", "", ("7",), account="Moodle:7")], ["Participant_7"]),
        ([Student("teamred_1", "teamred", account="Canvas:1")], ["teamred_1"]),
        ([Student("octocat"), Student("hubot")], ["octocat", "hubot"]),
    ],
)
def test_nobody_is_missing_from_a_folder_that_may_hold_their_work(rows, may_be_bobs):
    (bob,) = (person for person in join({"one": [ANN, BOB], "two": rows}) if BOB in person.students.values())
    assert bob.possibly.get("two") == may_be_bobs


def test_work_that_is_not_due_is_not_missing(tmp_path):
    write_files(tmp_path, {"in/ann.py": RIGHT, "in/final.py": RIGHT, "roster.csv": ROSTER})
    assignment = write_assignment(tmp_path, settings=LATE_POLICY + "due = 2099-01-01\n")
    autograder("grade", assignment, "in", "--out", "out", cwd=tmp_path)
    autograder("term", "out", "--out", "term", "--roster", "roster.csv", cwd=tmp_path)
    text = (tmp_path / "term/term.csv").read_text()
    assert "Bob Bee,not due,," in text and "final,,,,Not on the roster." in text
