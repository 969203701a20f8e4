"""Moodle: `Ines Okafor_5512_assignsubmission_file/hw1.py`, whose number holds for this assignment alone."""

import re

from autograder.intake.found import Sender
from autograder.intake.lms.uploads import Claim, DeliveredFiles, TopLevel, assemble

LMS = "Moodle"

_NAME = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z0-9]+)(?:_(?P<file>.*))?")


def key(name: str, participant: str) -> str:
    return f"{name.replace('_', ' ')}_{participant}"


def return_path(participant: str) -> str:
    return f"student_{participant}_assignsubmission_file_/feedback.html"


def read(top: TopLevel) -> Claim | None:
    found = {name: match for name in top if (match := _NAME.fullmatch(name))}
    uploads: dict[tuple[str, str], DeliveredFiles] = {}
    for name, match in found.items():
        upload = uploads.setdefault((match["name"], match["id"]), DeliveredFiles(name))
        upload.add(top[name], match["file"] or "")
    students = [(_student(name, number), [upload]) for (name, number), upload in uploads.items()]
    return (assemble(LMS, [*students], []), found) if found else None


def _student(name: str, participant: str | None) -> Sender:
    if participant is None:  # the default team
        return Sender(name, name)
    return Sender(
        key(name, participant),
        name,
        (participant,),
        account=f"{LMS}:{participant}",
        return_path=return_path(participant),
    )
