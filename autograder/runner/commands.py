"""Runs a notebook's shell commands, less those that need the network or would start the checker again.

Under `check` there is no sandbox, and `!rm ~/old.csv` must not run again at every check. So a command that
names a file outside the submission fails, as it would in grading.
"""

import importlib
import os
import re
import subprocess
from pathlib import Path

_START = r"(?:^|(?<=[;&|]))[ \t]*(?:\S*python[\d.]*(?:\.exe)?\"? +-m *)?"
_REST = r"(?![\w.=])(?:\\\n|\"[^\"\n]*\"|'[^'\n]*'|&>|>&|[^;&\n])*"
_DOWNLOAD = re.compile(rf"{_START}(?:wget|curl|git|gdown|kaggle|gsutil|aws|scp|ssh){_REST}", re.MULTILINE)
_NEEDLESS = re.compile(
    rf"{_START}(?:sudo|pip[\d.]*|uv|conda|mamba|apt|apt-get|autograder|otter|jupyter|pytest"
    rf"|kill|killall|pkill|taskkill|reboot|shutdown|open|xdg-open|start){_REST}",
    re.MULTILINE,
)
_NO_COMMAND = " cd . "  # in every shell
_FAILING = " false "  # Windows has no such command, which fails too
_COMMAND = re.compile(r"""(?:\\\n|"[^"\n]*"|'[^'\n]*'|&>|>&|[^;&|\n])+""")
_WORD = re.compile(r""""([^"\n]*)"|'([^'\n]*)'|([^\s"'<>=()`]+)""")


def downloads(command: str) -> bool:
    return bool(_DOWNLOAD.search(command))


def run_command(command: str, folder: Path, shell: str | None = None) -> list[str]:
    """The lines that it printed. As in Jupyter, a command that fails is no error."""
    command = _NEEDLESS.sub(_NO_COMMAND, _DOWNLOAD.sub(_NO_COMMAND, command))
    command = _kept_inside(command, folder)
    if not command.replace(_NO_COMMAND, "").strip():
        return []
    done = subprocess.run(
        [shell, "-c", command] if shell else command,
        shell=not shell,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    importlib.invalidate_caches()  # it may have made a module
    return done.stdout.decode(errors="replace").splitlines()


def _kept_inside(commands: str, folder: Path) -> str:
    here = Path.cwd()

    def checked(command: re.Match[str]) -> str:
        nonlocal here
        program, *words = ["".join(word) for word in _WORD.findall(command[0])] or [""]
        moves = program in ("cd", "pushd")
        paths = [_path(word, here) for word in words or ["~"] * moves]
        if any(_is_outside(path, folder) for path in paths):
            return _FAILING
        here = paths[-1] if moves else here
        return command[0]

    return _COMMAND.sub(checked, commands)


def _path(word: str, here: Path) -> Path:
    expanded = os.path.expanduser(os.path.expandvars(word))  # noqa: PTH111 - `Path`'s raises
    return Path(os.path.normpath(here / expanded))


def _is_outside(path: Path, folder: Path) -> bool:
    """A word that only looks like a path, such as sed's `/^#/d`, starts with no folder that exists."""
    if path.is_relative_to(folder) or path.as_posix() in ("/dev/null", "/dev/stderr"):
        return False
    top = Path(*path.parts[:2])
    return os.path.exists(top) or "*" in top.name  # noqa: PTH110 - a name that is too long is no error
