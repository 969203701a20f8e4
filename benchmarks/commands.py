"""Times the staff's commands and the desk's pages on a small class and a large one.

    python benchmarks/commands.py [SMALL LARGE]

The assignment is the ten fixed checks and a written answer, handed in through Canvas. The peer of a command
is `autograder --version`, and that of a page is a static file. Pages are found by following the links, and
each kind is timed on its first visit.
"""

import compileall
import copy
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from html import unescape
from pathlib import Path
from statistics import median

import httpx
import workload
from measure import run
from nbformat.v4 import new_markdown_cell

from autograder.environment import PACKAGE

COMMAND = [sys.executable, "-m", "autograder"]
MANUAL = '[manual.why]\npoints = 3\nprompt = "Why?"\nrubric = [{text = "Names the bias", points = 2}]\n'
FIRST = "student0_1000"
COMMANDS = {
    "grade, unchanged": "grade assignments/ten class --out out/ten",
    "grade, with marks.csv": "grade assignments/ten --out out/ten",
    "grade --reveal": "grade assignments/ten --out out/ten --reveal",
    "show": f"show {FIRST} --out out/ten",
    "decide points": f"decide points {FIRST} +1 --out out/ten",
    "decide points all": "decide points all +1 --out out/ten",
    "decide undo": "decide undo --out out/ten",
    "decide log": "decide log --out out/ten",
    "export": "export out/ten gradebook.csv",
    "term": "term out/ten --out out/term",
}

Timings = Iterator[tuple[str, float, float]]  # what was timed, its seconds, and those of its peer


def write_class(folder: Path, size: int) -> None:
    with (workload.write_our_course(folder) / "assignment.toml").open("a") as settings:
        settings.write(MANUAL)
    chance, words = random.Random(0), [f"word{number}" for number in range(2000)]
    rows = ["Student,ID,SIS Login ID,Section,Ten fixed checks (77)", "    Points Possible,,,,13"]
    handout = workload.plain_handout()
    for number, answers in enumerate(workload.make_class(size).values()):
        own = copy.deepcopy(handout)
        own.cells.append(new_markdown_cell("**Answer (why):**\n\n" + " ".join(chance.choices(words, k=120))))
        name = f"student{number}_{1000 + number}_{900_000 + number}_hw.ipynb"
        workload.hand_in(own, answers, folder / "class" / name)
        rows.append(f"Student {number},{1000 + number},s{number},A,")
    (folder / "gradebook.csv").write_text("\n".join(rows))


def time_commands(folder: Path, size: int) -> Timings:
    def seconds(words: str) -> float:
        return run([*COMMAND, *words.split()], folder).seconds

    peer = median(seconds("--version") for _ in range(5))
    yield "grade", seconds(COMMANDS["grade, unchanged"]), peer
    for name, words in COMMANDS.items():
        if "marks.csv" in name:
            marks = (f"student{number}_{1000 + number},why,2\n" for number in range(size))
            (folder / "out/ten/marks.csv").write_text("student,question,points\n" + "".join(marks))
        yield name, seconds(words), peer


def time_pages(folder: Path) -> Timings:
    serve = [*COMMAND, "serve", "--port", "0"]
    with subprocess.Popen(serve, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            link = server.stdout.readline().split()[-1]
            with httpx.Client(base_url=link.partition("/sign-in")[0], timeout=60) as client:
                client.get(link)
                yield from crawl(client)
        finally:
            server.terminate()


def crawl(client: httpx.Client) -> Timings:
    def fetch(address: str) -> tuple[float, str]:
        began = time.perf_counter()
        page = client.get(address, follow_redirects=True)
        return time.perf_counter() - began, page.raise_for_status().text

    peer = median(fetch("/static/desk.js")[0] for _ in range(5))
    waiting, seen = ["/"], set()
    for address in waiting:
        kind = re.sub(r"=[^&]*|(?<=/)[^/?]*\d[^/?]*", "", address)
        if kind not in seen:
            seen.add(kind)
            seconds, page = fetch(address)
            yield kind, seconds, peer
            waiting += map(unescape, re.findall(r'href="(/(?!static|sign)[^"#]*)', page))


def main(sizes: list[int]) -> None:
    compileall.compile_dir(PACKAGE, quiet=1)
    rows: dict[str, dict[int, str]] = {}
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            write_class(folder := Path(scratch), size)
            for name, seconds, peer in (*time_commands(folder, size), *time_pages(folder)):
                rows.setdefault(name, {})[size] = f"{1000 * seconds:12,.0f} ms {seconds / peer:6.1f}"
    print(" " * 40, *(f"{size:6,} students, times" for size in sizes))
    for name, cells in rows.items():
        print(f"{name:40}", *(cells.get(size, " " * 22) for size in sizes))


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [30, 2000])
