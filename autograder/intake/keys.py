"""Makes students' keys unique, and safe as file names here."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from autograder.intake.found import FoundStudent

_MOST_BYTES = 235  # with a digest and .html, what file systems allow
_FORBIDDEN = r'\\:*?"<>|' if os.name == "nt" else ""
_UNSAFE = re.compile(rf"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069/{_FORBIDDEN}]|^\.")


def with_safe_keys(students: Sequence[FoundStudent]) -> tuple[FoundStudent, ...]:
    """Of students with one key, the first keeps the plain one."""
    seen: Counter[str] = Counter()
    keyed = []
    for found in students:
        key = plain = _safe(found.student.key)
        while seen[key]:
            seen[plain] += 1
            key = f"{plain}~{seen[plain]}"
        seen[key] += 1
        keyed.append(replace(found, student=structs.replace(found.student, key=key)))
    return tuple(keyed)


def _safe(key: str) -> str:
    safe = _UNSAFE.sub("_", key).encode()[:_MOST_BYTES].decode(errors="ignore")
    # The digest keeps two keys apart that lose their difference here, whoever else is in the class.
    return safe if key and safe == key else f"{safe}~{hashlib.sha256(key.encode()).hexdigest()[:6]}"
