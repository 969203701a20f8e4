"""Measures `canvas pull`, `canvas push` and `term` in a large class, against the tests' stand-in for Canvas.

    python benchmarks/term_and_canvas.py [STUDENTS]

The class hands in only two programs, so that grading takes no time. A tenth of it is late.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from measure import run

TESTS = Path(__file__).parent.parent / "tests"
sys.path[:0] = [str(TESTS), str(TESTS / "canvas")]

import canvas_stand_in  # noqa: E402
from small_course import LATE_POLICY, RIGHT, SQUARES, write_assignment  # noqa: E402


def main(students: int = 1000) -> None:
    def measure(label: str, *arguments: str) -> None:
        canvas.requests.clear()
        cost = run([sys.executable, "-m", "autograder", *arguments], folder)
        print(f"{label:24}{cost.cpu_seconds:6.2f} CPU s, {len(canvas.requests)} requests", flush=True)

    canvas_stand_in.PAGE = 100
    with tempfile.TemporaryDirectory() as name, canvas_stand_in.running_canvas() as canvas:
        folder = Path(name)
        os.environ.update(CANVAS_URL=canvas.url, CANVAS_TOKEN=canvas_stand_in.TOKEN)
        for user in range(100, 100 + students):
            canvas.enrol(user, f"Student{user} Sample")
            canvas.submit(user, f"2026-03-0{5 if user % 10 else 7}T10:00:00Z", RIGHT if user % 3 else SQUARES)
        (folder / "course.toml").write_text("slip_days = 3\ndrop_lowest = 1\n")
        url = f"{canvas.url}/courses/1/assignments/2"
        for title in ("one", "two"):
            assignment = str(write_assignment(folder, title, LATE_POLICY))
            if title == "two":
                shutil.copytree(folder / "one/.canvas", folder / "two/.canvas")
            measure(
                f"pull and grade {title}",
                "canvas",
                "pull",
                assignment,
                "--out",
                title,
                "--url",
                url,
                "--grade",
            )
        for when in ("first", "second"):
            measure(f"{when} term", "term", "one", "two", "--out", "term")
        for when in ("first", "second"):
            measure(f"{when} push", "canvas", "push", "one", "--yes")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
