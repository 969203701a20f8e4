"""Gradescope's export: a `submission_ID` folder for each submission, and one file that says whose it is."""

import io
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

import msgspec

from autograder.errors import InputError
from autograder.intake import values
from autograder.intake.files import DAMAGE, File
from autograder.intake.found import Delivery, FoundStudent, Student
from autograder.intake.lms.deliveries import Recognised, TopLevel, assemble, renamed
from autograder.intake.unpacking import SetAside
from autograder.limits import MEGABYTE

LMS = "Gradescope"
MOST_METADATA_BYTES = 256 * MEGABYTE

_METADATA = "submission_metadata.yml"


class _Submitter(msgspec.Struct, rename=lambda name: f":{name}"):
    name: str = ""
    sid: str = ""
    email: str = ""


class _Submission(msgspec.Struct, rename=lambda name: f":{name}"):
    submitters: list[_Submitter] = []
    created_at: str = ""


def read(top: TopLevel) -> Recognised | None:
    if _METADATA not in top:
        return None
    students: dict[tuple[str, str], FoundStudent] = {}
    claimed = {_METADATA}
    for folder, submission in _read_metadata(top[_METADATA][0]).items():
        absent = File(f"{folder}/*.py", refusal="the export lists this submission, but does not hold it")
        files = renamed(top[folder], "") if folder in top else [absent]
        delivery = Delivery(files, folder, _time(submission.created_at))
        for submitter in submission.submitters:
            ids = tuple(filter(None, (submitter.email, submitter.sid)))
            key = ids[0] if ids else f"{submitter.name}_{folder.removeprefix('submission_')}"
            found = students.get((key, submitter.name), FoundStudent(Student(key, submitter.name, ids)))
            students[key, submitter.name] = replace(found, deliveries=(*found.deliveries, delivery))
            claimed.add(folder)
    unused = [SetAside(_METADATA, "Gradescope's list of the submissions")]
    return assemble(LMS, students.values(), unused), claimed


def _read_metadata(file: File) -> dict[str, _Submission]:
    import yaml  # late, as only Gradescope's export needs it

    try:
        if file.refusal or file.size > MOST_METADATA_BYTES:
            raise ValueError(file.refusal or f"it is past the limit of {MOST_METADATA_BYTES // MEGABYTE} MB")
        text = b"".join(_wanted_lines(file.read()))
        # The base loader builds no objects, and leaves 007 a string.
        loaded = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        return msgspec.convert(loaded or {}, dict[str, _Submission])
    except (*DAMAGE, yaml.YAMLError, msgspec.ValidationError) as error:
        raise InputError(f"Gradescope's {_METADATA} cannot be read: {error}. Export it again.") from None


def _wanted_lines(metadata: bytes) -> Iterator[bytes]:
    """Without old results, which are nearly all of the file, or the document markers left between entries."""
    skipping = False
    for line in io.BytesIO(metadata):
        if line.strip() and not line.startswith((b"   ", b"  -")):
            skipping = line.startswith((b"  :results:", b"  :history:"))
        if not skipping and line.rstrip() not in (b"...", b"---"):
            yield line


def _time(text: str) -> datetime | None:
    try:
        moment = values.moment(text)
    except ValueError:
        return None
    # In YAML a time with no zone is in UTC.
    return moment.replace(tzinfo=moment.tzinfo or UTC) if isinstance(moment, datetime) else None
