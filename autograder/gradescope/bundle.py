"""The zip that staff upload to Gradescope."""

import io
import sys
from importlib.resources import files
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from autograder.authoring.release.wheel import build_wheel, wheel_name
from autograder.course import Assignment
from autograder.course.packing import course_files, course_packages
from autograder.course.released import is_released
from autograder.environment import own_packages
from autograder.errors import HostError, InputError
from autograder.gradescope.layout import COURSE, student_memory_mb
from autograder.gradescope.report import encode, not_graded

_ENDING = "-gradescope.zip"
_PROGRAMS = ("setup.sh", "run_autograder")
_HARNESS_SECONDS = 45  # of the timeout, for Gradescope to fetch the submission and send the results


def require_apart(out: Path, *, for_gradescope: bool) -> None:
    """A folder of releases may be published whole, so it never holds an autograder too."""
    if for_gradescope and any(map(is_released, [*out.glob("*/"), out, *out.resolve().parents])):
        raise InputError(f"{out} holds files for students, and this zip the answers. Choose another --out.")
    if not for_gradescope and (bundle := next(out.glob(f"*{_ENDING}"), None)):
        raise InputError(f"{bundle} holds the answers. Choose another --out for the students' files.")


def write_bundle(assignment: Assignment, out: Path) -> Path:
    path = out / f"{assignment.name}{_ENDING}"
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, content in _contents(assignment).items():
            member = ZipInfo(name)
            member.create_system = 3  # Unix, or the mode is ignored
            member.external_attr = (0o100755 if name in _PROGRAMS else 0o100644) << 16
            archive.writestr(member, content, ZIP_DEFLATED)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(buffer.getvalue())
    except OSError as error:
        raise HostError(f"Cannot write {path}: {error.strerror}.") from None
    return path


def advice(assignment: Assignment, bundle: Path) -> str:
    config = assignment.config
    lines = [f"Upload {bundle} to Gradescope. Keep it from students: it holds the reference."]
    if (memory := student_memory_mb(config)) < config.limits.memory_mb:
        lines.append(f"In its {config.gradescope.memory_mb} MB, student code may use {memory} MB.")
    return "\n".join(lines)


def _contents(assignment: Assignment) -> dict[str, bytes]:
    timeout = 60 * assignment.config.gradescope.minutes
    scripts = {
        name: (files("autograder.gradescope") / "scripts" / name)
        .read_text(encoding="utf-8")
        .replace("@PYTHON@", f"{sys.version_info.major}.{sys.version_info.minor}")
        .replace("@SECONDS@", f"{max(timeout - _HARNESS_SECONDS, timeout / 2):g}")
        .encode()
        for name in (*_PROGRAMS, "fetch_python.py")
    }
    # The versions with which the assignment was verified. PyPI has no local ones, such as PyTorch's `+cpu`.
    versions = own_packages() | course_packages(assignment)
    pins = [f"{name}=={version.partition('+')[0]}\n" for name, version in versions.items()]
    return {
        **scripts,
        "requirements.txt": "".join([f"./{wheel_name()}\n", *pins]).encode(),
        wheel_name(): build_wheel(),
        "not_graded.json": encode(not_graded()),
        **{f"{COURSE}/{name}": content for name, content in course_files(assignment).items()},
    }
