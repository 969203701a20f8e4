"""Remembers the replies on which a test's case has passed, so that its body need not run for them again.

A case's next request, and in the end its verdict, follow from the replies so far. So what has been seen of it
is a tree, and a runner can be led down that tree with no pickling, decoding or comparing. The requests go one
at a time and the known replies stay here: the runner sees exactly what the body would have sent it.
"""

from collections.abc import Sequence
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


class KnownPass(NamedTuple):
    """What a run of the body would have left behind."""

    evidence: Evidence
    names: frozenset[str]  # that it asked `student` for


class KnownRequest(NamedTuple):
    request: bytes
    after: dict[bytes, "KnownRequest | KnownPass"]  # by the reply


def call_ahead(connection: Connection, first: KnownRequest) -> tuple[list[tuple[Any, ...]], KnownPass | None]:
    """Go down the tree until a reply is new. Gives the fields of each `Exchange`, and the pass if any."""
    made: list[tuple[Any, ...]] = []
    node: KnownRequest | KnownPass | None = first
    while isinstance(node, KnownRequest):
        request, after = node
        try:
            reply = connection.ask(request)
        except Stop as stop:
            return [*made, (request, stop, b"")], None
        made.append((request, reply, connection.output[:MOST_PRINTED]))
        node = None if connection.has_more else after.get(reply)
    return made, node


def add_pass(first: KnownRequest, exchanges: Sequence[Exchange], end: KnownPass) -> int | None:
    """Gives the bytes that it added, or None if the same replies have led to other requests before."""
    node: KnownRequest | KnownPass = first
    added = 0
    for index, (request, reply, _) in enumerate(exchanges, 1):
        if not isinstance(node, KnownRequest) or node.request != request or isinstance(reply, Stop):
            return None
        if reply not in node.after:
            following = exchanges[index].request if index < len(exchanges) else None
            node.after[reply] = end if following is None else KnownRequest(following, {})
            added += len(reply) + len(following or b"")
        node = node.after[reply]
    return added if isinstance(node, KnownPass) else None
