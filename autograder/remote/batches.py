"""Chooses the known requests that can go to a runner together, which spares a round trip for each.

Student code could read a whole batch, so no request in it may give away the right reply to an earlier one.
Inside a case, an input may be made from a result: after a value, only the very same call can follow.
"""

from collections.abc import Iterator

from autograder.remote.known_replies import KnownRequest
from autograder.wire.encode import RECORD

_SECONDS = 0.02  # that a batch should take
_FEWEST, _MOST = 4, 256
_MOST_BYTES = 2**18  # of the requests and their known replies


def next_batch(
    first: KnownRequest, later_cases: Iterator[KnownRequest], call_seconds: float, *, despite_misses: bool
) -> list[bytes]:
    """Empty if too short to pay. With `despite_misses`, only calls that are made after any reply."""
    batch: list[bytes] = []
    node: KnownRequest | None = first
    seconds, size, has_value = 0.0, 0, False
    while node and seconds < _SECONDS and size < _MOST_BYTES and len(batch) < _MOST:
        request, after = node
        batch.append(request)
        reply = next(iter(after))  # the first that passed
        seconds, size = seconds + call_seconds, size + len(request) + len(reply)
        if type(following := after[reply]) is KnownRequest:
            has_value = has_value or not reply.startswith(RECORD)  # of replies, only an exception is a record
            node = None if despite_misses or (has_value and following.request != request) else following
        elif KnownRequest in map(type, after.values()):
            break
        else:
            node, has_value = next(later_cases, None), False
    return batch if len(batch) >= _FEWEST else []
