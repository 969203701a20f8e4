"""Which members of Canvas's present groups handed in together. Pure."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from autograder.intake import FoundStudent


def with_shared_work_only(students: Sequence[FoundStudent]) -> list[FoundStudent]:
    """Canvas copies an attempt to the members of that moment, and each takes theirs along to another group.

    Pooling those would give one group another's work, so a member with other attempts is graded alone.
    """
    histories: dict[str, Counter[frozenset[str]]] = defaultdict(Counter)
    for found in students:
        if found.group_work and found.deliveries:
            histories[found.student.group][_history(found)] += 1
    return [_checked(found, histories[found.student.group]) for found in students]


def _checked(found: FoundStudent, histories: Counter[frozenset[str]]) -> FoundStudent:
    group = found.student.group
    if not histories or _history(found) == histories.most_common(1)[0][0]:
        return found
    alone = replace(found, student=structs.replace(found.student, group=""), group_work=False)
    if found.deliveries:
        return alone.flagged(f"Has other attempts in Canvas than others in {group}, so is graded alone.")
    if len(histories) == 1:
        return found.flagged(f"Joined {group} after it handed in, and shares its grade.")
    doubt = f"Joined {group} after its members handed in different work."
    return replace(alone, doubts=(*found.doubts, doubt))


def _history(found: FoundStudent) -> frozenset[str]:
    return frozenset(delivery.source for delivery in found.deliveries)
