"""Blackboard: `Homework 1_iokafor_attempt_2026-03-04-21-05-00_hw1.py`, with a receipt for each attempt."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from autograder.errors import InputError
from autograder.intake.files import DAMAGE, File
from autograder.intake.found import Delivery, FoundStudent, Student
from autograder.intake.lms.deliveries import Recognised, TopLevel, assemble, renamed
from autograder.intake.unpacking import SetAside
from autograder.limits import MEGABYTE

LMS = "Blackboard"

_NAME = re.compile(
    r"(?P<head>[^_]*_.+?)_(?P<word>[^\W\d_]+)_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
)


@dataclass(frozen=True)
class _Receipt:
    name: str = ""
    username: str = ""
    originals: dict[str, str] = field(default_factory=dict)  # what the student called each stored file


def read(top: TopLevel) -> Recognised | None:
    found = {name: match for name in top if (match := _NAME.fullmatch(name))}
    # The word is translated. Where it is not the English one, only a receipt shows that this is Blackboard.
    if not any(match["word"] == "attempt" or not match["file"] for match in found.values()):
        return None
    receipts = {
        (match["head"], match["time"]): _read_receipt(top[name][0])
        for name, match in found.items()
        if not match["file"]
    }
    named = {head: r for (head, _), r in receipts.items() if r.username and head.endswith(f"_{r.username}")}
    deliveries = defaultdict(list)
    unused = []
    for name, match in found.items():
        head, time = match["head"], match["time"]
        files = []
        if match["file"]:
            files = renamed(
                top[name], receipts.get((head, time), _Receipt()).originals.get(name, match["file"])
            )
        else:
            unused.append(SetAside(name, "Blackboard's receipt"))
        deliveries[head].append(Delivery(files, name[: match.end("time")], _time(time)))
    prefix = _assignment_prefix(list(deliveries), named)
    students = []
    for head, theirs in deliveries.items():
        username = head.removeprefix(prefix)
        student = Student(
            username, named.get(head, _Receipt()).name, (username,), account=f"{LMS}:{username}"
        )
        students.append(FoundStudent(student, tuple(theirs)))
    return assemble(LMS, students, unused), found


def _assignment_prefix(heads: list[str], named: dict[str, _Receipt]) -> str:
    """Titles and usernames may both hold underscores, so a name alone does not show where one ends."""
    prefixes = sorted({head.removesuffix(receipt.username) for head, receipt in named.items()})
    if len(prefixes) > 1:
        titles = " and ".join(repr(prefix[:-1]) for prefix in prefixes[:2])
        raise InputError(
            f"The download mixes Blackboard's files for {titles}. Grade one assignment at a time."
        )
    starts = (heads[0][: cut.end()] for cut in re.finditer("_", heads[0]))
    shared = (start for start in starts if all(head.startswith(start) for head in heads))
    return prefixes[0] if prefixes else max(shared, key=len, default="")


def _read_receipt(file: File) -> _Receipt:
    """Goes by the layout, as the labels are translated."""
    text = ""
    if file.size <= MEGABYTE:
        with suppress(*DAMAGE):
            text = file.read().decode("utf-8-sig", errors="replace").replace("\r", "")
    who = re.match(r"[^:\n]{1,40}: (.{0,300}) \((.{1,100})\) *\n", text)
    pairs = re.findall(r"(?m)^\t[^:\n]{1,60}: ([^/\\\n]+)\n\t[^:\n]{1,60}: (.+)$", text)
    originals = {stored: original for original, stored in pairs}
    return _Receipt(who[1], who[2], originals) if who else _Receipt(originals=originals)


def _time(text: str) -> datetime | None:
    try:
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None
