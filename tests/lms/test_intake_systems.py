"""Each LMS's download, with made-up students."""

from datetime import UTC, datetime

import pytest
from downloads import Intake, zipped

from autograder.errors import InputError

CANVAS = {
    "okaforinès_LATE_4821_99310_hw1-2.py": "import tools",
    "okaforinès_LATE_4821_99311_tools-1.py": "",
    "leesam_17_500_12_34_hw.ipynb": "",
    "leesam_18_501_hw.zip": zipped({"hw1/hw1.py": ""}),
    "12345_19_text.html": "",
}


@pytest.fixture(params=["folder", "zip", "wrapped folder", "wrapped zip", "zip in a folder", "zip in a zip"])
def take(request, tmp_path):
    """Every download is read in each of the ways that TAs keep one."""

    def take(files):
        if request.param.startswith("wrapped"):
            files = {f"all/{name}": content for name, content in files.items()} | {"__MACOSX/._all": ""}
        if request.param.startswith("zip in"):
            files = {"submissions.zip": zipped(files)}
        return Intake(tmp_path, files, packed=request.param.endswith("zip"))

    return take


def test_canvas(take):
    intake = take(CANVAS)
    assert (intake.format, intake.flagged) == ("Canvas", {})
    assert intake.files == {
        "okaforinès_4821": [["hw1-2.py", "tools.py"]],
        "leesam_17": [["12_34_hw.ipynb"]],
        "leesam_18": [["hw1.py"]],
        "12345_19": [["text.html"]],
    }
    late = {key: only.submitted for key, [only] in intake.deliveries.items() if only.marked_late}
    assert late == {"okaforinès_4821": None}


def test_anonymous_canvas(tmp_path):
    intake = Intake(tmp_path, {"anon_aB3x9_11_hw.py": "", "LATE_anon_40312_12_hw.py": ""})
    found = {key: (s.account, intake.deliveries[key][0].marked_late) for key, s in intake.students.items()}
    assert found == {"anon_aB3x9": ("", False), "anon_40312": ("", True)}


@pytest.mark.parametrize(
    "names",
    [
        ["hw_1_2_ann", "hw_1_2_bob"],
        ["ann_2026_1_hw", "bob_2026_1_hw"],
        ["ann_2026_01_hw", "bob_2026_02_hw"],
        ["ann_1001_2_hw", "bob_1002_2_hw"],
        ["ann_1001_20260304_hw", "bob_1002_20260305_hw"],
        ["ann_11_901_hw", "bob"],
        ["ann_11_assignsubmission_file_hw", "bob", "cy"],
        ["cs_229_1001_ann", "cs_229_1002_bob"],
        ["cs_229_1001_ann", "cs_229_1002_bob", "cs_229_1003_cy", "cs_229_1004_di", "cs_229_1005_ed"],
    ],
)
def test_names_that_only_look_like_an_lms_merge_nobody(tmp_path, names):
    intake = Intake(tmp_path, {f"{name}.py": "" for name in names})
    assert (intake.format, list(intake.students)) == ("folder", names)


def test_a_file_that_staff_added_to_a_download_is_graded_and_flagged(tmp_path):
    intake = Intake(tmp_path, CANVAS | {"by-email.py": "", "todo.txt": ""})
    assert intake.files["by-email"] == [["by-email.py"]]
    assert (list(intake.flagged), list(intake.set_aside)) == (["by-email"], ["todo.txt"])


@pytest.mark.parametrize("packed", [False, True])
def test_a_download_among_other_submissions_is_not_quietly_one_student(tmp_path, packed):
    intake = Intake(tmp_path, {"submissions.zip": zipped(CANVAS), "by-email.py": ""}, packed=packed)
    assert "whole class" in intake.contents["submissions"][0].flags[0]
    with pytest.raises(InputError, match="2 downloads"):
        Intake(tmp_path / "two", {"first.zip": zipped(CANVAS), "second.zip": zipped(CANVAS)})


def test_moodle(take):
    intake = take(
        {
            "Inès Okafor_5512_assignsubmission_file/hw1.py": "",
            "Inès Okafor_5512_assignsubmission_onlinetext/onlinetext.html": "",
            "Sam Lee_5513_assignsubmission_file_/src/hw1.py": "",
            "Sam Lee_5514_assignsubmission_file_my_hw_1.py": "",
            "Sam Lee_5514_assignsubmission_file_data.csv": "",
            "Default group_assignsubmission_file/hw1.py": "",
        }
    )
    assert (intake.format, intake.flagged) == ("Moodle", {})
    assert intake.files == {
        "Inès Okafor_5512": [["hw1.py", "onlinetext.html"]],
        "Sam Lee_5513": [["hw1.py"]],
        "Sam Lee_5514": [["data.csv", "my_hw_1.py"]],
        "Default group": [["hw1.py"]],
    }


def test_blackboard(take):
    first, second = (f"HW_1_i_okafor_attempt_2026-03-0{day}-21-05-00" for day in (4, 5))
    receipt = "Name: Inès Okafor (i_okafor)\r\nAssignment: HW_1\r\n\r\nFiles:\r\n"
    receipt += f"\tOriginal filename: größe.py\r\n\tFilename: {second}_gr%f6%dfe.py\r\n"
    intake = take(
        {
            f"{second}.txt": receipt.encode(),
            f"{second}_gr%f6%dfe.py": "",
            f"{first}_größe.py": "",
            f"{first}_notes.txt": "",
            "HW_1_007_attempt_2026-03-01-09-00-00_hw.py": "",
        }
    )
    assert (intake.format, intake.flagged) == ("Blackboard", {})
    assert intake.files == {"i_okafor": [["größe.py", "notes.txt"], ["größe.py"]], "007": [["hw.py"]]}
    ines = intake.students["i_okafor"]
    assert (ines.name, intake.deliveries[ines.key][1].submitted) == (
        "Inès Okafor",
        datetime(2026, 3, 5, 21, 5),
    )
    assert f"{second}.txt" in intake.set_aside


def test_blackboard_without_receipts_keeps_usernames_whole(tmp_path):
    files = {f"Lab_2_{who}_attempt_2026-03-01-09-00-00_hw.py": "" for who in ["a_lee", "b_lee", "al"]}
    assert list(Intake(tmp_path, files).students) == ["a_lee", "al", "b_lee"]


def test_two_blackboard_assignments_are_not_two_attempts(tmp_path):
    files = {f"Lab {n}_al_attempt_2026-03-0{n}-09-00-00.txt": "Name: Al Roy (al)\n" for n in (1, 2)}
    with pytest.raises(InputError, match="'Lab 1' and 'Lab 2'"):
        Intake(tmp_path, files)


def test_brightspace(take):
    intake = take(
        {
            "41207-880315 - Inès Okafor - Mar 3, 2026 1205 PM/hw1.py": "second",
            "41207-880315 - Inès Okafor - Mar 3, 2026 1205 AM/hw1.py": "first",
            "41207-880315 - Inès Okafor - Mar 3, 2026 905 PM/hw1 (1).py": "third",
            "41208-880315 - Sam Lee - Roy - 4 March 2026 2105 - hw - 2026 final.py": "",
            "41209-880315 - Sam Lee - Roy - Mar 4, 2026 9:05\u202fPM - hw1.py": "",
            "index.html": "",
        }
    )
    assert (intake.format, intake.flagged) == ("Brightspace", {})
    assert [[*c.files.values()] for c in intake.contents["Inès Okafor_41207"]] == [
        [b"first"],
        [b"second"],
        [b"third"],
    ]
    assert intake.files["Sam Lee - Roy_41208"] == [["hw - 2026 final.py"]]
    for key in ["Sam Lee - Roy_41208", "Sam Lee - Roy_41209"]:
        assert intake.deliveries[key][0].submitted == datetime(2026, 3, 4, 21, 5)
    assert "index.html" in intake.set_aside


METADATA = """\
---
submission_11:
  :submitters:
  - :name: Inès Okafor
    :sid: 0012
    :email: ines@example.edu
  - :name: Sam Lee
    :sid: '77'
  :created_at: 2026-03-04 21:05:00.500000000 -08:00
  :results:
    output: |+
      ...
      submission_12: [

  :history:
  - :id: 3
  :score: 1.0
...
submission_12:
  :submitters:
  - :name: No
  :created_at: 2026-03-04 21:05:00.000000000 Z
"""


def test_gradescope(take):
    folders = {f"submission_{number}/hw1.py": "" for number in (11, 12, 13)}
    intake = take({"submission_metadata.yml": METADATA, **folders})
    assert (intake.format, list(intake.flagged)) == ("Gradescope", ["submission_13"])
    assert intake.files == {key: [["hw1.py"]] for key in ["ines@example.edu", "77", "No_12", "submission_13"]}
    ines = intake.students["ines@example.edu"]
    assert ines.ids == ("ines@example.edu", "0012")
    assert intake.deliveries[ines.key][0].submitted == datetime(2026, 3, 5, 5, 5, 0, 500_000, UTC)


def test_an_export_of_one_submission_is_still_gradescopes(tmp_path):
    files = {"export/submission_metadata.yml": METADATA, "export/submission_11/hw.py": ""}
    contents = Intake(tmp_path, files, packed=True).contents
    assert list(contents["77"][0].files) == ["hw.py"]
    assert "does not hold it" in str(contents["No_12"][0])


def test_metadata_in_a_students_zip_cannot_stop_the_class(tmp_path):
    files = {
        "ann.zip": zipped({"submission_metadata.yml": "[", "hw.py": ""}),
        "bob.zip": zipped({"hw.py": ""}),
    }
    assert list(Intake(tmp_path, files).students) == ["ann", "bob"]


def test_damaged_gradescope_metadata_is_named(tmp_path):
    with pytest.raises(InputError, match=r"submission_metadata\.yml cannot be read"):
        Intake(tmp_path, {"submission_metadata.yml": "submission_1: [", "submission_1/hw.py": ""})


def users(intake):
    return sorted(student.account.removeprefix("Canvas:") for student in intake.students.values())


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["team_1_4821_99310_hw"], ["4821"]),
        (["team_1_4821_99310_hw", "team_2_4822_99311_hw"], ["4821", "4822"]),
        (["team_101_4821_99310_hw", "owls_4822_99311_hw"], ["4821", "4822"]),
        (["team_1_2_LATE_4821_99310_hw"], ["4821"]),
        # Students often begin a file's name with their own number.
        (["leesam_4821_99310_20231234_hw", "royal_4822_99311_20231235_hw"], ["4821", "4822"]),
        (["leesam_17_99310_20231234_hw", "royal_18_99311_hw"], ["17", "18"]),
    ],
)
def test_canvas_ids_are_found_among_other_numbers(tmp_path, names, expected):
    assert users(Intake(tmp_path, {f"{name}.py": "" for name in names})) == expected


def test_canvas_gradebook_settles_which_number_is_the_id(tmp_path):
    roster = 'Student,ID,SIS Login ID,Section\n"Lee, Sam",17,slee,A\n"Roy, Al",4821,aroy,A\n'
    files = {"leesam_17_902_20231234_hw.py": "", "team_101_4821_99310_hw.py": ""}
    intake = Intake(tmp_path, files, roster)
    assert intake.files == {"leesam_17": [["20231234_hw.py"]], "team_101_4821": [["hw.py"]]}
    assert [delivery.serial for [delivery] in intake.deliveries.values()] == [902, 99310]


LOOKALIKES = {"ann_1002_229_hw.py": "same", "bob_1003_229_hw.py": "same"}


@pytest.mark.parametrize(
    ("files", "options", "lms"),
    [
        (LOOKALIKES, {}, "Canvas"),
        (LOOKALIKES, {"lms": "none"}, "folder"),
        (LOOKALIKES, {"roster": "Name,Student ID\nAnn Ash,1002\nBob Elm,1003\n"}, "folder"),
        (LOOKALIKES, {"roster": "student\nann_1002_229_hw\nbob_1003_229_hw\n"}, "folder"),
        (LOOKALIKES, {"roster": "Name,Canvas ID\nAnn,1002\nBob,1003\n"}, "Canvas"),
        (LOOKALIKES | {"bob_1003_229_hw.py": "other"}, {}, "folder"),
        ({"ann_1002_2_hw.py": ""}, {"lms": "Canvas"}, "Canvas"),
        ({"ashann_1002_901_hw.py": ""}, {"roster": "Name,ID\nAnn Ash,1002\n"}, "Canvas"),
    ],
)
def test_a_roster_or_an_option_decides_whether_names_are_canvass(tmp_path, files, options, lms):
    intake = Intake(tmp_path, files, **options)
    assert (intake.format, len(intake.students), intake.flagged) == (lms, len(files), {})


@pytest.mark.parametrize(("lms", "message"), [("moodle", "Nothing in"), ("sakai", "--lms takes")])
def test_a_wrong_lms_is_explained(tmp_path, lms, message):
    with pytest.raises(InputError, match=message):
        Intake(tmp_path, LOOKALIKES, lms=lms)


def test_a_blackboard_download_in_an_unknown_form_is_refused(tmp_path):
    files = {f"Lab 2_{who}_attempt_20260301T0900_hw.py": "" for who in ["al", "bo"]}
    with pytest.raises(InputError, match="looks like a download from Blackboard"):
        Intake(tmp_path, files)
    assert len(Intake(tmp_path, files, lms="none").students) == 2


def test_a_later_attempt_under_an_odd_name_counts(tmp_path):
    files = {
        "Lab_al_attempt_2026-03-01-09-00-00_hw.py": "",
        "Lab_al_attempt_2026-03-02-09-00-00_hw.txt": "def double(x):\n    return 2 * x\n",
    }
    assert Intake(tmp_path, files).files == {"al": [["hw.py"], ["hw.txt"]]}
