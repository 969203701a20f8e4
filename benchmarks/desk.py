"""The desk under load: python benchmarks/desk.py [STUDENTS]

Ten markers each give a rubric item and ask for the next answer, with a second's reading in between, on
loopback. The peer is the same server sending a static file, timed in the same run.
"""

import compileall
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles

import httpx

from autograder.environment import PACKAGE
from autograder.files import write_tree

MARKERS, ANSWERS_EACH = 10, 30
COMMAND = [sys.executable, "-m", "autograder"]
MARK = "/a/essay/mark"
SETTINGS = b"""title = "Essay"
[manual.why]
points = 3
prompt = "Why?"
rubric = [{text = "Names the bias", points = 2}, {text = "Names the variance", points = 1}]
"""


def write_class(folder: Path, students: int) -> None:
    rng = random.Random(0)
    words = [f"word{number}" for number in range(2000)] + ["$x^2$"] * 20
    files = {"assignments/essay/assignment.toml": SETTINGS, "reference/essay/solution.py": b"x = 1\n"}
    for number in range(students):
        prose = "**Answer (why):**\n\n" + " ".join(rng.choices(words, k=120))
        cells = [{"cell_type": "code", "source": "x = 1"}, {"cell_type": "markdown", "source": prose}]
        notebook = {"nbformat": 4, "nbformat_minor": 2, "metadata": {}, "cells": cells}
        files[f"class/student{number}.ipynb"] = json.dumps(notebook).encode()
    write_tree(folder, files)


def mark(link: str) -> list[tuple[float, float]]:
    """The seconds to save a mark and get the next answer, and to get the static file."""
    times = []
    with httpx.Client(base_url=link.partition("/sign-in")[0], follow_redirects=True, timeout=60) as client:
        client.get(link)
        page = client.get(f"{MARK}?question=why")
        for _ in range(ANSWERS_EACH):
            time.sleep(random.uniform(0.5, 1.5))
            began = time.perf_counter()
            for button in (re.findall(r'value="(toggle:\w+)"', page.text)[0], "next"):
                form = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page.text))
                page = client.post(MARK, data=form | {"do": button}).raise_for_status()
            marked = time.perf_counter()
            client.get("/static/desk.js")
            times.append((marked - began, time.perf_counter() - marked))
    return times


def main() -> None:
    compileall.compile_dir(PACKAGE, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        write_class(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 1000)
        grade = ["grade", "assignments/essay", "class", "--out", "out/essay"]
        subprocess.run([*COMMAND, *grade], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        serve = [*COMMAND, "serve", "--port", "0"]
        with subprocess.Popen(serve, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                link = server.stdout.readline().split()[-1]
                first = httpx.Client(base_url=link.partition("/sign-in")[0])
                first.get(link)
                pages = (first.post("/markers", data={"name": f"TA {n}"}).text for n in range(MARKERS))
                links = [re.findall(r'id="link">([^<]*)', page)[0] for page in pages]
                with ThreadPoolExecutor(MARKERS) as markers:
                    marking, static = zip(
                        *(pair for each in markers.map(mark, links) for pair in each), strict=True
                    )
            finally:
                server.terminate()
    slow = quantiles(marking, n=20)[-1]
    print(f"Save and next: median {1000 * median(marking):.0f} ms, 95th percentile {1000 * slow:.0f} ms")
    print(f"The median is {median(marking) / median(static):.1f} times that of a static file")


if __name__ == "__main__":
    main()
