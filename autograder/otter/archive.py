"""Reads an `autograder.zip`, and the settings of ours that may lie beside it."""

import re
import zipfile
import zlib
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from autograder.course.config import Config, read_config
from autograder.errors import AssignmentError
from autograder.limits import MEGABYTE
from autograder.text import source_text

_SETTINGS = "otter_config.json"
_MOST_BYTES = 512 * MEGABYTE
_STAMP = re.compile(r"_\d{4}_\d\d_\d\dT[\d_]+$")  # the time, which `otter assign` puts in the zip's name


class Settings(Struct, frozen=True):
    """The keys of `otter_config.json` that bear on a grade. The rest, the token among them, is dropped."""

    lang: str = "python"
    plugins: list[Any] | None = None
    grade_from_log: bool = False
    assignment_name: str | None = None
    seed: int | None = None
    seed_variable: str | None = None
    points_possible: Annotated[float, Meta(ge=0)] | None = None
    score_threshold: float | None = None


class Archive(Struct, frozen=True):
    path: Path
    digest: str
    settings: Settings
    config: Config
    tests: dict[str, str]  # source by stem, in the order in which otter runs them
    support: dict[str, bytes]
    environment: str  # environment.yml
    requirements: str  # requirements.txt, which older versions of otter kept apart

    @property
    def name(self) -> str:
        return self.settings.assignment_name or _lasting_name(self.path)


def read_archive(path: Path) -> Archive:
    members = _members(path)
    settings = _settings(path, members.get(_SETTINGS, b"{}"))
    _refuse_unsupported(path, settings)
    tests = {
        test.stem: source_text(members[name])
        for name in sorted(members)
        if (test := PurePosixPath(name)).parts[:-1] == ("tests",) and test.match("[!.]*.py")
    }
    if not tests:
        raise AssignmentError(
            f"{path} is not an otter autograder zip: it has no tests/*.py. The assignment comes first on "
            "the command line, and is the zip that `otter assign` or `otter generate` wrote."
        )
    toml = config_path(path)
    config = read_config(toml) if toml.is_file() else Config(settings.assignment_name or _lasting_name(path))
    if config.packages.forbidden:
        raise AssignmentError(f"{toml}: packages cannot be forbidden in an otter assignment.")
    support = {name.removeprefix("files/"): data for name, data in members.items() if name[:6] == "files/"}
    environment, requirements = (
        source_text(members.get(name, b"")) for name in ("environment.yml", "requirements.txt")
    )
    # Not of the zip's own bytes, which change each time that otter writes it.
    digest = sha256(msgspec.msgpack.encode([settings, tests, sorted(support.items()), config.limits]))
    return Archive(path, digest.hexdigest(), settings, config, tests, support, environment, requirements)


def config_path(path: Path) -> Path:
    """Where our settings are, or else belong. `otter assign` empties its folder `autograder` each time."""
    name = f"{_lasting_name(path)}.toml"
    places = [path.with_suffix(".toml"), path.with_name(name)]
    if path.parent.name == "autograder":
        places.append(path.parent.with_name(name))
    return next(filter(Path.is_file, places), places[-1])


def _lasting_name(path: Path) -> str:
    return _STAMP.sub("", path.stem)


def _members(path: Path) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(path) as archive:
            files = [member for member in archive.infolist() if not member.is_dir()]
            if sum(member.file_size for member in files) > _MOST_BYTES:
                raise AssignmentError(f"{path} unpacks to more than {_MOST_BYTES // MEGABYTE} MB.")
            return {_safe_name(path, member.filename): archive.read(member) for member in files}
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise AssignmentError(f"{path} cannot be read: {getattr(error, 'strerror', 0) or error}.") from None


def _safe_name(path: Path, name: str) -> str:
    member = PurePosixPath(name)
    if member.is_absolute() or ".." in member.parts:
        raise AssignmentError(f"{path} holds {name}, which lies outside it.")
    return str(member)


def _settings(path: Path, content: bytes) -> Settings:
    try:
        return msgspec.json.decode(source_text(content), type=Settings)
    except msgspec.DecodeError as error:
        raise AssignmentError(f"{path}: {_SETTINGS}: {error}") from None


def _refuse_unsupported(path: Path, settings: Settings) -> None:
    if settings.lang != "python":
        reason = f"is for the language {settings.lang!r}, and only Python is graded here"
    elif settings.plugins:
        reason = "uses otter plugins, which can change grades and do not run here. Build it without `plugins`"
    elif settings.grade_from_log:
        reason = "sets `grade_from_log`, but a log is a student's pickle. Build it without that setting"
    else:
        return
    raise AssignmentError(f"{path} {reason}.")
