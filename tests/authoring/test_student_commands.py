"""`check` and `submit`, in a downloaded folder."""

import os
import subprocess
import sys
from datetime import datetime
from zipfile import ZipFile

from support import autograder, notebook, read_grades, write_files

from autograder.course.released import load_released
from autograder.student.saved_work import find_work
from autograder.student.summary import describe_file
from autograder.submission.versions import VERSIONS_FILE

RIGHT = """\
def spread(values):
    return max(values) - min(values)

class Mean:
    def fit(self, y):
        self.level = sum(y) / len(y)

    def predict(self, n):
        return [self.level] * n

kind = "regression"
"""


def test_the_untouched_starter_is_not_answered_yet(download):
    out = autograder("check", cwd=download, expect=1).stdout
    assert out.count("  not answered yet") == 3
    assert "0 of 4 points" in out
    assert "hold 10.5 more" in out


def test_the_first_failure_leads_with_its_input_and_line(download):
    (download / "sampler.py").write_text(RIGHT.replace("sum(y) / len(y)", "y[2]"))
    out = autograder("check", cwd=download / "data", expect=1).stdout
    assert "Checking sampler.py, as saved on" in out
    assert out.index("IndexError") < out.index("sampler.py, line 6") < out.index("spread  pass")
    assert "3 of 4 points" in out


def test_one_question_of_a_notebook_with_its_smallest_input(download):
    (download / "sampler.ipynb").write_bytes(
        notebook("def spread(values):\n    return max(values) - abs(min(values))")
    )
    out = autograder("check", "spread", cwd=download, expect=1).stdout
    assert "Checking sampler.ipynb" in out
    assert "spread([0, -1])" in out
    assert "Mean" not in out
    assert "hold 4 more" in out


def test_mistyped_commands_say_what_to_do(download, sampler):
    assert "spread, Mean, kind" in autograder("check", "spred", cwd=download, expect=2).stderr
    assert "no public tests" in autograder("check", "sure", cwd=download, expect=2).stderr
    assert "gone.py" in autograder("check", "gone.py", cwd=download, expect=2).stderr
    assert "unzipped folder" in autograder("check", cwd=download.parent, expect=2).stderr


def test_check_and_submit_need_no_fork_and_no_posix_module(download, tmp_path):
    """Every Python process that they start loses what Windows lacks."""
    windows = """
        import os, sys
        import subprocess, psutil  # on Windows these have other insides
        for name in ("fork", "forkpty", "setsid", "killpg", "getuid", "sched_getaffinity", "set_blocking"):
            delattr(os, name)
        sys.modules.update(dict.fromkeys(["fcntl", "resource", "pwd", "grp", "pty", "termios", "tty"]))
    """
    site = write_files(tmp_path / "site", {"sitecustomize.py": windows})
    (download / "sampler.py").write_text("# Привет\n" + RIGHT, encoding="utf-8")
    environment = {**os.environ, "PYTHONPATH": str(site), "PYTHONIOENCODING": "cp1252"}
    assert "4 of 4 points" in autograder("check", cwd=download, env=environment).stdout
    assert "4 of 4 points" in autograder("submit", cwd=download, env=environment).stdout


def test_watch_checks_again_on_saving(download):
    command = [sys.executable, "-m", "autograder", "check", "--watch", "spread"]
    with subprocess.Popen(command, cwd=download, stdout=subprocess.PIPE, text=True) as watcher:

        def next_check():
            return "".join(
                iter(lambda: next(watcher.stdout), "Waiting for you to save again. Ctrl+C stops.\n")
            )

        try:
            assert "not answered yet" in next_check()
            (download / "saving").write_text(RIGHT)
            (download / "saving").replace(download / "sampler.py")
            assert "3 of 3 points" in next_check()
        finally:
            watcher.terminate()  # not SIGINT, which a shell's background job ignores


def test_a_failing_hand_in_is_packed_with_its_helpers_and_graded(download, sampler, tmp_path):
    write_files(
        download,
        {
            "sampler.py": """
                from tools.ends import spread
                kind = open("kind.txt").read()
                print(open("data/values.txt").read())
            """,
            "tools/ends.py": "from arithmetic import less\ndef spread(v):\n    return less(max(v), min(v))",
            "arithmetic.py": "def less(a, b):\n    return a - b",
            "kind.txt": "regression",
            "diary.txt": "private",
            "draft.py": RIGHT,
        },
    )
    out = autograder("submit", "sampler.py", cwd=download).stdout
    assert "Packed sampler.py, as saved on" in out
    assert "you can still hand this in" in out
    archive = download / "sampler-submission.zip"
    assert set(ZipFile(archive).namelist()) == {
        "sampler.py",
        "tools/ends.py",
        "arithmetic.py",
        "kind.txt",
        VERSIONS_FILE,
    }

    handed_in = {"ada.zip": archive.read_bytes()}
    blank = (download / "sampler.ipynb").read_bytes()
    handed_in["bo.ipynb"] = blank.replace(b"kind = ...", b"kind = 'regression'")
    write_files(tmp_path / "class", handed_in)
    autograder("grade", sampler / "assignments/sampler", tmp_path / "class", "--out", tmp_path / "graded")
    grades = read_grades(tmp_path / "graded")
    assert (grades["ada"]["status"], float(grades["ada"]["total"])) == ("graded", 9)
    # The released notebook's set-up and check cells cost nothing.
    assert (grades["bo"]["status"], float(grades["bo"]["total"])) == ("graded", 2)


def test_a_check_that_cannot_run_does_not_block_the_hand_in(download):
    write_files(download, {"sampler.py": RIGHT, "test_public.py": "import nothing_like_this"})
    assert "did not finish" in autograder("submit", cwd=download).stdout
    assert ZipFile(download / "sampler-submission.zip").read("sampler.py").decode() == RIGHT


def test_of_two_edited_files_the_student_must_name_the_one_to_hand_in(download):
    write_files(download, {"sampler.py": RIGHT, "sampler.ipynb": notebook(RIGHT.replace("max", "min"))})
    complaint = autograder("submit", cwd=download, expect=2).stderr
    assert all(words in complaint for words in ("sampler.py", "sampler.ipynb", "autograder submit FILE"))
    assert not list(download.glob("*.zip"))


def test_an_edited_starter_that_answers_nothing_is_still_the_one_handed_in(download):
    starter = download / "sampler.py"
    starter.write_text(starter.read_text().replace("def spread", "def Spread"))
    out = autograder("submit", cwd=download).stdout
    assert "found no answer" in out
    assert ZipFile(download / "sampler-submission.zip").namelist() == ["sampler.py", VERSIONS_FILE]


def test_a_file_with_the_zips_date_is_called_unchanged():
    assert describe_file("a.py", datetime(1980, 1, 1)) == "a.py, unchanged since it was unzipped"


def test_a_file_and_several_questions_can_be_named(download):
    (download / "draft.py").write_text(RIGHT)
    (download / "sampler.py").write_text(RIGHT.replace("max", "min"))
    assert "4 of 4 points" in autograder("check", "spread", "draft.py", "Mean", cwd=download).stdout
    assert "Name one file" in autograder("check", "draft.py", "sampler.py", cwd=download, expect=2).stderr


def test_a_file_named_in_an_old_code_page_is_packed(download):
    (download / "sampler.py").write_text('kind = open("clé.txt").read()', encoding="cp1252")
    (download / "clé.txt").write_text("regression")
    assert find_work(load_released(download), None).files["clé.txt"] == b"regression"


def test_answers_that_are_spread_over_two_files_are_both_packed(download):
    write_files(download, {"part1.py": "def spread(v):\n    return max(v) - min(v)"})
    (download / "part2.ipynb").write_bytes(notebook('kind = "regression"'))
    autograder("submit", cwd=download)
    with ZipFile(download / "sampler-submission.zip") as archive:
        assert {"part1.py", "part2.ipynb"} <= set(archive.namelist())
