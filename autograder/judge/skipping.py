"""Decides when a case may pass without its body being run, and learns from the cases that do run.

What one submission teaches changes how fast the next is graded, and nothing else. That holds because a case
is learnt and skipped only where its body is a function of the replies: it uses no fixture or clock, it leaves
the tests' data and the global random generators alone, and only plain data crosses the wire.
"""

import random
import sys
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from autograder.judge.jobs import Case
from autograder.judge.pytest_driver import CollectedTest, Suite
from autograder.remote.connection import Stop
from autograder.remote.known_replies import Exchange, KnownPass, KnownRequest, Transcript, add_pass
from autograder.remote.session import Session
from autograder.runner.randomness import reseed
from autograder.wire.changes import unchanged

_MOST_BYTES = 64 * 2**20  # in one judge
_MOST_BYTES_OF_A_CASE = 2**20
_MOST_PASSES = 24  # of one case: right answers differ in their last bits, and in the words of their errors
_BYTES_OF_A_STEP = 500  # beside its request and its reply


@dataclass(slots=True)
class _KnownCase:
    first: KnownRequest
    functions: dict[str, str]  # those that it may ask `student` for, each with its kind
    passes: int = 0


@dataclass
class KnownCases:
    """One for each judge."""

    by_test: dict[str, dict[Case, _KnownCase]] = field(default_factory=dict)
    unsteady: set[str] = field(default_factory=set)  # tests that made other requests after the same replies
    bytes_left: int = _MOST_BYTES

    def give_up_on(self, test: str) -> None:
        self.unsteady.add(test)
        self.by_test.pop(test, None)


class Skipper:
    """For one run of one test, which must begin with the tests' data as it was saved."""

    def __init__(self, known: KnownCases, suite: Suite, collected: CollectedTest, session: Session) -> None:
        self._known, self._suite, self._collected = known, suite, collected
        self._session, self._conversation = session, session.conversation
        self._cases = known.by_test.setdefault(collected.test.id, {})
        self._passed: list[tuple[Case, list[Exchange], KnownPass]] = []
        self._room = known.bytes_left

    def try_to_pass(self, case: Case) -> KnownPass | None:
        """With None the body must run. It gets the replies to the calls that were made here."""
        conversation, known = self._conversation, self._cases.get(case)
        if known and self._has_functions(known) and (passed := conversation.call_ahead(known.first)):
            return passed
        is_wanted = self._room > 0 and (known is None or known.passes < _MOST_PASSES)
        conversation.transcript = Transcript(_MOST_BYTES_OF_A_CASE) if is_wanted else None
        return None

    def _has_functions(self, known: _KnownCase) -> bool:
        kinds = self._conversation.function_kinds
        if known.functions.items() <= kinds.items():
            return True
        # The first look at a function can fail, and so must not come before the calls of another.
        if len(known.functions) == 1 and self._session.has_function(name := next(iter(known.functions))):
            with suppress(Stop):  # it stands as the case's verdict, which the body's own look will raise
                self._conversation.global_handle(name)
        return known.functions.items() <= kinds.items()

    def note_pass(self, case: Case, names: set[str]) -> None:
        """The body has just run, and earned all that it could."""
        transcript = self._conversation.transcript
        if transcript and transcript.exchanges and names <= self._conversation.function_kinds.keys():
            passed = KnownPass(transcript.evidence, frozenset(names))
            self._passed.append((case, transcript.exchanges, passed))
            self._room -= _MOST_BYTES_OF_A_CASE - transcript.bytes_left

    def learn(self) -> None:
        """Call at the end of the test."""
        if not (self._passed and _drew_no_random_number() and self._suite.is_as_saved()):
            return
        kinds = self._conversation.function_kinds
        for case, exchanges, passed in self._passed:
            if self._known.bytes_left <= 0 or not self._suite.stands_alone(self._collected.items[case.item]):
                continue
            functions = {name: kinds[name] for name in passed.names}
            if case not in self._cases:
                self._cases[case] = _KnownCase(KnownRequest(exchanges[0].request, {}), functions)
                self._known.bytes_left -= len(exchanges[0].request)
            known = self._cases[case]
            if known.functions != functions:
                continue
            if (added := add_pass(known.first, exchanges, passed)) is None:
                self._known.give_up_on(self._collected.test.id)
                return
            known.passes += bool(added)
            self._known.bytes_left -= added and added + _BYTES_OF_A_STEP * len(exchanges)


def _drew_no_random_number() -> bool:
    """From a global generator, since the test began."""
    states = _global_states()
    reseed()
    return unchanged(states, _global_states())


def _global_states() -> list[object]:
    torchs = getattr(sys.modules.get("torch"), "default_generator", None)
    return [random.getstate(), np.random.get_state(), torchs and torchs.get_state()]
