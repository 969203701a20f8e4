"""Which version of a student's work counts, once corrections and staff's choice are taken in. Pure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

import msgspec

from autograder.course.policy import Policy
from autograder.gradebook.attempts import Timeline, Version, attempts_among
from autograder.gradebook.facts import AttemptChosen
from autograder.gradebook.lateness import Extension, Scored, Standing, apply_policy
from autograder.gradebook.records import Attempt
from autograder.gradebook.summaries import Summary
from autograder.gradebook.uploads import holds_code, two_parts, unordered
from autograder.results import Status

_CHOOSE = "`autograder decide count` chooses another."


@dataclass(slots=True)
class CountedAttempt:
    attempts: list[Version]
    standings: list[Standing]
    counted: int
    flags: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    without_code: list[Version] = field(default_factory=list)  # set aside


@dataclass(slots=True)
class Chooser:
    policy: Policy
    extension: Extension
    possible: Fraction
    summary: Callable[[Attempt], Summary]
    points: Callable[[Summary], Fraction]  # before any penalty
    chosen: tuple[int, AttemptChosen] | None  # staff's last choice, with the id of its fact

    def choose(self, line: Timeline) -> CountedAttempt:
        """Give a timeline with at least one version."""
        versions = list(line.versions)
        for correction in line.corrections:
            known = [version for version in versions if version.seen < correction.seen]
            choice = self._among(known, correction.seen)
            mended = choice.attempts[choice.counted]
            versions[versions.index(mended)] = _corrected(mended, correction)
        choice = self._among(versions, float("inf"))
        if self.chosen is None and len(versions) + len(line.corrections) > 1:
            choice.flags += _set_back(choice.attempts[choice.counted], line)
        if self.chosen and not self._is_chosen(choice.attempts[choice.counted]):
            # What staff chose may be the files that a correction replaced, or an earlier correction.
            for version in line.versions + line.corrections:
                if self._is_chosen(version) and all(c.seen < self.chosen[0] for c in line.corrections):
                    kept = [c for c in line.corrections if c.seen <= version.seen]
                    if len(kept) < len(line.corrections):
                        return self.choose(replace(line, corrections=kept))
        return choice

    def _among(self, versions: Sequence[Version], now: float) -> CountedAttempt:
        chosen = None
        if self.chosen and self.chosen[0] < now:
            chosen = next((version for version in reversed(versions) if self._is_chosen(version)), None)
        # A report handed in a minute after the code must not displace the code.
        with_code = [
            v for v in versions if len(versions) == 1 or v is chosen or holds_code(v.attempt, self.summary)
        ] or versions
        flags, doubts, usable = [], [], list(with_code)
        if versions[-1] is not usable[-1]:
            flags.append(f"The last upload holds no code, and does not count: {versions[-1].attempt.source}.")
        while len(usable) > 1 and not chosen and self._is_for_another_assignment(usable[-1], usable[-2]):
            source = usable.pop().attempt.source
            flags.append(
                f"{source} came later but answers no question, so the earlier work counts. {_CHOOSE}"
            )
        kept = attempts_among(usable)
        attempts = [version for version in usable if version in kept or version is chosen]
        policy, last = self.policy, attempts[-1]
        if any(v.owner is not last.owner and v.seen == last.seen and not v.has_evidence for v in attempts):
            policy = msgspec.structs.replace(policy, count="best", attempts=None)
            flags.append(
                "Members of this group handed in different work, in an unknown order. The best counts."
            )
        summaries = [self.summary(version.attempt) for version in attempts]
        scored = [
            # An LMS that gives no dates shows only the last attempt, so the number used is not known.
            Scored(self.points(summary), a.submitted, a.marked_late, bool(a.submitted) or a.serial is None)
            for a, summary in zip((version.attempt for version in attempts), summaries, strict=True)
        ]
        counted, standings = apply_policy(policy, scored, self.possible, self.extension)
        if chosen and self.chosen:
            counted = attempts.index(chosen)
            lenient = msgspec.structs.replace(policy, max_late_days=None)
            standings[counted] = apply_policy(lenient, [scored[counted]], self.possible, self.extension)[1][0]
            if any(version.seen > self.chosen[0] for version in with_code):
                doubts.append(f"New work came after staff chose the attempt that counts. {_CHOOSE}")
        elif policy.count == "best":
            # The best attempt is unknown while any that might be it has no grade.
            faults = (
                i for i, s in enumerate(summaries) if s.status is Status.FAULT and not standings[i].refused
            )
            counted = max(faults, default=counted)
        limit = self.extension.attempts or policy.attempts
        if limit and len(attempts) > limit and not chosen and not any(s.refused for s in standings):
            flags.append(
                f"The downloads show more attempts than the limit of {limit}, with no dates. {_CHOOSE}"
            )
        flags += two_parts([version.attempt for version in attempts])
        if not chosen and (rivals := unordered([version.attempt for version in with_code])):
            taken = attempts[counted].attempt
            (doubts if self._order_matters(taken, rivals) else flags).append(
                f"The attempts' dates cannot be read. {taken.source} is taken to count. {_CHOOSE}"
            )
        without_code = [version for version in versions if version not in with_code]
        return CountedAttempt(attempts, standings, counted, flags, doubts, without_code)

    def _order_matters(self, taken: Attempt, others: Sequence[Attempt]) -> bool:
        ours, *theirs = (self.points(self.summary(attempt)) for attempt in [taken, *others])
        if self.policy.count == "best" and not (self.extension.attempts or self.policy.attempts):
            return ours < max(theirs)
        return any(points != ours for points in theirs)

    def _is_chosen(self, version: Version) -> bool:
        if self.chosen is None:
            return False
        fact, attempt = self.chosen[1], version.attempt
        return (attempt.digest, attempt.source) == (fact.digest, fact.source) or (
            attempt.corrects == fact.digest and version.last_seen > self.chosen[0]
        )

    def _is_for_another_assignment(self, last: Version, before: Version) -> bool:
        return (
            not last.has_evidence and last.seen > before.seen and self.summary(last.attempt).answers_nothing
        )


def _corrected(version: Version, correction: Version) -> Version:
    """The correction's files, with all that the LMS said of the attempt."""
    old = version.attempt
    attempt = msgspec.structs.replace(
        correction.attempt,
        submitted=old.submitted,
        marked_late=old.marked_late,
        serial=old.serial,
        draft=old.draft,
        corrects=old.corrects or old.digest,
    )
    return replace(version, attempt=attempt, last_seen=correction.seen)


def _set_back(counted: Version, line: Timeline) -> list[str]:
    """Flags for files that staff may expect to count, and that do not."""
    flags = []
    for version in line.versions + line.corrections:
        attempt = version.attempt
        if attempt.digest in (counted.attempt.digest, counted.attempt.corrects):
            continue
        if not version.has_evidence and version.last_seen > counted.last_seen > version.seen:
            flags.append(
                f"An earlier version of {attempt.source} was given again, and does not count. {_CHOOSE}"
            )
        elif version in line.corrections[-1:] and counted.seen > version.seen:
            flags.append(f"The correction {attempt.source} gave way to new work from the student.")
        elif attempt.submitted and attempt.submitted == counted.attempt.submitted:
            flags.append(
                "An earlier download had other files with the same date. Check when these were handed in."
            )
    return flags
