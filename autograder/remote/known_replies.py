"""Remembers how a test's case ended after the replies that it got, so that its body need not run again.

A case's next request, and in the end its verdict, follow from the replies so far. So what has been seen of it
is a tree, and a runner can be led down that tree with no pickling, decoding or comparing. The known replies
never leave the judge.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from autograder.remote.calls import MOST_PRINTED
from autograder.remote.connection import Connection, Stop
from autograder.remote.evidence import Evidence


class Exchange(NamedTuple):
    request: bytes
    reply: bytes | Stop
    printed: bytes | bytearray = b""


@dataclass(slots=True)
class Transcript:
    """The calls of one case."""

    bytes_left: int
    exchanges: list[Exchange] = field(default_factory=list)
    evidence: Evidence = field(default_factory=Evidence)

    def add(self, request: bytes, reply: bytes, results: Sequence[Any]) -> bool:
        """`results` is empty if the call raised. Says whether there was room."""
        self.exchanges.append(Exchange(request, reply))
        self.evidence.touched = True
        for result in results:
            self.evidence.add(request, reply, result)
        self.bytes_left -= len(request) + len(reply)
        return self.bytes_left >= 0


class KnownEnd(NamedTuple):
    """What a run of the body would have left behind."""

    evidence: Evidence
    names: frozenset[str]  # that it asked `student` for
    miss: Any = None  # if it failed


class KnownRequest(NamedTuple):
    request: bytes
    after: dict[bytes, "KnownRequest | KnownEnd"]  # by the reply


Batcher = Callable[[KnownRequest, float], list[bytes]]  # given the next request, and the seconds of a call


def call_ahead(
    connection: Connection, first: KnownRequest, batcher: Batcher | None
) -> tuple[list[tuple[Any, ...]], KnownEnd | None]:
    """Go down the tree until a reply is new. Gives the fields of each `Exchange`, and the end if any."""
    made: list[tuple[Any, ...]] = []
    node: KnownRequest | KnownEnd | None = first
    while isinstance(node, KnownRequest):
        request, after = node
        try:
            pace = None if connection.ahead else connection.pace
            if pace is not None and batcher and (batch := batcher(node, pace)):
                connection.ask_ahead(batch)
            reply = connection.ask(request)
        except Stop as stop:
            return [*made, (request, stop, b"")], None
        made.append((request, reply, connection.output[:MOST_PRINTED]))
        node = None if connection.has_more else after.get(reply)
    return made, node


def add_path(first: KnownRequest, exchanges: Sequence[Exchange], end: KnownEnd) -> int | None:
    """Gives the bytes that it added, or None if the same replies have led to other requests before."""
    node: KnownRequest | KnownEnd = first
    added = 0
    for index, (request, reply, _) in enumerate(exchanges, 1):
        if not isinstance(node, KnownRequest) or node.request != request or isinstance(reply, Stop):
            return None
        if reply not in node.after:
            following = exchanges[index].request if index < len(exchanges) else None
            node.after[reply] = end if following is None else KnownRequest(following, {})
            added += len(reply) + len(following or b"")
        node = node.after[reply]
    return added if isinstance(node, KnownEnd) else None
