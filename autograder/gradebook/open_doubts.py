"""Keeps the doubts that a download raised, until another download answers them. Pure."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Generic, TypeVar

from autograder.gradebook.facts import Listed
from autograder.intake.enrolling import may_have_handed_in, submissions_named

Who = TypeVar("Who", bound=Hashable)


class OpenDoubts(Generic[Who]):
    """That a later download is silent on a doubt proves nothing: it may hold less than the earlier did."""

    def __init__(self) -> None:
        self._raised: dict[Who, tuple[str, tuple[str, ...]]] = {}  # with the name of the download
        self._uploads: set[tuple[Who, object]] = set()  # by the LMS's number or time
        self._authors: dict[Who, list[Who]] = {}  # of work that matches no row: those whose it may be

    def add(self, name: str, students: Mapping[Who, Listed]) -> None:
        """Take in a download. Newer work answers a doubt, as does the same source when it is read again."""
        submissions = {listed.student.key: who for who, listed in students.items() if listed.attempts}
        self._authors |= {who: [] for who in submissions.values() if who in self._authors}
        for who, listed in students.items():
            doubts = []
            for doubt in listed.doubts:
                if (keys := submissions_named(doubt)) and all(key in submissions for key in keys):
                    for key in keys:
                        self._authors.setdefault(submissions[key], []).append(who)
                else:
                    doubts.append(doubt)
            uploads = {(who, when) for a in listed.attempts if (when := a.serial or a.submitted)}
            if doubts:
                self._raised[who] = name, tuple(doubts)
            elif who in self._raised and (self._raised[who][0] == name or not uploads <= self._uploads):
                del self._raised[who]
            self._uploads |= uploads

    def close(self, who: Who) -> None:
        """For somebody who had no work, and has been given some."""
        self._raised.pop(who, None)

    def by_student(self, with_work: Mapping[Who, str]) -> dict[Who, tuple[str, ...]]:
        """`with_work` has the key of everyone who has any."""
        doubts = {who: texts for who, (_, texts) in self._raised.items()}
        suspected = defaultdict(list)
        for submission, key in with_work.items():
            for who in self._authors.get(submission, ()):
                suspected[who].append(key)
        for who in suspected.keys() - with_work.keys():
            doubts[who] = (*doubts.get(who, ()), may_have_handed_in(suspected[who]))
        return doubts
