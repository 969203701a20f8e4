"""Cuts a stream of bytes into messages."""

import struct
from typing import BinaryIO

MAX_REPLY_BYTES = 128 * 2**20

_HEADER = struct.Struct("<4sI")
_MAGIC = b"\xa7GRD"  # so that stray writes to the descriptor are seen at once, not waited out


class Garbled(Exception):
    """What came from the runner is not a reply."""


def frame(payload: bytes) -> bytes:
    return _HEADER.pack(_MAGIC, len(payload)) + payload


def take_frame(buffer: bytearray) -> bytes | None:
    """Remove the first whole frame from untrusted bytes, if there is one yet."""
    if len(buffer) < _HEADER.size:
        if not _MAGIC.startswith(buffer[: len(_MAGIC)]):
            raise Garbled
        return None
    magic, size = _HEADER.unpack_from(buffer)
    if magic != _MAGIC or size > MAX_REPLY_BYTES:
        raise Garbled
    end = _HEADER.size + size
    if len(buffer) < end:
        return None
    payload = bytes(memoryview(buffer)[_HEADER.size : end] if size > 2**16 else buffer[_HEADER.size : end])
    del buffer[:end]
    return payload


class Channel:
    """Blocking frames to and from a trusted peer."""

    def __init__(self, reader: BinaryIO, writer: BinaryIO) -> None:
        self._reader, self._writer = reader, writer

    def write(self, payload: bytes) -> None:
        self._writer.write(frame(payload))
        self._writer.flush()

    def read(self) -> bytes:
        return self._exactly(_HEADER.unpack(self._exactly(_HEADER.size))[1])

    def _exactly(self, size: int) -> bytes:
        data = self._reader.read(size)
        if len(data) < size:
            raise EOFError
        return data
