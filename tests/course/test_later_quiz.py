"""The quiz gives its key away to nobody, before `--reveal`."""

import re
import shutil
from runpy import run_path

import pytest
from support import ROOT, autograder, read_grades, write_files

from autograder import as_choices

QUIZ = ROOT / "assignments" / "concepts"
SOLUTION = ROOT / "reference" / "concepts" / "solution.py"
SOURCE = SOLUTION.read_text(encoding="utf-8")
KEY = {name: value for name, value in run_path(str(SOLUTION)).items() if not name.startswith("_")}
TEXTS = dict(re.findall(r'^(\w+) = .*\n"""((?s:.*?))"""', SOURCE, re.MULTILINE))
OPTIONS = {
    name: dict(re.findall(r"^\((\w)\) (.*)", TEXTS[name], re.MULTILINE))
    for name, value in KEY.items()
    if isinstance(value, str)
}
SEVERAL = [name for name in OPTIONS if "One or more letters" in " ".join(TEXTS[name].split())]
WRONG = {
    name: min(OPTIONS[name].keys() - as_choices(value, "abcde")) if name in OPTIONS else value + 100
    for name, value in KEY.items()
}


def answers(values):
    return "".join(f"{name} = {value!r}\n" for name, value in values.items())


def release(course, source):
    shutil.copytree(QUIZ, course / "assignments" / "concepts")
    write_files(course, {"reference/concepts/solution.py": source})
    autograder("release", "assignments/concepts", "--out", "out", "--quick", "--jobs", 1, cwd=course)
    return course / "out" / "concepts"


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return release(tmp_path_factory.mktemp("course"), SOURCE)


def test_another_key_gives_the_same_release(released, tmp_path):
    other = re.sub(r"^(\w+) = .*", lambda line: f"{line[1]} = {WRONG[line[1]]!r}", SOURCE, flags=re.MULTILINE)
    assert other != SOURCE
    assert contents(release(tmp_path, other)) == contents(released)


def test_check_tells_form_and_not_truth(released, tmp_path):
    def check(values, expect):
        path = write_files(tmp_path, {"answers.py": answers(values)}) / "answers.py"
        return re.sub(r".*saved.*", "", autograder("check", path, cwd=released, expect=expect).stdout)

    assert check(KEY, 0) == check(WRONG, 0)
    assert "one of the letters a, b, c" in check({**KEY, "robot_arm": "reinforcement"}, 1)


def test_hints_wait_for_reveal_and_ticking_everything_earns_nothing(tmp_path):
    greedy = {name: "".join(OPTIONS[name]) if name in OPTIONS else 0.4 for name in KEY}
    shouted = {name: value.upper()[::-1] if name in OPTIONS else value for name, value in KEY.items()}
    files = {"greedy.py": answers(greedy), "shouted.py": answers(shouted), "wrong.py": answers(WRONG)}
    folder = write_files(tmp_path / "class", files)
    hints = ["no payment is marked as odd", "a win is a late reward", "The error is squared"]
    for out, flags in [(tmp_path / "before", []), (tmp_path / "after", ["--reveal"])]:
        autograder("grade", QUIZ, folder, "--out", out, "--jobs", 1, *flags)
        totals = {student: row["total"] for student, row in read_grades(out).items()}
        assert totals == {"greedy": "0", "shouted": "15", "wrong": "0"}
        page = (out / "feedback" / "greedy.html").read_text(encoding="utf-8")
        assert [hint in page for hint in hints] == [bool(flags)] * len(hints)


def test_no_guess_from_the_look_of_the_options_gets_far():
    guesses = {letter: dict.fromkeys(OPTIONS, letter) for letter in "abcde"}
    for rule, place in [("shortest", 0), ("longest", -1)]:
        guesses[rule] = {
            name: sorted(each, key=lambda k: len(each[k]))[place] for name, each in OPTIONS.items()
        }
    guesses["last"] = {name: max(each) for name, each in OPTIONS.items()}
    single = OPTIONS.keys() - SEVERAL
    for rule, guess in guesses.items():
        assert sum(guess[name] == KEY[name] for name in single) <= 2, rule
        assert sum(guess[name] in KEY[name] for name in SEVERAL) < len(SEVERAL), rule
    assert len({KEY[name] for name in SEVERAL}) == len(SEVERAL) == 5
