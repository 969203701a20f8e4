"""How late each attempt is, what that costs, and which one counts. Pure: no files and no clock."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from fractions import Fraction

from msgspec import Struct

from autograder.course.policy import Policy


class Extension(Struct, frozen=True):
    """One student's own due date and limit of attempts."""

    due: datetime | None = None
    days: float = 0  # added to the due date
    attempts: int | None = None


class Scored(Struct, frozen=True):
    """An attempt, with its points before any penalty."""

    points: Fraction
    submitted: datetime | None = None
    marked_late: bool = False
    uses_limit: bool = True  # whether it counts towards the limit of attempts


class Standing(Struct, frozen=True):
    """What the policy makes of an attempt."""

    days_late: int | None = 0  # days begun; None if late by an unknown time
    penalty: Fraction = Fraction(0)
    refused: str = ""  # why it may not count
    doubt: str = ""  # for staff


def apply_policy(
    policy: Policy, attempts: Sequence[Scored], possible: Fraction, extension: Extension | None = None
) -> tuple[int, list[Standing]]:
    """The index of the attempt that counts, and each one's standing. Give at least one, oldest first.

    If all came too late to be accepted, the last is chosen, and its penalty is all of its points.
    """
    extension = extension or Extension()
    limit = extension.attempts or policy.attempts or len(attempts)
    over = Standing(refused=f"over the limit of {limit} attempt{'s' * (limit > 1)}")
    standings, used = [], 0
    for attempt in attempts:
        standings.append(over if used >= limit else _standing(policy, attempt, possible, extension))
        used += attempt.uses_limit
    accepted = [index for index, standing in enumerate(standings) if not standing.refused]
    if not accepted:
        chosen = max(index for index, standing in enumerate(standings) if standing is not over)
    elif policy.count == "best":
        chosen = max(reversed(accepted), key=lambda index: attempts[index].points - standings[index].penalty)
    else:
        chosen = accepted[-1]
    return chosen, standings


def deadline_for(policy: Policy, extension: Extension) -> datetime | None:
    due = policy.local(extension.due) if extension.due else policy.deadline
    return due and due + timedelta(days=extension.days)


def _standing(policy: Policy, attempt: Scored, possible: Fraction, extension: Extension) -> Standing:
    due = deadline_for(policy, extension)
    excusable = bool(extension.due or extension.days or policy.grace_minutes)
    days, doubt = 0, ""
    if due and attempt.submitted:
        days = _days_late(policy.local(attempt.submitted), due, policy.grace_minutes)
        if attempt.marked_late and not days and not excusable:
            doubt = "The LMS marks this late, but it came before the due date in the policy."
        if not days:
            return Standing(doubt=doubt)
    elif not attempt.marked_late:
        return Standing()
    elif excusable and policy.penalises:
        doubt = "Marked late by an unknown time, which an extension or the grace period may cover."
        return Standing(None, doubt=f"{doubt} Nothing was deducted.")
    elif policy.late_percent_per_day or policy.max_late_days is not None or not policy.penalises:
        doubt = "Marked late by the LMS, by an unknown time. Nothing was deducted by the day."

    if policy.max_late_days is not None and days > policy.max_late_days:
        return Standing(days, attempt.points, refused="too late to be accepted")
    percent = Fraction(str(policy.late_percent)) + days * Fraction(str(policy.late_percent_per_day))
    base = possible if policy.percent_of == "possible" else attempt.points
    return Standing(days or None, min(attempt.points, base * percent / 100), doubt=doubt)


def _days_late(submitted: datetime, due: datetime, grace_minutes: int) -> int:
    # Due at 23:59 means up to 23:59:59: the student's clock still showed 23:59.
    end = due.replace(second=due.second or 59, microsecond=999_999) + timedelta(minutes=grace_minutes)
    if submitted.timestamp() <= end.timestamp():
        return 0
    # In one named zone Python subtracts by the wall clock, so the day the clocks change is still one day.
    return max(1, math.ceil((submitted - end) / timedelta(days=1)))
