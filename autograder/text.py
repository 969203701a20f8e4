"""Other people's text: reading it, and keeping it from acting on a terminal."""

import codecs
import re

from pygments.util import guess_decode

_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out control characters, direction overrides and lone surrogates; keep newlines and tabs."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def source_text(data: bytes) -> str:
    """A script's text. An old code page in a comment or a string is no reason to refuse it."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    return guess_decode(data)[0].removeprefix("\ufeff")
