"""A plain folder, where each .py, .ipynb, .zip or subfolder is one student."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial

from autograder.intake.files import CODE, File, by_top_level, inside
from autograder.intake.found import Delivery, Download, Sender, SetAside
from autograder.intake.unpacking import read_contents

FORMAT = "folder"


def read_folder(entries: Iterable[File]) -> Download:
    set_aside = []
    by_stem = defaultdict(list)
    for name, members in by_top_level(entries).items():
        first = members[0]
        if first.path == name and first.is_clutter:
            set_aside.append(SetAside(name, first.refusal))
        elif name.startswith("."):
            set_aside.append(SetAside(name, "hidden"))
        elif first.path != name:
            by_stem[name.casefold()].append((name, name, members))
        elif name.lower().endswith((*CODE, ".zip")):
            stem = name.rpartition(".")[0]
            by_stem[stem.casefold()].append((stem, name, members))
        else:
            set_aside.append(SetAside(name, first.refusal or "not a .py, .ipynb or .zip file, nor a folder"))
    students = []
    for namesakes in by_stem.values():
        for stem, name, members in namesakes:
            attempts = (Delivery(partial(read_contents, inside(members)), name),)
            alike = [other for other in namesakes[:5] if other[1] != name]
            flag = (
                f"Has the same name as {' and '.join(other[1] for other in alike)}. Each is graded apart: "
                "remove what should not count, and grade the folder again with --replace."
            )
            key = name if any(other[0] == stem for other in alike) else stem
            students.append(Sender(key, ids=(stem,), attempts=attempts, flags=(flag,) if alike else ()))
    return Download(FORMAT, tuple(students), tuple(set_aside))
