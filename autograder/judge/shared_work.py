"""Finds a helper or a variable of the student's own through which one slip may have cost two questions.

The reference has nothing to stand in for it, so staff are told.
"""

import ast
from collections.abc import Sequence

from autograder.judge.code_map import CodeMap
from autograder.judge.follow_through import JudgedQuestion
from autograder.judge.loaded_reference import LoadedReference
from autograder.wire.loading import short_name


def doubt_shared_work(judged: Sequence[JudgedQuestion], code: CodeMap, reference: LoadedReference) -> None:
    """Adds a doubt to each question that shares such a name with an earlier one, where both have failed."""
    failed = [one for one in judged if one.has_failed]
    if len(failed) < 2:
        return
    known = reference.names | {short_name(name) for one in judged for name in one.outline.names}

    def used_by(one: JudgedQuestion) -> set[str]:
        """Not through another answer, which follow-through sees to, nor through what was given."""
        return code.used_by(
            one.outline.id, one.outline.names, known - set(map(short_name, one.outline.names))
        )

    def is_students_own(name: str) -> bool:
        """A name that is bound twice, such as a loop's, may be two things."""
        nodes = [statement.node for statement in code.bindings_of(name)]
        is_made_once = len(nodes) == 1 and not isinstance(nodes[0], ast.Import | ast.ImportFrom)
        return is_made_once and name not in known

    sound = {name for one in judged if not one.has_failed for name in used_by(one)}
    first_users: dict[str, str] = {}
    for one in failed:
        own = sorted(filter(is_students_own, used_by(one) - sound))
        if name := max((name for name in own if name in first_users), key=len, default=""):
            one.doubts += (
                f"{first_users[name]} and {one.outline.id} both lost points, and both use the student's own "
                f"{name}. Check whether one slip cost both.",
            )
        first_users = dict.fromkeys(own, one.outline.id) | first_users
