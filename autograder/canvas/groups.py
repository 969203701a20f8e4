"""Who handed in together, where Canvas's groups have changed since. Pure."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from msgspec import structs

from autograder.intake import FoundStudent

_History = frozenset[str]  # the source of each of a student's attempts


def with_shared_work_only(students: Sequence[FoundStudent]) -> list[FoundStudent]:
    """Canvas copies an attempt to the members of that moment, and each takes theirs along to another group.

    Pooling by the present groups would give one group another's work, so it goes by who has which attempts.
    """
    histories: dict[str, Counter[_History]] = defaultdict(Counter)
    for found in students:
        if found.group_work and found.deliveries:
            histories[found.student.group][_history(found)] += 1
    authors = {
        counts.most_common(1)[0][0]: group for group, counts in sorted(histories.items(), reverse=True)
    }
    return [_checked(found, histories[found.student.group], authors) for found in students]


def _checked(
    found: FoundStudent, histories: Counter[_History], authors: Mapping[_History, str]
) -> FoundStudent:
    """`histories` are those within their present group, and `authors` names the group that each is from."""
    group, author = found.student.group, authors.get(_history(found), "")
    if author == group or not (histories or author):
        return found
    moved = replace(found, student=structs.replace(found.student, group=author), group_work=bool(author))
    if author:
        return moved.flagged(f"Has left {author}, and shares the grade of what it handed in.")
    if found.deliveries:
        return moved.flagged(f"Has other attempts in Canvas than others in {group}, so is graded alone.")
    if [authors.get(history) for history in histories] == [group]:
        return found.flagged(f"Joined {group} after it handed in, and shares its grade.")
    doubt = f"Has no work of their own, and members of {group} brought work from other groups."
    return replace(moved, doubts=(*found.doubts, doubt))


def _history(found: FoundStudent) -> _History:
    return frozenset(delivery.source for delivery in found.deliveries)
