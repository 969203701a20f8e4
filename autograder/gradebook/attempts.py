"""Turns what the downloads showed of one student or group into versions of their work, oldest first. Pure.

The order goes by the LMS's time, else by its serial numbers, else by when the files were first seen.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo

from msgspec.structs import replace

from autograder.course.policy import Policy
from autograder.gradebook.people import Person, Sighting
from autograder.gradebook.records import Attempt, instant
from autograder.intake import Clock
from autograder.intake.folder import FORMAT
from autograder.intake.lms import moodle


@dataclass(eq=False, slots=True)
class Version:
    """One set of files, with all that any download said of it."""

    attempt: Attempt
    seen: int  # the id of the fact that first showed it
    last_seen: int
    owner: Person
    return_path: str = ""
    zone_known: bool = True
    date_contested: bool = False  # the only date that came with it belongs to other files
    overruled: datetime | None = None  # the LMS's date, where staff have set another

    @property
    def has_evidence(self) -> bool:
        return self.attempt.submitted is not None or self.attempt.serial is not None


@dataclass(slots=True)
class Timeline:
    versions: list[Version] = field(default_factory=list)
    corrections: list[Version] = field(default_factory=list)
    retired: list[Attempt] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Calendar:
    """Puts the LMS's times on the course's clock."""

    policy: Policy
    zone: tzinfo | None  # of the worksheets, if staff have named it

    def place(self, moment: datetime, clock: Clock | None) -> tuple[datetime, bool]:
        """The time, and whether its zone is known."""
        moment, known = clock.place(moment, self.policy.deadline, self.zone) if clock else (moment, True)
        return self.policy.local(moment), known

    def instant(self, moment: datetime) -> float:
        return instant(self.policy.local(moment))


def timeline(
    team: Sequence[Person], calendar: Calendar, times: Mapping[str, datetime], chosen: str
) -> Timeline:
    """`times` are those that staff have set, by digest, and `chosen` the digest that they chose, if any."""
    line = Timeline()
    first_seen: dict[str, int] = {}
    dates: list[tuple[Version, Attempt]] = []
    plain: dict[str, Version] = {}  # all that came as plain files, where the same bytes are the same version
    sightings = sorted(((s, person) for person in team for s in person.sightings), key=lambda s: s[0].seen)
    for sighting, person in sightings:
        attempt, is_plain = sighting.attempt, sighting.download.format == FORMAT
        if sighting.download.retired and attempt.digest != chosen:
            first_seen[attempt.digest] = sighting.seen
            line.retired.append(attempt)
            continue
        if is_plain and attempt.digest in plain:
            plain[attempt.digest].last_seen = sighting.seen
            continue
        seen = first_seen.get(attempt.digest, sighting.seen)
        version = Version(attempt, seen, sighting.seen, person, sighting.student.return_path)
        if sighting.is_correction and line.versions:
            version.seen = sighting.seen
            line.corrections.append(version)
        elif attempt.clock or sighting.download.format == moodle.LMS:
            version.attempt = replace(attempt, submitted=None, clock=None)
            version = _merge(line.versions, version, sighting)
            dates += [(version, attempt)] if attempt.submitted else []
        else:
            version = _merge(line.versions, version, sighting)
        if is_plain:
            plain[attempt.digest] = version
    if dates:
        _attach_dates(dates, calendar)
    for digest, time in times.items():
        for version in [v for v in line.versions if v.attempt.digest == digest][-1:]:
            version.overruled = version.attempt.submitted
            version.attempt = replace(
                version.attempt, submitted=calendar.policy.local(time), marked_late=False
            )
            version.zone_known, version.date_contested = True, False
    if len(line.versions) > 1:
        line.versions = _in_order(line.versions, calendar)
    return line


def attempts_among(versions: Sequence[Version]) -> list[Version]:
    """Those that were not replaced.

    A version that the LMS dated or numbered did happen. Any other cannot be told from a copy that staff
    mended, so it gives way to one from a later download. So does one whose date came again with other files.
    """
    return [
        version
        for index, version in enumerate(versions)
        if not any(_replaces(later, version) for later in versions[index + 1 :])
    ]


def _replaces(later: Version, version: Version) -> bool:
    if later.seen <= version.seen:
        return False
    date = version.attempt.submitted
    return not version.has_evidence or (date is not None and date == later.attempt.submitted)


def _merge(versions: list[Version], new: Version, sighting: Sighting) -> Version:
    """Add `new`, unless it is a known version: the same files or upload, and no other time or number."""
    theirs = new.attempt
    for version in versions:
        ours = version.attempt
        evidence = [(ours.submitted, theirs.submitted), (ours.serial, theirs.serial)]
        is_same = _same_files(ours, theirs) or _is_damaged_copy(ours, theirs)
        if is_same and all(a is None or b is None or a == b for a, b in evidence):
            version.attempt = replace(
                theirs if theirs.digest == ours.digest or ours.unreadable else ours,
                source=ours.source,
                submitted=ours.submitted or theirs.submitted,
                serial=ours.serial or theirs.serial,
                # An LMS drops its LATE mark once an extension is given.
                marked_late=theirs.marked_late and (ours.marked_late or not version.has_evidence),
                draft=ours.draft,
            )
            version.last_seen = sighting.seen
            if sighting.download.format != FORMAT:
                version.return_path = new.return_path
            return version
    versions.append(new)
    return new


def _same_files(old: Attempt, new: Attempt) -> bool:
    """Also where `new` only adds files that an older version of this program set aside."""
    if old.digest == new.digest:
        return True
    if old.serial and old.serial == new.serial:  # Canvas's zip and its API may spell a file's name apart
        return sorted(old.files.values()) == sorted(new.files.values())
    if old.source != new.source or not old.files or not old.files.items() < new.files.items():
        return False
    set_aside = tuple(path for path, _ in old.set_aside)
    return all(path.startswith(set_aside) for path in new.files.keys() - old.files.keys())


def _is_damaged_copy(one: Attempt, other: Attempt) -> bool:
    """Whether they are one upload, which a download lacked or held in a form that cannot be read."""
    if not (one.unreadable or other.unreadable):
        return False
    if one.serial:
        return one.serial == other.serial
    return one.submitted is not None and (one.submitted, one.source) == (other.submitted, other.source)


def _attach_dates(dates: list[tuple[Version, Attempt]], calendar: Calendar) -> None:
    """A worksheet is downloaded apart from the files, so its date may be that of older or of newer ones.

    A date stays with the files that it first came with, and files keep the earliest date that is theirs.
    """
    # Format 1 kept dates without the worksheet's clock, and did not know drafts.
    final = {version for version, attempt in dates if attempt.clock and not attempt.draft}
    drafts = {version for version, attempt in dates if attempt.draft} - final
    pairs = [
        (version, *calendar.place(attempt.submitted, attempt.clock))
        for version, attempt in dates
        if attempt.submitted and not (attempt.draft and version in final)  # submitting a draft dates it anew
    ]
    chosen: dict[Version, datetime] = {}
    for _ in range(2):  # an earlier date frees a later one, which files that were passed over may then take
        for version, time, _ in pairs:
            is_earlier = version not in chosen or instant(time) < instant(chosen[version])
            if is_earlier and time not in chosen.values():
                chosen[version] = time
    for version, _, _ in pairs:
        version.attempt = replace(version.attempt, submitted=chosen.get(version), draft=version in drafts)
        version.date_contested = version not in chosen
        version.zone_known = any(known for v, time, known in pairs if v is version and time == chosen.get(v))


def _in_order(versions: list[Version], calendar: Calendar) -> list[Version]:
    def is_before(one: Attempt, other: Attempt) -> bool:
        if one.submitted and other.submitted:
            return calendar.instant(one.submitted) < calendar.instant(other.submitted)
        return one.serial is not None and other.serial is not None and one.serial < other.serial

    ordered: list[Version] = []
    for version in sorted(versions, key=lambda version: version.seen):
        later = (index for index, other in enumerate(ordered) if is_before(version.attempt, other.attempt))
        ordered.insert(next(later, len(ordered)), version)
    return ordered
