"""How each LMS names what it puts in a download."""

from collections.abc import Sequence
from dataclasses import replace

from autograder.intake.files import File, by_top_level
from autograder.intake.folder import read_folder
from autograder.intake.found import Download
from autograder.intake.lms import blackboard, brightspace, canvas, gradescope, moodle

# Canvas comes last, as its names are the likeliest to be matched by accident.
_READERS = (gradescope.read, moodle.read, brightspace.read, blackboard.read, canvas.read)
_LONGEST_NAME = 600


def read_lms(entries: Sequence[File]) -> Download | None:
    """None unless the entries are an LMS's. Those that it did not name are read as in a plain folder."""
    top = by_top_level(entries)
    named = {name: top[name] for name in top if len(name) <= _LONGEST_NAME and not name.startswith(".")}
    with_code = {name for name in named if any(entry.may_hold_code for entry in top[name])}
    for read in _READERS:
        if claim := read(named):
            download, names = claim
            # In a plain folder a few names may look like an LMS's.
            unnamed = len(with_code.difference(names))
            if unnamed and 2 * unnamed >= len(with_code) and read is not gradescope.read:
                continue
            rest = read_folder(entry for name in top if name not in names for entry in top[name])
            flag = f"{download.format} did not name this, so it is graded as a student of its own."
            strays = tuple(replace(student, flags=(*student.flags, flag)) for student in rest.students)
            return replace(
                download, students=download.students + strays, set_aside=download.set_aside + rest.set_aside
            )
    return None
