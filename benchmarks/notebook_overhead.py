"""What grading a real notebook, `house_prices`, costs beside running it in a warm interpreter."""

import json
import sys
import tempfile
from pathlib import Path

from measure import run
from workload import ROOT

ASSIGNMENT = ROOT / "assignments/house_prices"
NOTEBOOK = ROOT / "examples/house_prices/thorough_tortoise.ipynb"  # all of its answers are right
STUDENTS = 10
TARGET_TIMES, TARGET_EXTRA_SECONDS = 1.3, 0.06

# Each figure is drawn as Jupyter draws it. The first run imports, and is not counted.
_RUN_WARM = """
import io, json, os, statistics, sys, time
os.environ.update(MPLBACKEND="Agg", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
import autograder, matplotlib.pyplot as plt

autograder.check = lambda *questions: None
notebook, folder, result = sys.argv[1:]
cells = json.load(open(notebook, encoding="utf-8"))["cells"]
os.chdir(folder)
times = []
for _ in range(4):
    namespace, began = {}, time.perf_counter()
    for source in ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"):
        exec(source, namespace)
        for number in plt.get_fignums():
            plt.figure(number).savefig(io.BytesIO(), format="png", bbox_inches="tight")
        plt.close("all")
    times.append(time.perf_counter() - began)
open(result, "w").write(str(statistics.median(times[1:])))
"""


def own_seconds(folder: Path) -> float:
    run([sys.executable, "-c", _RUN_WARM, NOTEBOOK, ASSIGNMENT, folder / "seconds"], folder, cores=1)
    return float((folder / "seconds").read_text())


def grading_seconds(folder: Path, students: int) -> float:
    """Of the whole command."""
    work = Path(tempfile.mkdtemp(dir=folder))
    (work / "class").mkdir()
    for number in range(students):
        notebook = json.loads(NOTEBOOK.read_bytes())
        first = next(cell for cell in notebook["cells"] if cell["cell_type"] == "code")
        first["source"] = f"student = {number}\n" + "".join(first["source"])
        (work / "class" / f"sample{number}.ipynb").write_text(json.dumps(notebook))
    command = [sys.executable, "-m", "autograder", "grade", ASSIGNMENT, "class", "--out", "out", "--jobs", 1]
    return run(command, work, cores=1).seconds


def one_round(folder: Path) -> tuple[float, float, float]:
    """Seconds of the notebook itself, taken before and after, of grading it, and of a class of one."""
    before = own_seconds(folder)
    one, more = grading_seconds(folder, 1), grading_seconds(folder, 1 + STUDENTS)
    return (before + own_seconds(folder)) / 2, (more - one) / STUDENTS, one


def rows(folder: Path, rounds: int) -> list[list[str]]:
    found = sorted((one_round(folder) for _ in range(rounds)), key=lambda times: times[1] / times[0])
    own, each, one = found[rounds // 2]
    target = TARGET_TIMES * own + TARGET_EXTRA_SECONDS
    verdict = f"target {1000 * target:,.0f}: {'met' if each <= target else 'MISSED'}"
    return [
        ["house_prices, one core", "ms"],
        ["the notebook's own warm running time", f"{1000 * own:,.0f}"],
        ["grading one more notebook", f"{1000 * each:,.0f} ({verdict})"],
        ["start-up", f"{1000 * (one - each):,.0f}"],
    ]
