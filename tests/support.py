"""Runs the real command on real files."""

import csv
import json
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).parent.parent


def autograder(*args, expect=0, **options):
    """Run the command, and check its exit code unless `expect` is None."""
    done = subprocess.run(
        [sys.executable, "-m", "autograder", *map(str, args)],
        capture_output=True,
        encoding="utf-8",
        timeout=900,
        **options,
    )
    assert expect is None or done.returncode == expect, done.stdout + done.stderr
    return done


def write_files(folder, files):
    """Write {relative path: bytes, or text to dedent}."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
    return folder


def notebook(*cells):
    """A notebook's bytes, in the format without cell ids that most students hand in. Text is code."""
    common = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    body = [one if type(one) is dict else {**common, "source": dedent(one).strip("\n")} for one in cells]
    return json.dumps({"nbformat": 4, "nbformat_minor": 2, "metadata": {}, "cells": body}).encode()


def read_grades(out):
    """The rows of `grades.csv`, by student."""
    with (out / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}
