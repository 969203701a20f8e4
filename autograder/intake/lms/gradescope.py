"""Gradescope's export: a `submission_ID` folder for each submission, and one file that says whose it is."""

import io
from collections.abc import Iterator
from datetime import UTC, datetime

import msgspec
import yaml

from autograder.errors import InputError
from autograder.intake import values
from autograder.intake.files import DAMAGE, File
from autograder.intake.found import Sender, SetAside
from autograder.intake.lms.uploads import Claim, DeliveredFiles, TopLevel, assemble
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


def read(top: TopLevel) -> Claim | None:
    if _METADATA not in top:
        return None
    students: dict[str, tuple[Sender, list[DeliveredFiles]]] = {}
    claimed = {_METADATA}
    for folder, submission in _read_metadata(top[_METADATA][0]).items():
        upload = DeliveredFiles(folder, _time(submission.created_at))
        upload.add(top.get(folder, []), "")
        for submitter in submission.submitters:
            ids = tuple(filter(None, (submitter.email, submitter.sid)))
            key = ids[0] if ids else f"{submitter.name}_{folder.removeprefix('submission_')}"
            flags = () if folder in top else (f"The export lists {folder}, but does not hold it.",)
            student = Sender(key, submitter.name, ids, flags=flags)
            _, uploads = students.setdefault(f"{key}\n{submitter.name}", (student, []))
            if folder in top:
                uploads.append(upload)
                claimed.add(folder)
    unused = [SetAside(_METADATA, "Gradescope's list of the submissions")]
    return assemble(LMS, [*students.values()], unused), claimed


def _read_metadata(entry: File) -> dict[str, _Submission]:
    try:
        if entry.refusal or entry.size > MOST_METADATA_BYTES:
            raise ValueError(entry.refusal or f"it is past the limit of {MOST_METADATA_BYTES // MEGABYTE} MB")
        text = b"".join(_wanted_lines(entry.read()))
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
