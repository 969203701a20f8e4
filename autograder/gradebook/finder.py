"""Finds the student or the group that staff mean by what they typed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property

from autograder.errors import InputError
from autograder.gradebook.records import EVERYONE, Scope
from autograder.intake import Directory, Student

_EVERYONE = ("*", "all", "everyone", "everybody", "class", "whole class", "all students")


class StudentFinder:
    def __init__(self, students: Sequence[Student], renamed: Mapping[str, str]) -> None:
        """`renamed` gives the present key for each former one, which staff's tables may still hold."""
        self._renamed = renamed
        self._students = {student.key: student for student in students}
        self._groups = defaultdict(list)
        for student in students:
            if student.group:
                self._groups[student.group.casefold()].append(student.key)

    @cached_property
    def _directory(self) -> Directory[Student]:
        return Directory(self._students.values())

    def find(self, typed: str, *, or_everyone: bool = False) -> tuple[list[str], Scope]:
        """Their keys, and whether those are one student, a group, or `EVERYONE`."""
        keys = [typed] if typed in self._students else [s.key for s in self._directory.find(typed)]
        group = self._groups.get(typed.casefold())
        if not (keys or group) and self._renamed.get(typed) in self._students:
            keys = [self._renamed[typed]]
        meanings = keys + [f"the group {typed}"] * bool(group)
        if len(meanings) > 1:
            raise InputError(f"{typed!r} could be {' or '.join(meanings)}. Use the name in grades.csv.")
        if meanings:
            return (group, Scope.GROUP) if group else (keys, Scope.OWN)
        if or_everyone and typed.casefold() in _EVERYONE:
            return [EVERYONE], Scope.CLASS
        part = typed.casefold()
        near = [key for key, who in self._students.items() if part and part in f"{key} {who.name}".casefold()]
        near = near[:5] or get_close_matches(typed, list(self._students))
        advice = f"Did you mean {' or '.join(near)}?" if near else "If they handed nothing in, give --roster."
        raise InputError(f"there is no student or group {typed!r}. {advice}")

    def one(self, typed: str) -> str:
        """One student's key."""
        keys, scope = self.find(typed)
        if scope is Scope.GROUP:
            raise InputError(f"{typed} is a group. Name one of its members: {', '.join(keys[:10])}.")
        return keys[0]
