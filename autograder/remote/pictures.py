"""Asks a runner for pictures of the figures that it drew while loading."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from autograder.remote.connection import Stop
from autograder.remote.conversation import Conversation
from autograder.wire.messages import OUTPUTS

_LARGEST = 2 * 2**20
_MOST = 30


def pictures_of(conversation: Conversation, cells: Iterable[int]) -> dict[int, list[bytes]]:
    """PNGs, by cell. Call between tests. Drawing that fails gives none."""
    pictures: dict[int, list[bytes]] = {}
    conversation.begin_test(conversation.limits.question_seconds, may_change_arguments=False)
    with suppress(Stop, Exception):
        draw = conversation.get(None, OUTPUTS).pictures
        for cell in cells:
            room = _MOST - sum(map(len, pictures.values()))
            if room and type(drawn := draw(cell)) is list and drawn:
                pictures[cell] = list(filter(_is_picture, drawn))[:room]
    with suppress(Stop):
        conversation.end_test()
    return pictures


def _is_picture(value: Any) -> bool:
    return type(value) is bytes and value.startswith(b"\x89PNG\r\n\x1a\n") and len(value) <= _LARGEST
