"""Known mistakes for a student's `check`, each readable only by an answer that behaves like it.

A mistake's key is a digest of its wrong results on the public tests. The file holds a digest of that key,
and the title and hint encrypted with it. It holds no result, right or wrong, and no code.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from hashlib import sha256, shake_256
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from autograder.judge.explain import outputs_of
from autograder.judge.feedback.arithmetic import has_many_digits
from autograder.judge.feedback.observing import ObservedCase
from autograder.judge.plain_data import Opaque, leaves, plain_data, rough_text, unordered
from autograder.remote.calls import NOTHING
from autograder.results import Diagnosis
from autograder.testing.values import AnyOrder

FILE = ".autograder-hints.json"

_SEVERAL = 3  # wrong results
_SMALL_VALUE = 10  # items


class SealedMistakes(Struct, frozen=True):
    hints: dict[str, dict[str, bytes]] = {}  # by question, then by the digest of a key
    parameters: dict[str, list[str]] = {}  # of each function, as the starter has them, for clues
    is_quiz: bool = False

    def find(self, question: str, cases: Sequence[ObservedCase]) -> Diagnosis | None:
        key = behaviour_key(cases)
        if sealed := key and self.hints.get(question, {}).get(_digest(key)):
            return msgspec.json.decode(_cipher(key, sealed), type=Diagnosis)
        return None


def read_sealed(folder: Path) -> SealedMistakes:
    """A missing or damaged file costs only the hints."""
    try:
        return msgspec.json.decode((folder / FILE).read_bytes(), type=SealedMistakes)
    except (OSError, msgspec.DecodeError):
        return SealedMistakes()


def seal(mistakes: Mapping[Diagnosis, Sequence[ObservedCase]]) -> dict[str, bytes]:
    """One question's. A mistake is left out if the public tests cannot tell it from other wrong answers."""
    keys = {mistake: behaviour_key(cases) for mistake, cases in mistakes.items()}
    uses = Counter(keys.values())
    sealed = {
        _digest(key): _cipher(key, msgspec.json.encode(mistake))
        for mistake, key in keys.items()
        if key and uses[key] == 1 and _is_telling(_failures(mistakes[mistake]))
    }
    return dict(sorted(sealed.items()))


def behaviour_key(cases: Sequence[ObservedCase]) -> bytes:
    """Empty if no case failed. Passing cases are left out, as right answers may differ among themselves."""
    texts = {
        rough_text([case.collected.test.id, [[one.args, one.kwargs] for one in case.calls[:1]]])
        + rough_text(_outputs(case))
        for case in _failures(cases)
    }
    return sha256(ascii(sorted(texts)).encode()).digest() if texts else b""


def _failures(cases: Sequence[ObservedCase]) -> list[ObservedCase]:
    """Forgetting to raise an error is a slip of its own, which says nothing against another."""
    failed = [case for case in cases if case.failed]
    return [case for case in failed if not case.wanted_error] or failed


def _outputs(case: ObservedCase) -> list[Any]:
    outputs = list(map(plain_data, outputs_of(case.calls, case.compared)))
    is_free = case.compared and isinstance(case.compared[1], AnyOrder)
    return [_in_any_order(one) for one in outputs] if is_free else outputs


def _in_any_order(data: Any) -> Any:
    return unordered(list(map(_in_any_order, data))) if isinstance(data, list) else data


def _is_telling(failures: Sequence[ObservedCase]) -> bool:
    """Many slips give None, False, 0, nothing or an error. And a small variable's key could be guessed."""
    calls = [call for case in failures for call in case.calls if call.result is not NOTHING]
    values = [
        leaf for call in calls for leaf in leaves(plain_data(call.result)) if not isinstance(leaf, Opaque)
    ]
    if all(call.args is None for call in calls):
        return len(values) > _SMALL_VALUE
    if not any(value and value is not True for value in values):
        return False
    numbers = np.array(
        [value for value in values if type(value) in (int, float) and abs(value) < 1e300], dtype=float
    )
    inputs = {rough_text([call.args, call.kwargs]) for call in calls}
    return len(inputs) >= _SEVERAL or len(values) >= _SEVERAL or has_many_digits(numbers)


def _digest(key: bytes) -> str:
    return sha256(b"name" + key).hexdigest()[:32]


def _cipher(key: bytes, data: bytes) -> bytes:
    """Its own inverse. Each key is used for one text."""
    stream = shake_256(b"text" + key).digest(len(data))
    return bytes(a ^ b for a, b in zip(data, stream, strict=True))
