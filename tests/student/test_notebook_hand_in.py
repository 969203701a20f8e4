"""`check` and `submit` agree with `grade` on a notebook with a module, a given file, a plot and prose."""

import json
import re
from zipfile import ZipFile

import numpy as np
from jupyter_kernel import running_kernel
from support import autograder, read_grades, write_files

from autograder import check
from autograder.submission.answer_cells import PLACEHOLDER
from autograder.submission.versions import VERSIONS_FILE

AFFINE = "def affine(x, w, b):\n    return x * w + b\n"


def fill_in(folder, *, slope="slope = 2.5", prose=PLACEHOLDER, last="pass"):
    notebook = json.loads((folder / "lines.ipynb").read_text())
    for cell in notebook["cells"]:
        text = "".join(cell["source"])
        cell["source"] = {"slope = ...": slope, "...": "plt.plot(X, Y)"}.get(
            text, text.replace(PLACEHOLDER, prose)
        )
    notebook["cells"].append({"cell_type": "code", "source": last, "metadata": {}, "outputs": []})
    write_files(folder, {"lines.ipynb": json.dumps(notebook), "layers.py": AFFINE})


def standings(output):
    return dict(re.findall(r"^(\S+) +(pass|FAIL|not answered|still empty|answered|marked)\b", output, re.M))


def test_submit_packs_what_the_work_needs_and_grade_agrees(lines, lines_course, tmp_path):
    fill_in(lines, slope='name = "best"\nslope = float(np.load(f"runs/{name}.npy"))', last="slope = 0")
    (lines / "runs").mkdir()
    np.save(lines / "runs/best.npy", 2.5)
    write_files(lines, {"points.py": "X = Y = [0]", "diary.txt": "private"})
    (lines / "lines.ipynb").rename(lines / "lines.ipynb.json")
    settings = lines / "assignment.toml"
    settings.write_text(settings.read_text().replace(f'numpy = "{np.__version__}"', 'numpy = "9.1.0"'))

    out = autograder("submit", cwd=lines).stdout
    assert standings(out) == {"layers.affine": "pass", "1a": "pass", "1.b": "pass", "why": "still empty"}
    assert "slope = 0" in out  # the note on the name that is bound again
    assert "Marked by hand, and still empty: why." in out
    assert "You have edited points.py" in out
    assert f"numpy {np.__version__} (the course has 9.1.0)" in out and "pip install numpy==9.1.0" in out
    archive = ZipFile(lines / "lines-submission.zip")
    assert set(archive.namelist()) == {"lines.ipynb.json", "layers.py", "runs/best.npy", VERSIONS_FILE}
    assert json.loads(archive.read(VERSIONS_FILE))["numpy"] == np.__version__

    write_files(tmp_path / "class", {"ada.zip": (lines / "lines-submission.zip").read_bytes()})
    assignment = lines_course / "assignments/lines"
    autograder("grade", assignment, tmp_path / "class", "--out", tmp_path / "graded", "--jobs", "1")
    row = read_grades(tmp_path / "graded")["ada"]
    assert [float(row[name]) for name in ("layers.affine", "1a", "1.b")] == [1, 1, 1]


def test_questions_are_named_by_any_id_or_by_their_answer(lines):
    fill_in(lines, prose="It has no intercept.")
    assert standings(autograder("check", "why", cwd=lines).stdout) == {"why": "answered"}
    out = autograder("check", "layers.py", "layers.affine", "slope", cwd=lines).stdout
    assert standings(out) == {"layers.affine": "pass", "1a": "pass"}
    assert "Warning" not in out


def test_checks_in_a_kernel(lines):
    write_files(lines, {"layers.py": AFFINE})
    cells = json.loads((lines / "lines.ipynb").read_text())["cells"]
    set_up, *_ = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    with running_kernel(lines) as kernel:
        assert kernel(set_up) == ""  # no pip, since this is the staff's own installation
        kernel("import matplotlib.pyplot as plt, numpy as np, layers\nfrom points import X, Y")
        assert standings(kernel('check("layers.affine")')) == {"layers.affine": "pass"}
        write_files(lines, {"layers.py": AFFINE.replace("+", "-")})
        assert "layers.py has changed since it was imported" in kernel('check("layers.affine")')
        write_files(lines, {"layers.py": AFFINE})
        kernel("slope = np.polyfit(X, Y, 1)[0]")
        assert "seems to use numpy.polyfit" in kernel('check("1a")')
        kernel("slope = 2.5")
        assert "Note" not in (shown := kernel('check("1a")')) and standings(shown) == {"1a": "pass"}

        kernel("plt.plot(Y, X)", cell_id="plot")
        assert standings(kernel('check("1.b")')) == {"1.b": "FAIL"}
        kernel("plt.plot(X, Y)", cell_id="plot")
        kernel(set_up)
        assert standings(shown := kernel('check("1.b")')) == {"1.b": "pass"}, shown

        assert standings(kernel('check("why")')) == {"why": "marked"}
        fill_in(lines, prose="It has no intercept.")
        assert standings(kernel("check()")) == {
            "layers.affine": "pass",
            "1a": "pass",
            "1.b": "pass",
            "why": "answered",
        }


def test_a_check_in_the_master_tells_its_author_how_to_test(lines_course, monkeypatch, capsys):
    monkeypatch.chdir(lines_course / "reference/lines")
    check("1a")
    assert "pytest assignments/lines" in capsys.readouterr().out
