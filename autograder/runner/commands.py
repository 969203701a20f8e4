"""Runs a notebook's shell commands, less those that need the network or would start the checker again."""

import importlib
import re
import subprocess

_START = r"(?:^|(?<=[;&|]))[ \t]*(?:\S*python[\d.]*(?:\.exe)?\"? +-m *)?"
_REST = r"(?![\w.=])(?:\\\n|\"[^\"\n]*\"|'[^'\n]*'|&>|>&|[^;&\n])*"
_DOWNLOAD = re.compile(rf"{_START}(?:wget|curl|git|gdown|kaggle|gsutil){_REST}", re.MULTILINE)
_NEEDLESS = re.compile(
    rf"{_START}(?:sudo|pip[\d.]*|uv|conda|mamba|apt|apt-get|autograder|otter|jupyter|pytest){_REST}",
    re.MULTILINE,
)
_NO_COMMAND = " cd . "  # in every shell


def downloads(command: str) -> bool:
    return bool(_DOWNLOAD.search(command))


def run_command(command: str, shell: str | None = None) -> list[str]:
    """The lines that it printed. As in Jupyter, a command that fails is no error."""
    command = _NEEDLESS.sub(_NO_COMMAND, _DOWNLOAD.sub(_NO_COMMAND, command))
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
