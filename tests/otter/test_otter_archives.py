"""Zips that cannot be graded with get an error that names the cause."""

from fractions import Fraction

import pytest
from otter_course import doctest_file, make_zip
from support import autograder, write_files

from autograder.errors import AssignmentError, HostError
from autograder.gradebook.records import Scale
from autograder.otter.archive import read_archive
from autograder.otter.environment import check_environment
from autograder.otter.messages import NUMPY, PRINTING
from autograder.otter.runner.doctests import read_report

TESTS = {"q1": doctest_file("q1", ">>> 1\n1")}


@pytest.mark.parametrize(
    ("tests", "settings", "others", "words"),
    [
        ({}, {"lang": "r"}, {"tests/q1.R": ""}, "only Python"),
        (TESTS, {"plugins": ["otter.plugins.builtin.RateLimiting"]}, {}, "plugins"),
        (TESTS, {"grade_from_log": True}, {}, "a log is a student's pickle"),
        (TESTS, {"seed": "x"}, {}, r"otter_config.json: .*\$.seed"),
        ({}, {}, {"hw.ipynb": "{}"}, "not an otter autograder zip"),
        (TESTS, {}, {"files/../../x": ""}, "lies outside"),
    ],
)
def test_refused_zips(tmp_path, tests, settings, others, words):
    with pytest.raises(AssignmentError, match=words):
        read_archive(make_zip(tmp_path / "a.zip", tests, settings, others))


@pytest.mark.parametrize(("name", "words"), [("cut.zip", "not a zip file"), ("none.zip", "No such file")])
def test_unreadable_zips(tmp_path, name, words):
    (tmp_path / "cut.zip").write_bytes(make_zip(tmp_path / "a.zip", TESTS).read_bytes()[:-30])
    with pytest.raises(AssignmentError, match=words):
        read_archive(tmp_path / name)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("OK_FORMAT = False\nimport nothing_here", "tests/q2.py:2: ModuleNotFoundError"),
        (TESTS["q1"], "tests/q1.py is also named 'q1'"),
        (doctest_file("q2", {"code": "", "points": 2}, points=1), "More points specified"),
    ],
)
def test_a_broken_test_file_is_nobodys_zero(tmp_path, source, words):
    archive = make_zip(tmp_path / "a.zip", TESTS | {"q2": source})
    write_files(tmp_path, {"class/ann.py": "x = 1"})
    done = autograder("grade", archive, tmp_path / "class", "--out", tmp_path / "out", "--jobs", 1, expect=2)
    assert words in done.stderr
    assert not (tmp_path / "out/grades.csv").exists()


@pytest.mark.parametrize(
    "others",
    [
        {"environment.yml": "dependencies: [python=3.13, pip, {pip: [numpy, absent-package>=2]}]"},
        {"environment.yml": "dependencies: ['conda-forge::absent-package=1.2=build_0']"},
        {"requirements.txt": "\ufeff# ours\r\nnumpy\r\n--pre\r\nabsent-package  # for q1\r\n"},
    ],
)
def test_a_missing_package_stops_the_run_unless_staff_say_otherwise(tmp_path, others):
    path = make_zip(tmp_path / "a.zip", TESTS, others=others)
    with pytest.raises(HostError, match="asks for absent-package, which"):
        check_environment(read_archive(path))
    write_files(tmp_path, {"a.toml": 'title = "A"\n[packages]\nallowed = ["numpy", "pandas"]'})
    assert check_environment(read_archive(path)) == []


@pytest.mark.parametrize("toml", ["dist/hw-autograder.toml", "dist/autograder/hw-autograder.toml"])
def test_the_name_and_the_settings_outlast_another_otter_assign(tmp_path, toml):
    folder = tmp_path / "dist/autograder"
    folder.mkdir(parents=True)
    path = make_zip(folder / "hw-autograder_2026_03_01T05_25_27_790807.zip", TESTS)
    assert read_archive(path).name == read_archive(path).config.title == "hw-autograder"
    write_files(tmp_path, {toml: 'title = "A"\n[manual]\nessay = 5'})
    assert read_archive(path).config.manual == {"essay": 5}


def test_another_version_is_reported(tmp_path):
    others = {"environment.yml": "dependencies: [numpy=1.2, {pip: ['otter-grader==5.0', 'pytest>=1']}]"}
    [notice] = check_environment(read_archive(make_zip(tmp_path / "a.zip", TESTS, others=others)))
    assert "asks for numpy==1.2.*" in notice


@pytest.mark.parametrize(
    ("points", "threshold", "earned", "total"),
    [(None, None, 3, 3), (50, None, 3, 15), (None, "0.6", 6, 10), (None, "0.6", 5, 0), (2, "0.6", 7, 2)],
)
def test_scale(points, threshold, earned, total):
    scale = Scale(points and Fraction(points), threshold and Fraction(threshold))
    assert scale.apply(Fraction(earned), Fraction(10)) == total


@pytest.mark.parametrize(
    ("case", "near"),
    [
        (">>> print('debug') or 4\n4", PRINTING),
        (">>> assert print('debug') is None", PRINTING),
        (">>> print('debug') or 5\n4", ""),
        (">>> print(4) or 5\n4", ""),
        (">>> print('debug') or 4\n4\n>>> 1\n2", ""),
        (">>> 4", ""),
        (">>> 1 / 0\n4", ""),
        (">>> import numpy\n>>> [numpy.float64(0.5), numpy.True_]\n[0.5, True]", NUMPY),
        (">>> import numpy\n>>> numpy.float64(0.25)\n0.5", ""),
    ],
)
def test_near_misses(case, near):
    from otter.test_files.ok_test import run_doctest

    passed, report = run_doctest("q", case, {})
    assert (passed, read_report(report).near) == (False, near)
