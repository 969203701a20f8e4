"""Brightspace: `41207-880315 - Ines Okafor - Mar 3, 2026 905 PM/hw1.py`, or the same with ` - hw1.py`."""

import re
from collections import defaultdict
from datetime import datetime

from autograder.intake import values
from autograder.intake.found import Delivery, FoundStudent, Student
from autograder.intake.lms.deliveries import Recognised, TopLevel, assemble, renamed
from autograder.intake.unpacking import SetAside

LMS = "Brightspace"

_NO_DASH = r"(?:(?! - ).){0,40}"
_NAME = re.compile(
    rf"(?P<first>\d+)-(?P<second>\d+) - (?P<name>.+?) - "
    rf"(?P<time>{_NO_DASH}\b20\d\d\b{_NO_DASH})(?: - (?P<file>.+))?"
)
_CLOCK = re.compile(r"(?i)\s(\d{1,2})[:_.h]?(\d\d)\s*(?:([ap])\.?m\.?)?$")
_INDEX = "index.html"


def is_upload(source: str) -> bool:
    return bool(_NAME.fullmatch(source))


def read(top: TopLevel) -> Recognised | None:
    found = {name: match for name in top if (match := _NAME.fullmatch(name))}
    if not found:
        return None
    # One number is the user's and the other the assignment's, which all users share.
    firsts, seconds, names = ({m[part] for m in found.values()} for part in ("first", "second", "name"))
    user = "second" if len(firsts) == 1 and len(seconds) > 1 and len(names) > 1 else "first"
    day_first = values.is_day_first(match["time"] for match in found.values())
    # Brightspace spells a name in more than one way, and two downloads may have been unpacked together.
    spelling = {(match["first"], match["second"]): match["name"] for match in found.values()}
    deliveries = defaultdict(list)
    for name, match in found.items():
        files, source = renamed(top[name], match["file"] or ""), name[: match.end("time")]
        deliveries[spelling[match["first"], match["second"]], match[user]].append(
            Delivery(files, source, _time(match["time"], day_first))
        )
    students = [FoundStudent(_student(*who, theirs), tuple(theirs)) for who, theirs in deliveries.items()]
    unused = [SetAside(_INDEX, "Brightspace's list of the submissions")] if _INDEX in top else []
    return assemble(LMS, students, unused), {*found, _INDEX}


def _student(name: str, user: str, deliveries: list[Delivery]) -> Student:
    numbers = re.findall(r"[A-Za-z]{0,3}\d{5,}", name)  # some sites put the student number in the name
    plain = " ".join(word for word in re.split(r"[\s_]+", name) if word not in numbers).strip(" -")
    last = max(deliveries, key=lambda delivery: delivery.submitted or datetime.min)
    path = f"{last.source}/feedback.html"
    return Student(f"{name}_{user}", plain, (user, *numbers), account=f"{LMS}:{user}", return_path=path)


def _time(text: str, day_first: bool | None) -> datetime | None:
    spelt = _CLOCK.sub(lambda clock: f" {clock[1]}:{clock[2]} {clock[3] + 'm' if clock[3] else ''}", text)
    try:
        moment = values.moment(spelt, day_first)
    except ValueError:
        return None
    return moment.replace(tzinfo=None) if isinstance(moment, datetime) else None
