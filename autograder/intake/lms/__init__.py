"""How each LMS names what it puts in a download."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from autograder.errors import InputError
from autograder.intake.files import File, by_top_level
from autograder.intake.folder import read_folder
from autograder.intake.found import Download
from autograder.intake.lms import blackboard, brightspace, canvas, gradescope, moodle
from autograder.intake.lms.deliveries import Recognised, TopLevel

NO_LMS = "none"

_LONGEST_NAME = 600


class LmsReader:
    """Recognises an LMS's download by the names in it."""

    def __init__(self, named: str = "", enrolled: canvas.Enrolled | None = None) -> None:
        """`named` is the LMS that staff say the download is from, or `NO_LMS`."""
        self.named = named.lower()
        readers: dict[str, Callable[[TopLevel], Recognised | None]] = {
            gradescope.LMS: gradescope.read,
            moodle.LMS: moodle.read,
            brightspace.LMS: brightspace.read,
            blackboard.LMS: blackboard.read,
            # Canvas comes last, as its names are the likeliest to be matched by accident.
            canvas.LMS: partial(canvas.read, enrolled=enrolled or canvas.Enrolled(), certain=bool(named)),
        }
        self._readers = [read for lms, read in readers.items() if self.named in ("", lms.lower())]
        if not self._readers and self.named != NO_LMS:
            raise InputError(f"--lms takes {', '.join(sorted(readers)).lower()} or {NO_LMS}, not {named!r}.")

    def read(self, files: Sequence[File]) -> Download | None:
        """None unless the files are an LMS's. Those that it did not name are read as in a plain folder."""
        top = by_top_level(files)
        visible = {name: top[name] for name in top if len(name) <= _LONGEST_NAME and not name.startswith(".")}
        for read in self._readers:
            if not (recognised := read(visible)):
                continue
            download, names = recognised
            with_code = {name for name in visible if any(file.may_hold_code for file in top[name])}
            others = len(with_code.difference(names))
            # In a plain folder a few names may look like an LMS's.
            if others and 2 * others >= len(with_code) and not self.named and read is not gradescope.read:
                continue
            rest = read_folder(file for name in top if name not in names for file in top[name])
            flag = f"{download.format} did not name this, so it is graded as a student of its own."
            return replace(
                download,
                students=download.students + tuple(found.flagged(flag) for found in rest.students),
                set_aside=download.set_aside + rest.set_aside,
            )
        return None
