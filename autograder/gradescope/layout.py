"""Where things lie in Gradescope's container, and how student code is kept from them."""

import stat
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from autograder.course import Assignment, Config
from autograder.course.packing import load_shipped
from autograder.limits import Limits
from autograder.sandbox.process import Confinement, Mode

COURSE = "course"  # in the zip, and so in source/

# For Gradescope's harness, our three processes, and the libraries that student code finds already loaded.
_RESERVED_MB = 384


def student_memory_mb(config: Config) -> int:
    """Past this, the whole container would be killed, and not just the one answer stopped."""
    return within_container(config.limits, config).memory_mb


def within_container(limits: Limits, config: Config) -> Limits:
    """What suits the reference, less what the container's memory and timeout cannot give."""
    limits = replace(limits, memory_mb=min(limits.memory_mb, config.gradescope.memory_mb - _RESERVED_MB))
    if limits.load_seconds != Limits().load_seconds:
        return limits
    # An endless statement is waited for in two runs, on half a core, and must leave half of the time over.
    return replace(limits, load_seconds=min(limits.load_seconds, 60 * config.gradescope.minutes / 8))


@dataclass(frozen=True)
class Layout:
    root: Path

    @property
    def submission(self) -> Path:
        return self.root / "submission"

    @property
    def metadata(self) -> Path:
        return self.root / "submission_metadata.json"

    @property
    def results(self) -> Path:
        return self.root / "results" / "results.json"

    @property
    def prepared(self) -> Path:
        return self.root / "source" / "prepared.pickle"

    def assignment(self) -> Assignment:
        assignment = load_shipped(self.root / "source" / COURSE)
        limits = replace(assignment.config.limits, memory_mb=student_memory_mb(assignment.config))
        return replace(assignment, config=replace(assignment.config, limits=limits))

    def close_to_students(self) -> Confinement:
        """All but our Python. The metadata too, as it holds the hidden results of the last attempt."""
        self.root.chmod(0o755)
        secrets = tuple(path for path in self.root.iterdir() if path.name != "python" and path.exists())
        for path in secrets:
            if (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
                path.chmod(mode & 0o700)
        return Confinement(Mode.UNPRIVILEGED, secrets)
