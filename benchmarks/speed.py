"""Grades one class with us and three other graders, checks that the scores agree, and prints the costs.

    python benchmarks/speed.py [--students 200] [--sample 5] [--rounds 3] [--ours-only]

It takes about ten minutes, once the peers are installed.
It needs Linux, an idle machine and the `dev` extra. A time is the wall clock of the whole command, start-up
included, held to the cores stated and divided by the submissions. We run with the sandbox on and an empty
output folder. Memory is the peak of the process tree's summed proportional set size.
"""

import argparse
import csv
import os
import platform
import shutil
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import notebook_overhead
import peers
import workload
from measure import CORES, run
from peers import Timing

OTTER_RUN, OTTER_API, NBGRADER = "otter run", "otter's API, warm", "nbgrader, in a batch"
PRAIRIELEARN = "pytest-prairielearn-grader"
WORKS = {
    "ten": "ten fixed checks",
    "full": "full error_metrics",
    "unlike": "full error_metrics, no two results alike",
    "otter": "otter zip, unchanged",
}
HOUSE_PRICES = "house_prices"
TARGETS = {("ten", OTTER_RUN): 150, ("ten", NBGRADER): 20, ("full", OTTER_RUN): 45, ("otter", OTTER_RUN): 25}
TWO_CORE_TARGET = 1.85
CLASS_SIZE = 200  # for which the targets are set
STUDENTS_FOR_MEMORY = 20


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--students", type=int, default=CLASS_SIZE, help="the size of the class")
    parser.add_argument("--sample", type=int, default=5, help="for the peers; twice this for their batches")
    parser.add_argument("--rounds", type=int, default=3, help="of our runs; the median counts")
    parser.add_argument("--ours-only", action="store_true", help="leave out the other graders")
    parser.add_argument("--one-core", action="store_true", help="leave out the runs on two cores")
    works = [*WORKS, HOUSE_PRICES]
    parser.add_argument("--work", nargs="+", choices=works, default=works, help="which of ours to run")
    default = workload.ROOT / "out/peers"
    parser.add_argument("--environments", type=Path, default=default, help="where the peers' are kept")
    options = parser.parse_args()
    if options.students < 2 or options.sample < 1 or options.rounds < 1:
        parser.error("there must be two students, one in the sample, and one round")
    return options


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def compile_our_side(folder: Path) -> None:
    """Installed packages hold files that are not meant to compile, so failures are passed over."""
    script = "import compileall, sys\nfor folder in sys.argv[1:]: compileall.compile_dir(folder, quiet=2)"
    run([sys.executable, "-c", script, workload.ROOT / "autograder", sysconfig.get_path("purelib")], folder)


def time_ours(assignment: Path, submissions: Path, cores: int, folder: Path) -> Timing:
    def command(handed_in: Path) -> list[object]:
        out = tempfile.mkdtemp(dir=folder)
        return [
            sys.executable,
            "-m",
            "autograder",
            "grade",
            assignment,
            handed_in,
            "--jobs",
            cores,
            "--out",
            out,
        ]

    if cores == 1:
        run(command(next(submissions.glob("*/*.ipynb"))), folder)  # only fills the system's caches
    timed, has_spare_core = command(submissions), cores < len(CORES)
    cost = run(timed, folder, cores, watch=has_spare_core)
    if not has_spare_core:  # watching would slow the timed run
        few = Path(tempfile.mkdtemp(dir=folder))
        for student in sorted(submissions.iterdir())[:STUDENTS_FOR_MEMORY]:
            shutil.copytree(student, few / student.name)
        cost = cost._replace(peak_bytes=run(command(few), folder, cores, watch=True).peak_bytes)
    with Path(str(timed[-1]), "grades.csv").open(encoding="utf-8", newline="") as file:
        scores = {row["student"]: {q: float(row[q]) for q in workload.CHECKS} for row in csv.DictReader(file)}
    return Timing(peers.shared_out(cost, len(scores)), scores)


def disagreements(ours: dict[tuple[str, int], Timing], theirs: dict[str, Timing]) -> Iterator[str]:
    """The full assignment has other points, so of it we ask only that it fails the same students."""
    sides = {f"{WORKS[work]} on {cores}": (work, timing) for (work, cores), timing in ours.items()}
    sides |= {name: ("ten", timing) for name, timing in theirs.items()}
    seen: dict[tuple[bool, str], tuple[str, dict[str, float]]] = {}
    for side, (work, timing) in sides.items():
        best = max(sum(scores.values()) for scores in timing.scores.values())
        for student, scores in timing.scores.items():
            if (sum(scores.values()) < best) != workload.is_wrong(int(student[1:])):
                yield f"{student}: {side} cannot tell right from wrong: {scores}"
            compared = dict(scores)
            if scores["mse"] < max(each["mse"] for each in timing.scores.values()):
                del compared["rmse"]  # it calls mse, and only we give follow-through
            other, expected = seen.setdefault((work in ("full", "unlike"), student), (side, compared))
            if compared != expected:
                yield f"{student}: {side} gave {compared}, and {other} gave {expected}"


def against(ratio: float, target: float | None) -> str:
    text = f"{ratio:.2f}" if ratio < 10 else f"{ratio:.1f}"
    return text if target is None else f"{text} (target {target:g}: {'met' if ratio >= target else 'MISSED'})"


def print_table(rows: list[list[str]]) -> None:
    print()
    for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print(f"| {' | '.join(row)} |")


def report(ours: dict[tuple[str, int], Timing], theirs: dict[str, Timing]) -> None:
    print(f"Python {platform.python_version()}, {platform.machine()}, {len(CORES)} cores")
    if theirs:
        print(f"Peers: {peers.OTTER}, {peers.NBGRADER}, {peers.PRAIRIELEARN}")
    lines = [(f"autograder, {WORKS[work]}", cores, timing) for (work, cores), timing in ours.items()]
    lines += [(name, 1, timing) for name, timing in theirs.items()]
    rows = [["grader", "cores", "notebooks", "ms each", "CPU ms each", "peak MB"]]
    for name, cores, (each, scores) in lines:
        figures = cores, len(scores), each.seconds * 1000, each.cpu_seconds * 1000, each.peak_bytes / 2**20
        rows.append([name, *(f"{figure:,.0f}" for figure in figures)])
    print_table(rows)

    rows = [["times as fast as", *theirs, "one core, on two"]]
    for work in [work for work, cores in ours if cores == 1]:
        one, two = ours[work, 1].each.seconds, ours.get((work, 2))
        ratios = [
            against(peer.each.seconds / one, TARGETS.get((work, name))) for name, peer in theirs.items()
        ]
        rows.append([WORKS[work], *ratios, against(one / two.each.seconds, TWO_CORE_TARGET) if two else ""])
    print_table(rows)


def benchmark(options: argparse.Namespace, folder: Path) -> None:
    if not options.ours_only:
        say(f"Preparing the peers' environments in {options.environments} ...")
        homes = [options.environments.resolve() / name for name in ("otter", "nbgrader", "prairielearn")]
        wanted = [peers.OTTER, peers.NBGRADER, peers.PRAIRIELEARN]
        with ThreadPoolExecutor() as threads:
            otter, nbgrader, prairielearn = threads.map(peers.make_environment, homes, wanted)
    say("Compiling, and writing the notebooks ...")
    compile_our_side(folder)
    students, handout = workload.make_class(options.students), workload.plain_handout()
    for student, answers in students.items():
        workload.hand_in(handout, answers, folder / "class" / student / "hw.ipynb")
    for student, answers in workload.make_class(options.students, own_last_digits=True).items():
        workload.hand_in(handout, answers, folder / "unlike" / student / "hw.ipynb")
    archive = peers.assign_with_otter(folder / "otter", students)
    works = {
        "ten": (workload.write_our_course(folder / "course"), folder / "class"),
        "full": (workload.ROOT / "assignments/error_metrics", folder / "class"),
        "unlike": (workload.ROOT / "assignments/error_metrics", folder / "unlike"),
        "otter": (archive, folder / "otter/class"),
    }

    ours, theirs = {}, {}
    for work in [work for work in options.work if work in WORKS]:
        say(f"Timing {WORKS[work]} ...")
        counts = [1] if options.one_core or work == "unlike" or len(CORES) < 2 else [1, 2]
        rounds = [{n: time_ours(*works[work], n, folder) for n in counts} for _ in range(options.rounds)]
        for cores in counts:
            timings = sorted((one[cores] for one in rounds), key=lambda timing: timing.each.seconds)
            ours[work, cores] = timings[len(timings) // 2]
    if not options.ours_only:
        say("Timing the peers ...")
        few, more = list(students)[: options.sample], list(students)[: 2 * options.sample]
        theirs[OTTER_RUN] = peers.time_otter_run(otter, folder / "otter", archive, few)
        theirs[OTTER_API] = peers.time_otter_api(otter, folder / "otter", archive, more)
        theirs[NBGRADER] = peers.time_nbgrader(nbgrader, folder / "nbgrader", students, more)
        theirs[PRAIRIELEARN] = peers.time_prairielearn(prairielearn, folder / "prairielearn", students, few)
    report(ours, theirs)
    if HOUSE_PRICES in options.work:
        say(f"Timing {HOUSE_PRICES} ...")
        print_table(notebook_overhead.rows(folder, options.rounds))
    if options.students != CLASS_SIZE:
        print(f"\nThe targets are for a class of {CLASS_SIZE}, over which start-up is shared.")
    if problems := list(disagreements(ours, theirs)):
        sys.exit("\n".join(["The scores differ, so these times do not count.", *problems[:20]]))
    print("\nAll sides gave the same scores.")


if __name__ == "__main__":
    chosen = read_options()
    if os.getloadavg()[0] > 0.5 * len(CORES):
        say("This machine is busy, so only the CPU times will mean much.")
    with tempfile.TemporaryDirectory(prefix="autograder-speed-") as scratch:
        benchmark(chosen, Path(scratch))
