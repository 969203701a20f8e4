"""Applies the late and attempt policy from `submission_metadata.json`."""

from datetime import datetime
from fractions import Fraction
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from autograder.course.policy import Policy
from autograder.errors import InputError
from autograder.gradebook.lateness import Extension, Scored, Standing, apply_policy
from autograder.reports.wording import lateness

_Time = Annotated[datetime, Meta(tz=True)]
ZERO = Fraction(0)


class _Dates(Struct):
    due_date: _Time | None = None


class _User(Struct):
    assignment: _Dates | None = None  # their own dates, extension included


class _Earlier(Struct):
    submission_time: _Time
    score: float | None = None  # as we reported it, so after its penalty; None while it is being graded
    autograder_error: bool | None = None

    @property
    def was_a_fault(self) -> bool:
        return bool(self.autograder_error) or (self.score or 0) < 0


class _Metadata(Struct):
    created_at: _Time
    assignment: _Dates
    users: list[_User] = []
    previous_submissions: list[_Earlier] = []


class CountedScore(NamedTuple):
    score: Fraction
    reason: str = ""  # why that is not what the tests gave


class History:
    """This attempt among the student's earlier ones. Times are the uploads' own, so a rerun agrees."""

    def __init__(self, policy: Policy, path: Path) -> None:
        self._policy, self._extension = policy, Extension()
        self._now: datetime | None = None
        self._earlier: list[_Earlier] = []
        if not (policy.penalises or policy.attempts or policy.count == "best"):
            return
        try:
            metadata = msgspec.json.decode(path.read_bytes(), type=_Metadata, strict=False)
        except (OSError, msgspec.DecodeError) as error:
            raise InputError(f"The policy cannot be applied without {path}: {error}") from None
        self._now, due = metadata.created_at, metadata.assignment.due_date
        earlier = [one for one in metadata.previous_submissions if one.submission_time < self._now]
        self._earlier = sorted((e for e in earlier if not e.was_a_fault), key=lambda e: e.submission_time)
        if policy.due is None:
            self._policy = replace(policy, due=due)
        own = [user.assignment.due_date for user in metadata.users if user.assignment]
        if (latest := max(filter(None, own), default=due)) != due:
            self._extension = Extension(latest)

    @property
    def refused(self) -> bool:
        return bool(self._standings(ZERO, ZERO)[-1].refused)

    @property
    def notice(self) -> str:
        """For the student, at once. It depends on times and counts alone, never on points."""
        standing, limit = self._standings(ZERO, ZERO)[-1], self._policy.attempts
        if standing.refused:
            return f"This attempt is {standing.refused}, so it was not graded and changes no score."
        sentences = [f"This is attempt {len(self._earlier) + 1} of {limit}."] if limit else []
        if standing.days_late and self._policy.penalises:
            sentences.append(f"This attempt is {lateness(standing.days_late)}.")
        if self._policy.count == "best":
            sentences.append("Your best attempt counts.")
        return " ".join(sentences)

    def counted_score(self, earned: Fraction, possible: Fraction) -> CountedScore:
        """Gradescope counts the newest submission, so this one must carry the score of whichever counts."""
        *before, standing = self._standings(earned, possible)
        accepted = [one for one, its in zip(self._earlier, before, strict=True) if not its.refused]
        candidates = []
        if self._policy.count == "best":
            candidates = [_carried(one) for one in accepted]
        elif standing.refused:
            candidates = [_carried(one) for one in accepted[-1:]]
        if not standing.refused:
            reason = f"Late penalty: {lateness(standing.days_late)}." if standing.penalty else ""
            candidates.append(CountedScore(earned - standing.penalty, reason))
        return max(
            reversed(candidates), key=lambda one: one.score, default=CountedScore(ZERO, "No attempt counts.")
        )

    def _standings(self, earned: Fraction, possible: Fraction) -> list[Standing]:
        attempts = [*(Scored(ZERO, one.submission_time) for one in self._earlier), Scored(earned, self._now)]
        return apply_policy(self._policy, attempts, possible, self._extension)[1]


def _carried(earlier: _Earlier) -> CountedScore:
    when = f"{earlier.submission_time:%Y-%m-%d %H:%M %z}"
    if earlier.score is None:
        raise InputError(f"The attempt of {when} may be the one that counts, and has no score yet.")
    return CountedScore(Fraction(str(earlier.score)), f"Your attempt of {when} counts.")
