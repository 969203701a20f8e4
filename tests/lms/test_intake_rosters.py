"""Who is missing, who is unknown, and who cannot be told apart."""

from datetime import datetime

import pytest
from downloads import Intake

from autograder.errors import InputError
from autograder.intake import Directory, Student

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Homework 1 (55)
,,,,,Manual Posting
    Points Possible,,,,,10
"Okafor, Inès",4821,0017,iokafor,A,
"Lee, Sam",17,4821,slee,A,
"Lee, Sam",18,0044,slee2,B,
"Student, Test",99,,abc,A,
"""
WORKSHEET = """\
Identifier,Full name,Group,Grade,Maximum Grade,Last modified (submission),Last modified (grade)
Participant 7,Al Roy,Default group,,10,"Wednesday, 4 March 2026, 9:05 PM",-
Participant 8,Bo Wu,Team Red,,10,"Thursday, 5 March 2026, 1:00 AM",-
Participant 9,Cy Ng,Team Red,,10,"Thursday, 5 March 2026, 1:00 AM",-
"""


def named(intake):
    return {key: (student.name, len(intake.deliveries[key])) for key, student in intake.students.items()}


def test_canvas_ids_tell_namesakes_apart_and_keys_do_not_depend_on_the_roster(tmp_path):
    files = {"leesam_17_901_hw.py": "", "gonedee_4_902_hw.py": ""}
    intake = Intake(tmp_path, files, CANVAS)
    assert named(intake) == {
        "leesam_17": ("Lee, Sam", 1),
        "leesam_18": ("Lee, Sam", 0),
        "okaforinès_4821": ("Okafor, Inès", 0),
        "gonedee_4": ("gonedee", 1),
    }
    assert intake.flagged == {"gonedee_4": "Not on the roster."}
    assert "0017" in intake.students["okaforinès_4821"].ids
    later = Intake(tmp_path / "later", files | {"leesam_18_903_hw.py": "", "okaforinès_4821_904_hw.py": ""})
    assert later.students.keys() == intake.students.keys()


def test_a_namesake_from_another_class_is_not_taken_for_ours(tmp_path):
    assert list(Intake(tmp_path, {"okaforinès_5_901_hw.py": ""}, CANVAS).flagged) == ["okaforinès_5"]


def test_a_student_number_is_not_taken_for_a_canvas_id(tmp_path):
    roster = "Student,ID,Section\nInes Okafor,17,A\nSam van Lee,4821,A\n"
    intake = Intake(tmp_path, {"okaforinès_4821_901_hw.py": "", "vanleesam_17_902_hw.py": ""}, roster)
    assert named(intake) == {"okaforinès_4821": ("Ines Okafor", 1), "vanleesam_17": ("Sam van Lee", 1)}


def test_stems_match_logins_numbers_addresses_and_names(tmp_path):
    roster = """
        Last name,First name,Student ID,E-mail
        Okafor,Inès,0017,iok@example.edu
        Lee,Sam,18,slee@example.edu
        O'Neil,Siân,19,son@example.edu
        Roy,Al,0020,al@example.edu
        Roy,Al,0020,al@example.edu
    """
    intake = Intake(tmp_path, {"IOK.py": "", "0018.py": "", "sian_oneil.py": ""}, roster)
    assert named(intake) == {
        "IOK": ("Inès Okafor", 1),
        "0018": ("Sam Lee", 1),
        "sian_oneil": ("Siân O'Neil", 1),
        "al@example.edu": ("Al Roy", 0),
    }


@pytest.mark.parametrize(
    "roster",
    [
        "Name,Surname,Email,SID\nAl,Roy,a@example.edu,007\nBo,Wu,b@example.edu,008\nTotal,,,\n",
        "SID;Last;Full name\n007;Roy;Al Roy\n008;Wu;Bo Wu\n",
        "Student,Student number\nAl Roy,007\nBo Wu,008\n",
    ],
)
def test_a_missing_student_is_keyed_like_the_others(tmp_path, roster):
    assert named(Intake(tmp_path, {"007.py": ""}, roster)) == {"007": ("Al Roy", 1), "008": ("Bo Wu", 0)}


def test_two_submissions_for_one_person_are_given_to_nobody(tmp_path):
    intake = Intake(tmp_path, {"iokafor.py": "", "ines okafor.py": "", "slee.py": "", "slee.zip": ""}, CANVAS)
    assert intake.students["iokafor"].name == "Okafor, Inès"
    for key in ["ines okafor", "slee.py", "slee.zip"]:
        assert "so does another submission" in intake.flagged[key]
        assert not intake.students[key].account


def test_brightspace_namesakes_need_their_ids(tmp_path):
    files = {f"{user}-9 - Sam Lee - Mar 3, 2026 905 PM/hw.py": "" for user in (41, 42)}
    intake = Intake(tmp_path, files, "Name,Username\nSam Lee,a\nSam Lee,b\n")
    assert "lines 2 and 3" in intake.flagged["Sam Lee_41"]
    assert "May be the one" in intake.flagged["a"]
    intake = Intake(tmp_path, files, "Name,Username,Brightspace ID\nSam Lee,a,42\nSam Lee,b,\n")
    assert intake.students["Sam Lee_42"].ids == ("42", "a")


def test_a_worksheet_gives_moodles_times_and_teams(tmp_path):
    # The team's number is also Al's.
    files = {"Al Roy_7_assignsubmission_file/hw.py": "", "Team Red_7_assignsubmission_file/team.py": ""}
    intake = Intake(tmp_path, files, WORKSHEET)
    assert intake.files == {"Al Roy_7": [["hw.py"]], "Bo Wu_8": [["team.py"]], "Cy Ng_9": []}
    assert [student.group for student in intake.students.values()] == ["", "Team Red", "Team Red"]
    assert intake.deliveries["Al Roy_7"][0].submitted == datetime(2026, 3, 4, 21, 5)
    assert intake.deliveries["Bo Wu_8"][0].submitted == datetime(2026, 3, 5, 1, 0)
    assert not intake.flagged


def test_repositories_match_logins_and_teams_after_their_prefix(tmp_path):
    roster = "identifier,github_username,group\nA,ann-lee,\nB,lee,\nC,cy,Red Team\nD,di,red team\n"
    intake = Intake(tmp_path, {f"hw-1-{who}/hw.py": "" for who in ["ann-lee", "lee", "red-team"]}, roster)
    assert {key: (s.ids[-1], s.group, len(intake.deliveries[key])) for key, s in intake.students.items()} == {
        "hw-1-ann-lee": ("A", "", 1),
        "hw-1-lee": ("B", "", 1),
        "cy": ("C", "Red Team", 1),
        "di": ("D", "Red Team", 0),
    }


def test_a_canvas_groups_work_goes_to_the_group(tmp_path):
    intake = Intake(tmp_path, {"redteam_17_901_hw.py": ""}, "student,group\nal,Red Team\nbo,Red Team\n")
    assert intake.files == {"al": [["hw.py"]], "bo": []}


def test_a_canvas_group_that_the_roster_lacks_is_flagged(tmp_path):
    files = {"redteam_17_901_hw.py": "", "李明_18_902_hw.py": ""}
    intake = Intake(tmp_path, files, CANVAS.replace('"Lee, Sam",18', '"李, 明",18'))
    assert list(intake.flagged) == ["redteam_17"]
    assert "add `group`" in intake.flagged["redteam_17"]


def test_only_a_real_name_makes_a_group(tmp_path):
    roster = "student,group\na,Team 1\nb,team  1\nc,1.1\nd,11\ne,TBD\nf,Solo\n---,\n"
    groups = [student.group for student in Intake(tmp_path, {"a.py": ""}, roster).students.values()]
    assert groups == ["Team 1", "Team 1", "1.1", "11", "", ""]


def test_a_row_that_two_submissions_fit_names_both(tmp_path):
    flagged = Intake(tmp_path, {"ann.py": "", "ann.ipynb": ""}, "student\nann\n").flagged
    assert flagged["ann"] == "May be the one who handed in ann.ipynb or ann.py."


def test_half_a_name_is_not_a_login(tmp_path):
    intake = Intake(tmp_path, {"mary-ann.py": "", "bob.py": ""}, "student\nann\nbob\n")
    assert intake.flagged == {"mary-ann": "Not on the roster."}


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        ("ann\nbob\n", "no header row with a column headed 'Student'"),
        ("student\n", "lists no students"),
        ("student,group\nann,1\nann,2\n", "line 3: the student of line 2"),
    ],
)
def test_a_bad_roster_is_explained(tmp_path, roster, message):
    with pytest.raises(InputError, match=message):
        Intake(tmp_path, {"ann.py": ""}, roster)


@pytest.mark.parametrize(
    ("typed", "keys"),
    [("17", ["17"]), ("0017", ["a"]), ("44", ["b"]), ("#SLEE", ["b"]), ("lee, sám", ["17", "b"]), ("", [])],
)
def test_the_directory_finds_what_staff_type(typed, keys):
    students = [
        Student("a", "", ("0017",)),
        Student("17", "Sam Lee"),
        Student("b", "Sam Lee", ("0044", "slee")),
    ]
    assert [student.key for student in Directory(students).find(typed)] == keys


def test_a_number_that_may_have_lost_its_zeros_is_ambiguous():
    students = [Student("a", "", ("0017",)), Student("b", "", ("17",))]
    assert Directory(students).find("17") == students


def together(intake):
    return sorted({found.student.group for found in intake.found.values() if found.group_work})


GROUPS = (
    'Student,ID,SIS Login ID,Section,Group\n"Ng, Cy",17,c,A,{0}\n"Wu, Bo",18,b,A,{0}\n"Roy, Al",19,a,A,{0}\n'
)


@pytest.mark.parametrize(
    ("names", "group", "is_group_work"),
    [
        (["ngcy_17_901_hw"], "Tutorial 3", False),
        (["c", "b"], "Tutorial 3", False),
        (["owls_17_901_hw", "larks_18_902_hw"], "Tutorial 3", False),
        (["teameng_17_901_hw"], "Team Eng", True),
        (["projectgroup2_17_901_hw"], "Owls", True),
        (["owls"], "Owls", True),
    ],
)
def test_a_group_column_alone_does_not_make_group_work(tmp_path, names, group, is_group_work):
    intake = Intake(tmp_path, {f"{name}.py": name for name in names}, GROUPS.format(group))
    assert together(intake) == [group] * is_group_work


def test_groups_whose_names_differ_in_punctuation_keep_their_own_work(tmp_path):
    intake = Intake(tmp_path, {"1.1.py": "", "11.py": ""}, "student,group\nann,1.1\nbob,11\n")
    assert intake.files == {"ann": [["1.1.py"]], "bob": [["11.py"]]}


def test_each_id_keeps_its_heading(tmp_path):
    student = Intake(tmp_path, {"slee.py": ""}, CANVAS).students["slee"]
    assert student.roster_ids == (("ID", "17"), ("SIS User ID", "4821"), ("SIS Login ID", "slee"))
