"""Where there is no sandbox, a notebook's `!` lines leave the student's other files alone."""

import os

import pytest

from autograder.runner.commands import run_command

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the commands are a POSIX shell's")


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (tmp_path / "thesis.txt").write_text("kept")
    (folder := tmp_path / "scratch" / "src").mkdir(parents=True)
    (folder / "a.txt").write_text("# note\nrow\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(folder.parent)
    return folder.parent


@pytest.mark.parametrize(
    "command",
    [
        "rm {home}/thesis.txt",
        "rm -f '{home}/thesis.txt'",
        "rm ~/thesis.txt",
        "rm $HOME/*.txt",
        "mv ../thesis.txt .",
        "echo x >../thesis.txt",
        "cd {home} && rm thesis.txt",
        "cd; rm thesis.txt",
        "cd src\ncd ..\ncd ..\nrm thesis.txt",
        "ls | xargs rm ../thesis.txt",
    ],
)
def test_a_command_that_reaches_outside_is_not_run(scratch, command):
    run_command(command.format(home=scratch.parent), scratch)
    assert (scratch.parent / "thesis.txt").read_text() == "kept"


@pytest.mark.parametrize(
    "command",
    [
        "cd src && cp a.txt .. && tail -1 ../a.txt",
        "sed '/^#/d' src/a.txt 2>/dev/null",
        "cd ~ && rm -r src; /bin/cat src/a.txt | tail -1",
    ],
)
def test_one_that_stays_inside_is(scratch, command):
    assert run_command(command, scratch) == ["row"]
