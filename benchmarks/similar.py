"""Similar work, beside copydetect: python benchmarks/similar.py FOLDER...

Each FOLDER holds real programs that answer one task. A made-up student hands in one of each, drawn without
replacement, and 20 more hand in disguised copies. Needs `pip install copydetect`.
"""

import ast
import random
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import combinations
from pathlib import Path

import copydetect
from disguises import disguise

from autograder.similarity.pairs import Author, Pair, similar_pairs
from autograder.similarity.traits import parts_of

STUDENTS, COPIES, CLASSES = 150, 20, 5
COPY = "-copy"


def programs(folder: Path) -> list[str]:
    """Those that parse, without repeats."""
    found = {}
    for path in sorted(folder.glob("*.py")):
        source = path.read_text(errors="replace")
        try:
            found[ast.dump(ast.parse(source))] = source
        except SyntaxError:
            continue
    return list(found.values())


def ours(work: dict[str, str]) -> list[Pair]:
    return similar_pairs([Author(key, parts_of({"hw.py": text.encode()})) for key, text in work.items()])


def theirs(work: dict[str, str]) -> list[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        prints = {}
        for key, text in sorted(work.items()):
            Path(folder, f"{key}.py").write_text(text)
            prints[key] = copydetect.CodeFingerprint(f"{folder}/{key}.py", 25, 1)
    scores = {
        (a, b): min(copydetect.compare_files(prints[a], prints[b])[1]) for a, b in combinations(prints, 2)
    }
    return sorted(scores, key=scores.__getitem__, reverse=True)


def measure(rank: Callable[[], list[tuple[str, str]]]) -> str:
    began = time.process_time()
    right = sum(second == first + COPY for first, second in rank()[:COPIES])
    return f"{right} ({time.process_time() - began:.1f} s)"


def main() -> None:
    tasks = [programs(Path(folder)) for folder in sys.argv[1:]]
    print(f"Copies among the first {COPIES} pairs\nours\t\tcopydetect\tstand out with no copies")
    for seed in range(CLASSES):
        rng = random.Random(seed)
        drawn = zip(*(rng.sample(task, STUDENTS) for task in tasks), strict=True)
        honest = {f"student{number:03}": "\n".join(answers) for number, answers in enumerate(drawn)}
        copied = rng.sample(sorted(honest), COPIES)
        work = honest | {key + COPY: disguise(honest[key], rng, rng.uniform(0, 0.6)) for key in copied}
        print(
            measure(lambda work=work: [(pair.first, pair.second) for pair in ours(work)]),
            measure(lambda work=work: theirs(work)),
            sum(pair.stands_out for pair in ours(honest)),
            sep="\t",
        )
    for size in (300, 3000):
        work = {f"student{n}": "\n".join(map(rng.choice, tasks)) for n in range(size)}
        began = time.process_time()
        ours(work)
        print(f"{size} students: {1000 * (time.process_time() - began) / size:.1f} CPU ms each")


if __name__ == "__main__":
    main()
