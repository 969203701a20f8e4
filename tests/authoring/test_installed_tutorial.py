"""The tutorial as it is written, from a git URL's install; then a student with only the released wheel."""

import html
import os
import re
import shutil
import subprocess
import sysconfig
import venv

import nbformat
import pytest
from support import ROOT


def environment(folder):
    """A new virtual environment that borrows our dependencies, and not our checkout."""
    venv.create(folder)
    [packages] = folder.glob("lib/*/site-packages")
    borrowed = folder / "borrowed"
    borrowed.mkdir()
    for entry in os.scandir(sysconfig.get_path("purelib")):
        if "autograder" not in entry.name:
            (borrowed / entry.name).symlink_to(entry.path)
    (packages / "borrowed.pth").write_text(str(borrowed))
    variables = {
        **os.environ,
        "PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "PIP_NO_INDEX": "1",
        "PIP_COMPILE": "0",  # a command imports only a small part of the package
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    }
    for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):
        variables.pop(name, None)

    def shell(script, cwd):
        done = subprocess.run(["sh", "-ec", script], cwd=cwd, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return shell


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory):
    home = tmp_path_factory.mktemp("instructor")
    repository, course = home / "repository", home / "course"
    shutil.copytree(
        ROOT / "autograder", repository / "autograder", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, repository)
    shell = environment(home / "venv")
    shell(
        "git init -q && git add . && git -c user.name=T -c user.email=t@example.com commit -qm All",
        repository,
    )
    shell(f"python -m pip install -q --no-build-isolation git+{repository.as_uri()}", home)
    shutil.rmtree(repository)
    course.mkdir()

    guide = (ROOT / "docs/instructors.md").read_text(encoding="utf-8")
    steps = re.findall(
        r"(?:Add to `(\S+)`:\n\n)?```(\w+)\n(.*?)```", guide.split("\n## The files")[0], re.DOTALL
    )
    output = ""
    for path, language, block in steps:
        if language == "sh":
            output += shell(block, course)
        else:
            with (course / path).open("a", encoding="utf-8") as file:
                file.write(f"\n\n{block}")
    return course, output, shell


def test_the_tutorial_ends_with_a_proven_release(tutorial):
    _, output, _ = tutorial
    assert "ok    Known mistakes lose points, and can be told apart (2)" in output
    assert "ok    Mutants" in output
    assert "Public tests: 6 of 6 points" in output


def test_a_new_assignment_verifies_as_it_is(tutorial):
    course, _, shell = tutorial
    assert "is fit" in shell("autograder new fresh && autograder verify --strict assignments/fresh", course)


@pytest.fixture(scope="module")
def student(tutorial, tmp_path_factory):
    """One who has done as the handout says: their folder, what was printed, and their shell."""
    course, _, _ = tutorial
    tmp_path = tmp_path_factory.mktemp("student")
    shutil.unpack_archive(course / "release/neighbours.zip", tmp_path)
    folder = tmp_path / "neighbours"
    shutil.copy(course / "reference/neighbours/solution.py", folder / "neighbours.py")
    footer = (folder / "handout.html").read_text(encoding="utf-8").partition("<footer>")[2]
    commands = html.unescape("\n".join(re.findall(r"<pre><code>(.*?)</code>", footer, re.DOTALL)))
    shell = environment(tmp_path / "venv")
    output = shell(f"{commands}\nautograder --help\npython -c 'import autograder; print(autograder)'", folder)
    return folder, output, shell


def test_a_student_installs_as_the_handout_says(student):
    folder, output, _ = student
    assert output.count("Public tests: 6 of 6 points") == 2
    assert str(folder.parent / "venv") in output.splitlines()[-1]
    assert (folder / "neighbours-submission.zip").is_file()


def test_the_notebooks_set_up_cell_installs_the_checker(tutorial, tmp_path):
    course, _, _ = tutorial
    shutil.unpack_archive(course / "release/neighbours.zip", tmp_path)
    shell = environment(tmp_path / "venv")
    output = shell("python -m IPython neighbours.ipynb", tmp_path / "neighbours")
    assert re.findall(r"(\w+)  not answered yet", output) == ["distance", "nearest"]


def test_each_assignment_brings_its_own_checker_under_one_version_number(tutorial, student, tmp_path):
    course, _, instructor = tutorial
    first, _, shell = student
    [changed] = course.parent.glob("venv/lib/*/site-packages/autograder/student/notebook.py")
    original = changed.read_text()
    changed.write_text(f"{original}\ncheck.is_second = True\n")
    instructor(f"autograder release assignments/neighbours --quick --out {tmp_path / 'second'}", course)
    changed.write_text(original)
    second = tmp_path / "second/neighbours"
    assert "came with another checker" in shell("autograder check || true", second)

    # One kernel, which has imported each checker by the time that it needs the other.
    cells = ["from autograder import check"]
    for folder in (second, first):
        notebook = nbformat.read(folder / "neighbours.ipynb", as_version=4)
        set_up = next(cell.source for cell in notebook.cells if cell.cell_type == "code")
        cells += [f"%cd -q {folder}", set_up, "print('second:', hasattr(check, 'is_second'))"]
    (tmp_path / "term.ipy").write_text("\n".join(cells))
    assert re.findall(r"second: (\w+)", shell("python -m IPython term.ipy", tmp_path)) == ["True", "False"]
