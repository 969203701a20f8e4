"""Finds a helper, a variable or a later change through which one slip may have cost two questions.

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
    answers = {short_name(name) for one in judged for name in one.outline.names}
    given = reference.names - answers

    def used_by(one: JudgedQuestion) -> set[str]:
        """Not through another answer, which follow-through sees to."""
        others = answers - set(map(short_name, one.outline.names))
        return code.used_by(one.outline.id, one.outline.names, others, given)

    def is_students_own(name: str) -> bool:
        """A name that is bound in two cells, such as a loop's, may be two things."""
        bindings = code.bindings_of(name)
        is_import = any(isinstance(one.node, ast.Import | ast.ImportFrom) for one in bindings)
        is_made_once = len({one.cell or id(one) for one in bindings}) == 1
        return is_made_once and not is_import and name not in answers and name not in given

    for one in judged:  # a variable that was right when it was judged may have been spoilt since
        names = set(map(short_name, one.outline.variables)) if one.doubts and not one.has_failed else None
        users = [other for other in failed if names & used_by(other)] if names else []
        if len(users) > 1:
            users[0].doubts += (
                f"{' and '.join(user.outline.id for user in users)} lost points, and use the answer to "
                f"{one.outline.id}. Check whether one slip cost them all. {one.doubts[0]}",
            )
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
