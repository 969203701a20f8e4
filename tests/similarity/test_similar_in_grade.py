"""`grade` writes similar.csv and shows the pairs to staff alone."""

import csv

import pytest
from small_course import RIGHT, write_assignment
from support import autograder, notebook, write_files
from test_similar_pairs import program


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("similar")
    files = {f"in/student{number:02}.py": RIGHT + program(number) for number in range(25)}
    files["2025/graduate.py"] = RIGHT + program(5).replace("xs", "values")
    files["late/=copycat.ipynb"] = notebook(program(7).replace("total", "acc") + "# </pre><b>", RIGHT)
    write_assignment(write_files(folder, files))
    return folder


def grade(folder, *arguments):
    said = autograder("grade", "assignments/tiny", *arguments, "--out", "out", cwd=folder).stdout
    with (folder / "out/similar.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [float(row["score"]) for row in rows] == sorted(
        (float(row["score"]) for row in rows), reverse=True
    )
    return said, {(row["student_a"], row["student_b"]) for row in rows if row["stands_out"] == "yes"}


def test_copies_of_a_classmate_and_of_last_year_stand_out_as_they_come(folder):
    said, pairs = grade(folder, "in")
    assert pairs == set() and "nothing stands out" in said

    said, pairs = grade(folder, "late", "--earlier", "2025")
    assert pairs == {("'=copycat", "student07"), (f"graduate (earlier: {folder.name}/2025)", "student05")}
    assert "2 pairs stand out" in said
    report = (folder / "out/report.html").read_text()
    assert "def task_0(values, k):" in report and "Nobody else comes as close." in report
    assert "copycat" not in (folder / "out/feedback/student07.html").read_text()
    assert grade(folder)[1] == pairs

    write_files(folder, {"again/=copycat.py": RIGHT + program("their own")})
    assert len(grade(folder, "again")[1]) == 1


def test_a_fault_in_comparing_costs_nobody_a_grade(tmp_path):
    write_assignment(write_files(tmp_path, {"in/ann.py": RIGHT, "2025/gradebook.sqlite": "damaged"}))
    said, _ = grade(tmp_path, "in", "--earlier", "2025")
    assert "comparing failed" in said
    assert "ann" in (tmp_path / "out/grades.csv").read_text()
