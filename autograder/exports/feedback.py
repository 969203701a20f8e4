"""Packs students' feedback into the zip that an LMS hands out."""

import io
import re
import zipfile
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import BinaryIO

import msgspec

from autograder.errors import InputError
from autograder.gradebook.reading import read_results
from autograder.gradebook.records import Gradebook
from autograder.reports.grade_text import feedback_text


def write_feedback(file: BinaryIO, out: Path, book: Gradebook, keys: Collection[str]) -> None:
    """Canvas gives feedback the name of the file that it answers, so it must open as that kind of file."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for grade, result in read_results(out, book):
            if grade.student.key not in keys:
                continue
            place = grade.student.return_path
            match PurePosixPath(place).suffix:
                case ".py":
                    content = _as_script(feedback_text(book.run, grade, result))
                case ".ipynb":
                    content = _as_notebook(feedback_text(book.run, grade, result))
                case ".zip":
                    content = _as_zip(_page(out, grade.student.key))
                case _:
                    content = _page(out, grade.student.key)
            archive.writestr(place, content)


def _page(out: Path, key: str) -> bytes:
    path = out / "feedback" / f"{key}.html"
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Run `autograder grade` again to write it.") from None


def _as_script(text: str) -> bytes:
    return "".join(f"# {line}".rstrip() + "\n" for line in text.splitlines()).encode()


def _as_notebook(text: str) -> bytes:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    cell = {"cell_type": "markdown", "metadata": {}, "source": f"{fence}text\n{text}{fence}"}
    return msgspec.json.encode({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]})


def _as_zip(page: bytes) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("feedback.html", page)
    return packed.getvalue()
