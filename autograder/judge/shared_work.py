"""Finds a helper, a variable, or a later answer or change, through which one slip may have cost twice.

Nothing of the reference's stands in for it, so staff are told.
"""

import ast
from collections.abc import Mapping, Sequence

from autograder.judge.code_map import CodeMap
from autograder.judge.follow_through import JudgedQuestion
from autograder.judge.loaded_reference import LoadedReference
from autograder.wire.loading import short_name


def doubt_shared_work(judged: Sequence[JudgedQuestion], code: CodeMap, reference: LoadedReference) -> None:
    """Adds doubts to the questions that have failed."""
    if sum(one.has_failed for one in judged) < 2:
        return
    answers = {short_name(name) for one in judged for name in one.outline.names}
    given = reference.names - answers
    uses: dict[str, set[str]] = {}
    for question in (one.outline for one in judged):
        others = answers - set(map(short_name, question.names))  # follow-through sees to those
        uses[question.id] = code.used_by(question.id, question.names, others, given)
    _doubt_later_answers(judged, uses)
    _doubt_later_changes(judged, uses)
    _doubt_own_names(judged, uses, code, answers | given)


def _doubt_later_answers(judged: Sequence[JudgedQuestion], uses: Mapping[str, set[str]]) -> None:
    """A wrong function further down, which the reference's own answer does without."""
    failed = [one for one in judged if one.has_failed]
    for at, one in enumerate(failed):
        used = uses[one.outline.id] - set(map(short_name, one.outline.names))
        for other in (each.outline for each in failed[at + 1 :] if not each.outline.variables):
            if used & set(map(short_name, other.names)) and other.id not in one.tried_with:
                one.doubts += (
                    f"{one.outline.id} uses {other.id}, a later answer that lost points too. "
                    "Check whether one slip cost both.",
                )


def _doubt_later_changes(judged: Sequence[JudgedQuestion], uses: Mapping[str, set[str]]) -> None:
    """A variable that was right when it was judged may have been spoilt since."""
    for one in (one for one in judged if one.doubts and not one.has_failed):
        names = set(map(short_name, one.outline.variables))
        users = [other for other in judged if other.has_failed and names & uses[other.outline.id]]
        if len(users) > 1:
            users[0].doubts += (
                f"{' and '.join(user.outline.id for user in users)} lost points, and use the answer to "
                f"{one.outline.id}. Check whether one slip cost them all. {one.doubts[0]}",
            )


def _doubt_own_names(
    judged: Sequence[JudgedQuestion], uses: Mapping[str, set[str]], code: CodeMap, known: set[str]
) -> None:
    """Those that a failed question shares with an earlier one, and that no right answer uses."""
    cleared = known.union(*(uses[one.outline.id] for one in judged if not one.has_failed))
    first_users: dict[str, str] = {}
    for one in (one for one in judged if one.has_failed):
        own = sorted(name for name in uses[one.outline.id] - cleared if _is_made_once(name, code))
        if name := max((name for name in own if name in first_users), key=len, default=""):
            one.doubts += (
                f"{first_users[name]} and {one.outline.id} both lost points, and both use the student's own "
                f"{name}. Check whether one slip cost both.",
            )
        first_users = dict.fromkeys(own, one.outline.id) | first_users


def _is_made_once(name: str, code: CodeMap) -> bool:
    """And not imported. A name that is bound in two cells, such as a loop's, may be two things."""
    bindings = code.bindings_of(name)
    is_import = any(isinstance(one.node, ast.Import | ast.ImportFrom) for one in bindings)
    return not is_import and len({one.cell or id(one) for one in bindings}) == 1
