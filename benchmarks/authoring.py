"""`verify`, `verify --quick` and a student's `check`, against an earlier checkout in the same run.

Each side uses its own assignments and its own .venv. `verify` is timed in CPU seconds on one core. `check`
is timed in those too, and on the clock with all cores, as a student waits for it.
"""

import argparse
import shutil
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from measure import Cost, run

ROOT = Path(__file__).resolve().parent.parent


def verify(python: Path, checkout: Path, name: str, scratch: Path, *options: str) -> float:
    command = [python, "-m", "autograder", "verify", checkout / "assignments" / name, *options]
    return run(command, scratch, cores=1).cpu_seconds


def solved_release(python: Path, checkout: Path, name: str, out: Path) -> Path:
    command = [
        python,
        "-m",
        "autograder",
        "release",
        checkout / "assignments" / name,
        "--quick",
        "--out",
        out,
    ]
    run(command, out.parent)
    shutil.copy(checkout / "reference" / name / "solution.py", out / name / f"{name}.py")
    return out / name


def checks(sides: list[tuple[Path, Path]], name: str, scratch: Path, rounds: int) -> list[list[Cost]]:
    """The sides take turns, so that a busy moment costs both alike. The first round only warms up."""
    folders = [solved_release(*side, name, scratch / str(number)) for number, side in enumerate(sides)]
    costs: list[list[Cost]] = [[] for _ in sides]
    for _ in range(rounds + 1):
        for (python, _checkout), folder, own in zip(sides, folders, costs, strict=True):
            own.append(run([python, "-m", "autograder", "check"], folder))
    return [own[1:] for own in costs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier", type=Path, help="a checkout that has been installed in its .venv")
    parser.add_argument("--assignments", nargs="*", help="to verify; by default all that both sides have")
    parser.add_argument("--check", default="error_metrics", help="the assignment to check")
    parser.add_argument("--rounds", type=int, default=9, help="of `check`; the median counts")
    options = parser.parse_args()
    earlier = options.earlier.resolve()
    old, new = sides = [(earlier / ".venv/bin/python", earlier), (Path(sys.executable), ROOT)]
    shared = sorted(path.parent.name for path in earlier.glob("assignments/*/assignment.toml"))
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        print(f"{'verify, CPU s':24}{'earlier':>8}{'now':>8}{'times':>8}{'--quick':>9}{'share':>8}")
        for name in shared if options.assignments is None else options.assignments:
            before, now = (verify(*side, name, scratch, "--strict") for side in (old, new))
            quick = verify(*new, name, scratch, "--quick")
            print(
                f"{name:24}{before:8.1f}{now:8.1f}{before / now:8.1f}{quick:9.1f}{quick / now:8.2f}",
                flush=True,
            )
        costs = checks(sides, options.check, scratch, options.rounds) if options.rounds else []
        for field, label in (("seconds", "check, s"), ("cpu_seconds", "check, CPU s")) if costs else ():
            before, now = (median(getattr(cost, field) for cost in own) for own in costs)
            print(f"{label:24}{before:8.2f}{now:8.2f}{before / now:8.1f}")


if __name__ == "__main__":
    main()
