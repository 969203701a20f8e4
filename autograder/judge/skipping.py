"""Decides when a case's body need not run, and learns from the cases that do run.

What one submission teaches changes how fast the next is graded, and nothing else. That holds because a case
is learnt and skipped only where its body is a function of the replies: it uses no fixture or clock, it leaves
the tests' data and the global random generators alone, and only plain data crosses the wire.
"""

import random
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from autograder.judge.jobs import Case
from autograder.judge.pytest_driver import CollectedTest, Suite
from autograder.remote.batches import next_batch
from autograder.remote.known_replies import Exchange, KnownEnd, KnownRequest, Transcript, add_path
from autograder.remote.session import Session
from autograder.runner.randomness import reseed
from autograder.wire.changes import unchanged

_MOST_BYTES = 64 * 2**20  # in one judge
_MOST_BYTES_OF_A_CASE = 2**20
# Passes of one case, and as many misses. Answers differ in their last bits, and in the words of their errors.
_MOST_ENDS = 24
_MOST_TRIES = 3
_BYTES_OF_A_STEP = 500  # beside its request and its reply


@dataclass(slots=True)
class _KnownCase:
    first: KnownRequest
    functions: dict[str, str]  # those that it may ask `student` for, each with its kind
    passes: int = 0
    misses: int = 0


@dataclass
class KnownCases:
    """One for each judge."""

    by_test: dict[str, dict[Case, _KnownCase]] = field(default_factory=dict)
    unsteady: set[str] = field(default_factory=set)  # tests that made other requests after the same replies
    fruitless: Counter[str] = field(default_factory=Counter)  # passes of each test while none was known
    bytes_left: int = _MOST_BYTES

    def is_worth_trying(self, test: str) -> bool:
        return test not in self.unsteady and (
            bool(self.by_test.get(test)) or self.fruitless[test] < _MOST_TRIES
        )

    def give_up_on(self, test: str) -> None:
        self.unsteady.add(test)
        self.by_test.pop(test, None)


class Skipper:
    """For one run of one test, which must begin with the tests' data as it was saved."""

    def __init__(
        self,
        known: KnownCases,
        suite: Suite,
        collected: CollectedTest,
        session: Session,
        cases: Sequence[Case],
        *,
        to_the_end: bool,
        in_batches: bool,
    ) -> None:
        """Misses are skipped only in a run `to_the_end`, where they are compared and never shown."""
        self.has_batched = False
        self._known, self._suite, self._collected = known, suite, collected
        self._conversation, self._to_the_end = session.conversation, to_the_end
        self._cases = known.by_test.setdefault(collected.test.id, {})
        self._waiting = [self._cases.get(case) for case in reversed(cases)]
        self._batcher = self._next_batch if in_batches else None
        self._ended: list[tuple[Case, list[Exchange], KnownEnd]] = []
        self._room = known.bytes_left

    def skip_next(self) -> KnownEnd | None:
        """Call for each case. With None its body must run, and gets the replies to the calls made here."""
        conversation, known = self._conversation, self._waiting.pop()
        if known and self._has_functions(known):
            end = conversation.call_ahead(known.first, self._batcher, may_miss=self._to_the_end)
            if end:
                return end
        is_full = known and (known.misses if self._to_the_end else known.passes) >= _MOST_ENDS
        conversation.transcript = (
            Transcript(_MOST_BYTES_OF_A_CASE) if self._room > 0 and not is_full else None
        )
        return None

    def _has_functions(self, known: _KnownCase) -> bool:
        return known.functions.items() <= self._conversation.function_kinds.items()

    def _next_batch(self, first: KnownRequest, call_seconds: float) -> list[bytes]:
        batch = next_batch(first, self._later_cases(), call_seconds, despite_misses=self._to_the_end)
        self.has_batched |= bool(batch)
        return batch

    def _later_cases(self) -> Iterator[KnownRequest]:
        for known in reversed(self._waiting):
            if not (known and self._has_functions(known)):
                return
            yield known.first

    def note_end(self, case: Case, names: set[str], miss: object) -> None:
        """The body has just run, and gave no partial credit."""
        transcript = self._conversation.transcript
        if transcript and transcript.exchanges and names <= self._conversation.function_kinds.keys():
            end = KnownEnd(transcript.evidence, frozenset(names), miss)
            self._ended.append((case, transcript.exchanges, end))
            self._room -= _MOST_BYTES_OF_A_CASE - transcript.bytes_left

    def learn(self, *, has_passed: bool) -> None:
        """Call at the end of the test."""
        self._known.fruitless[self._collected.test.id] += has_passed and not self._cases
        if not (self._ended and _drew_no_random_number() and self._suite.is_as_saved()):
            return
        kinds = self._conversation.function_kinds
        for case, exchanges, end in self._ended:
            if self._known.bytes_left <= 0 or not self._suite.stands_alone(self._collected.items[case.item]):
                continue
            functions = {name: kinds[name] for name in end.names}
            if case not in self._cases and not end.miss:
                self._cases[case] = _KnownCase(KnownRequest(exchanges[0].request, {}), functions)
                self._known.bytes_left -= len(exchanges[0].request)
            known = self._cases.get(case)
            if not known or known.functions != functions:
                continue
            if (added := add_path(known.first, exchanges, end)) is None:
                self._known.give_up_on(self._collected.test.id)
                return
            if added:
                known.passes, known.misses = known.passes + (not end.miss), known.misses + bool(end.miss)
                size = added * (2 if end.miss else 1)  # a miss holds the results once more
                self._known.bytes_left -= size + _BYTES_OF_A_STEP * len(exchanges)


def _drew_no_random_number() -> bool:
    """From a global generator, since the test began."""
    states = _global_states()
    reseed()
    return unchanged(states, _global_states())


def _global_states() -> list[object]:
    torchs = getattr(sys.modules.get("torch"), "default_generator", None)
    return [random.getstate(), np.random.get_state(), torchs and torchs.get_state()]
