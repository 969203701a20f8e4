"""What `release` writes."""

import shutil
from zipfile import ZipFile

import nbformat
import pytest
from playwright.sync_api import sync_playwright
from support import autograder

from autograder.authoring.release.release import write_release
from autograder.authoring.release.wheel import wheel_name
from autograder.course import load_assignment


def test_the_zip_and_the_folder_hold_just_the_students_files(sampler):
    with ZipFile(sampler / "out/sampler.zip") as archive:
        files = {name.removeprefix("sampler/"): archive.read(name) for name in archive.namelist()}
    assert set(files) == {
        *("assignment.toml", "handout.html", "box.svg", "sampler.py", "sampler.ipynb"),
        *("test_public.py", "data/values.txt", ".autograder-hints.json", wheel_name()),
    }
    assert all((sampler / "out/sampler" / name).read_bytes() == content for name, content in files.items())
    text = b"".join(content for name, content in files.items() if name != wheel_name()).decode().lower()
    secrets = ("staff only", "_ends", "_average", "fmean", "attempts", "test_any", "need not be in order")
    assert not [secret for secret in secrets if secret in text]
    assert "kind = ...\n" in text
    assert "def load():" in text


def test_the_wheel_holds_no_assignment(sampler):
    with ZipFile(sampler / "out/sampler" / wheel_name()) as wheel:
        assert not [name for name in wheel.namelist() if "test_hidden" in name or name.endswith(".pyc")]


def test_the_notebook_has_a_text_a_stub_and_a_check_for_each_question(download):
    notebook = nbformat.read(download / "sampler.ipynb", as_version=4)
    nbformat.validate(notebook)
    sources = [cell.source for cell in notebook.cells]
    for name, text in [("spread", "less the smallest"), ("Mean", "its training values"), ("kind", "a price")]:
        position = sources.index(f'check("{name}")')
        assert text in sources[position - 2]
        assert name in sources[position - 1]


def test_the_handout_renders_without_a_network(download):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((download / "handout.html").as_uri())
        assert all(url.startswith("file:") for url in requests)
        assert page.title() == "A <sampler>"
        above, below = (each.bounding_box() for each in page.locator("mfrac > *").all())
        assert above["y"] + above["height"] <= below["y"]
        assert page.locator("mtr").count() == 2
        assert page.locator("img").evaluate("image => image.naturalWidth") == 40
        text = page.inner_text("body")
        assert "costs $5 or $6" in text
        assert f"pip install ./{wheel_name()} numpy" in text
        assert "Mean\t1\t4.5" in text


def test_releasing_again_leaves_nothing_stale_and_loses_no_work(sampler, tmp_path):
    assignment = load_assignment(sampler / "assignments/sampler")
    config = {"assignment.toml": (sampler / "out/sampler/assignment.toml").read_bytes()}
    write_release(assignment, {**config, "old.txt": b""}, tmp_path)
    second = write_release(assignment, {**config, "sampler.py": b""}, tmp_path)
    assert second.set_aside is None
    assert not (second.folder / "old.txt").exists()
    (second.folder / "sampler.py").write_text("my work")
    third = write_release(assignment, {**config, "sampler.py": b""}, tmp_path)
    assert (third.set_aside / "sampler.py").read_text() == "my work"
    assert (third.folder / "sampler.py").read_text() == ""


@pytest.mark.parametrize("out", ["assignments", "reference", "assignments/sampler/data"])
def test_a_release_never_overwrites_the_course(sampler, out):
    done = autograder("release", "assignments/sampler", "--out", out, cwd=sampler, expect=2)
    assert "Choose another --out" in done.stderr


@pytest.mark.parametrize(("name", "reason"), [("sampler", "exists"), ("../x", "letters"), ("random", "hide")])
def test_new_refuses_a_name_that_would_do_harm(sampler, name, reason):
    assert reason in autograder("new", name, cwd=sampler, expect=2).stderr
